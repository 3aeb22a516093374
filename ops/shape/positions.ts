// Reads and replaces a window: a slice whose starts are tensors.
import type { WithFromAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../core/apply.ts";
import { joinDevice } from "../core/join_device.ts";
import { SLICE_FROM, WITH_FROM } from "../core/kernel_primitives.ts";
import { boundAs, commonBackend } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { SLICE } from "../core/view_primitives.ts";
import type { TensorLike } from "../types/result_types.ts";

/** A window and its starts, one for each span. */
export interface Selection extends WithFromAttributes {
  readonly starts: readonly Tensor[];
}

/** The kernels load the starts, so those from the CPU are copied to the device. */
function startsBeside(operands: readonly TensorLike[], starts: readonly Tensor[]): Tensor[] {
  const backend = commonBackend([...operands, ...starts]);
  return starts.map((start) => joinDevice(backend, start));
}

export function readWindow(t: Tensor, { cuts, spans, starts }: Selection): Tensor {
  return withTemporaries(() =>
    apply(SLICE_FROM, [...apply(SLICE, [t], { cuts }), ...startsBeside([t], starts)], { spans })[0]
  );
}

/** `value` broadcasts to the window, once its further axes in front are left out. */
export function replaceWindow(t: Tensor, value: TensorLike, { cuts, spans, starts }: Selection): Tensor {
  const rank = cuts.filter((cut) => typeof cut !== "number").length;
  return withTemporaries(() => {
    const own = startsBeside([t, value], starts);
    const part = isTensor(value)
      ? (value.ndim > rank ? value.reshape(value.shape.slice(-rank)) : value).astype(t.dtype)
      : boundAs(value, t.dtype);
    return apply(WITH_FROM, [t, part, ...own], { cuts, spans })[0];
  });
}
