import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { readScalar } from "../../dispatch/view.ts";
import { runElementwise } from "./operands.ts";
import { type Tensor, viewOf, wrap } from "./tensor.ts";

/** The tensor itself if it is on `backend`. Else it must be a 0-d CPU tensor, of which this makes a copy there. */
export function joinDevice<D extends DType>(op: string, backend: Backend, t: Tensor<D>): Tensor<D> {
  const view = viewOf(op, t);
  if (view.storage.backend === backend) return t;
  return wrap(
    runElementwise(op, stubs.astype, backend, [view.storage.pending ? view : readScalar(view)], view.dtype),
  );
}
