// What all reductions share: their options, their axes and the call of their primitive.
import type { Backend } from "../../dispatch/backend.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { checkLimits, type Shape } from "../../dispatch/layout.ts";
import type { Scalar } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkAxes, checkFlag, checkOptions } from "../core/arguments.ts";
import type { Reduction } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";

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
  const options = typeof given === "number" || Array.isArray(given)
    ? { axis: given }
    : checkOptions(given, ["axis", ...known]);
  const { axis, keepdims } = options as Record<string, unknown>;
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
