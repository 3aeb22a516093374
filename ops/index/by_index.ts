// Brings the operands of the ops that write by index to the three axes that their primitives take.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, isInteger } from "../../dispatch/dtype.ts";
import { indexError, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { ScatterAttributes } from "../../dispatch/stubs.ts";
import { apply } from "../core/apply.ts";
import { joinDevice } from "../core/join_device.ts";
import { SCATTER_EXTREME, SCATTER_MUL, SCATTER_SET, SUM_BY_INDEX } from "../core/kernel_primitives.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import type { TensorLike } from "../types/result_types.ts";

/** Totals of a shape that is [outer, length, inner]. The terms hold an [outer, inner] block for each index. */
export function sumByIndex(
  backend: Backend,
  indices: Tensor,
  terms: Tensor | undefined,
  attributes: { dtype: DType; shape: Shape; wraps: boolean },
): Tensor {
  const [outer, length, inner] = attributes.shape, { size } = indices;
  if (!isInteger(indices.dtype)) throw typeError(`the indices must be integers, not ${indices.dtype}`);
  if (length === 0 && size > 0) throw indexError(length);
  const operands = [joinDevice(backend, indices).reshape([size])];
  if (terms) operands.push(terms.reshape([outer, size, inner]));
  return apply(SUM_BY_INDEX, operands, attributes)[0];
}

/** [outer, length, inner], where the middle one stands for the axes from `start` to below `end`. */
export function around(shape: Shape, start: number, end: number = start + 1): Shape {
  return [shape.slice(0, start), shape.slice(start, end), shape.slice(end)].map(sizeOf);
}

/** The updates as a tensor of this dtype and backend. */
export function updatesAs(dtype: DType, backend: Backend, updates: TensorLike): Tensor {
  return isTensor(updates)
    ? joinDevice(backend, updates).astype(dtype)
    : filled([], updates, { dtype, backend });
}

const SCATTERS = { set: SCATTER_SET, mul: SCATTER_MUL, min: SCATTER_EXTREME, max: SCATTER_EXTREME };

/** The operands are those of the stub `scatter`. */
export function scatterBy(
  combine: ScatterAttributes["combine"],
  target: Tensor,
  indices: Tensor,
  updates: Tensor,
): Tensor {
  return apply(SCATTERS[combine], [target, indices, updates], { combine })[0];
}

/** `updates` have the shape that `take(t, indices, { axis })` would give, and the dtype of `t`. */
export function scatterSlices(
  t: Tensor,
  indices: Tensor,
  updates: Tensor,
  { axis, combine }: ScatterAttributes & { readonly axis: number },
): Tensor {
  const shape = around(t.shape, axis), { size } = indices;
  const operands = [
    t.reshape(shape),
    indices.reshape([1, size, 1]),
    updates.reshape(shape.with(1, size)),
  ] as const;
  return scatterBy(combine, ...operands).reshape(t.shape);
}
