import { findKernel } from "../../dispatch/registry.ts";
import { apply } from "../core/apply.ts";
import type { Reduction } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";

/**
 * Applies a reduction that only guards the range, and keeps the axes. There is no result for an empty tensor, or on
 * a user's backend that has no kernel for it: the op then takes its plain formula.
 */
export function reduceIfAble(primitive: Reduction, t: Tensor, axes: readonly number[]): Tensor | undefined {
  const { dtype, shape, storage } = viewOf(t);
  if (t.size === 0 || !findKernel(primitive.stub, storage.backend.device)) return undefined;
  return apply(primitive, [t], {
    axes,
    dtype,
    shape: shape.map((n, axis) => axes.includes(axis) ? 1 : n),
  })[0];
}
