import { rowMajorStrides, type Shape } from "../../dispatch/layout.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { iota } from "../create/ranges.ts";

/**
 * The row-major places, in a tensor of `shape`, of the elements that `takeAlongAxis` would pick from it. An index
 * out of range is still an error.
 */
export function flatIndices(indices: Tensor, axis: number, shape: Shape): Tensor {
  if (shape.every((length, i) => i === axis || length === 1)) return indices;
  const { backend } = viewOf(indices).storage;
  return rowMajorStrides(shape).map((stride, i): Tensor => {
    const steps = iota(backend, shape[i]).mul(stride);
    return i === axis ? steps.take(indices) : steps.reshape(shape.map((length, k) => k === i ? length : 1));
  }).reduce((sum, steps) => sum.add(steps));
}
