import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { apply } from "./apply.ts";
import { FILL } from "./kernel_primitives.ts";
import { type Tensor, viewOf } from "./tensor.ts";

/** The tensor itself if it is on `backend`. Else it must be a 0-d CPU tensor, of which this makes a copy there. */
export function joinDevice<D extends DType>(backend: Backend, t: Tensor<D>): Tensor<D> {
  const { storage, dtype } = viewOf(t);
  if (storage.backend === backend) return t;
  return apply(FILL, [t], { backend, dtype, shape: [] })[0] as Tensor<D>;
}
