// What all reductions share: their options, their axes and the call of their primitive.
import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { checkLimits, type Shape } from "../../dispatch/layout.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { findKernel } from "../../dispatch/registry.ts";
import type { Scalar } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkAnyDType, checkAxes, checkAxisOptions, checkFlag } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { Reduction } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { astype } from "../elementwise/cast.ts";

/** Options of a reduction. */
export interface ReduceOptions {
  /** The axis or axes to reduce. The default is all of them. */
  readonly axis?: number | readonly number[];
  /** Whether the reduced axes stay, with length 1. */
  readonly keepdims?: boolean;
}

/** A checked call of a reduction. */
export interface Reducing {
  readonly t: Tensor;
  readonly backend: Backend;
  /** In rising order. */
  readonly axes: readonly number[];
  /** How many elements go into each result. */
  readonly count: number;
  readonly resultShape: Shape;
  readonly options: Readonly<Record<string, unknown>>;
}

/** A bare axis may stand for the options. `known` names the options besides `axis`. */
export function checkReduction(t: Tensor, given: unknown, known: readonly string[] = ["keepdims"]): Reducing {
  const { shape, storage: { backend } } = viewOf(t);
  const options = checkAxisOptions(given, known), { axis, keepdims } = options;
  const axes = axis === undefined
    ? shape.map((_, i) => i)
    : checkAxes(axis, shape.length).sort((a, b) => a - b);
  const keepsAxes = checkFlag("keepdims", keepdims), resultShape: number[] = [];
  let count = 1;
  shape.forEach((length, i) => {
    if (!axes.includes(i)) return void resultShape.push(length);
    count *= length;
    if (keepsAxes) resultShape.push(1);
  });
  return { t, backend, axes, count, resultShape, options };
}

/** `ifEmpty` is the result where there are no elements. Without it, that is an error. */
export function runReduction(
  primitive: Reduction,
  { t, backend, axes, count, resultShape: shape }: Reducing,
  { dtype, ifEmpty }: { dtype: DType; ifEmpty?: Scalar },
): Tensor {
  if (count > 0) return apply(primitive, [t], { axes, dtype, shape })[0];
  if (ifEmpty === undefined) {
    throw rangeError(`there are no elements along axes ${show(axes)} of shape ${show(t.shape)}`);
  }
  checkLimits(shape);
  return filled(shape, ifEmpty, { dtype, backend });
}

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

/**
 * Follows the `dtype` option of a sum or a product: the terms are cast to it, and so is their `total`. Integers that
 * are totalled in 64 bits and then narrowed have wrapped just as they would in the narrow dtype.
 */
export function totalIn(asked: unknown, t: Tensor, total: (terms: Tensor) => Tensor): Tensor {
  if (asked === undefined || asked === sumDType(t.dtype)) return total(t);
  const dtype = checkAnyDType(asked);
  return composite(() => astype(total(astype(t, dtype)), dtype));
}
