// Lets a kernel see an operand as one plain array of the dtype that it computes in.
import type { DType } from "../../dispatch/dtype.ts";
import { isRowMajor } from "../../dispatch/layout.ts";
import { allocateView, type Operand, type View } from "../../dispatch/view.ts";
import { astype } from "./cast.ts";

export function castInto(input: Operand<ArrayBuffer>, output: View<ArrayBuffer>): void {
  astype({ backend: output.storage.backend, inputs: [input], outputs: [output], attributes: undefined });
}

/** Calls `use` with the view if it is row-major from the start of its storage and of `dtype`, else with such a copy. */
export function withDense<R>(
  view: View<ArrayBuffer>,
  dtype: DType,
  use: (dense: View<ArrayBuffer>) => R,
): R {
  if (view.dtype === dtype && view.offset === 0 && isRowMajor(view)) return use(view);
  const copy = allocateView(view.storage.backend, dtype, view.shape);
  try {
    castInto(view, copy);
    return use(copy);
  } finally {
    copy.storage.release();
  }
}
