// The reductions whose formulas are in statistic_primitives.ts.
import { type DType, isComplex } from "../../dispatch/dtype.ts";
import { apply } from "../core/apply.ts";
import { checkCorrection, refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import type { Tensor } from "../core/tensor.ts";
import type { Op } from "../types/signatures.ts";
import { checkReduction, type ReduceOptions } from "./reduce_call.ts";
import { partsOfPresent, type SkipNaNOptions, skipsNaN, spreadSkippingNaN } from "./skip_nan.ts";
import { LOG_SOFTMAX, LOGSUMEXP, SOFTMAX, type Statistic, STD, VARIANCE } from "./statistic_primitives.ts";

/** Options of `variance` and `std`. */
export interface VarianceOptions extends SkipNaNOptions {
  /** What is taken off the count before dividing by it: 0 by default, and 1 for the sample variance. */
  readonly correction?: number;
}

/** Options of `softmax` and `logSoftmax`. */
export interface SoftmaxOptions {
  /** The axis or axes along which the results sum to 1. The default is the last. */
  readonly axis?: number | readonly number[];
}

function spread(primitive: Statistic, t: Tensor, given: unknown): Tensor {
  const call = checkReduction(t, given, ["keepdims", "correction", "skipNaN"]);
  const { axes, resultShape, options: { correction: asked = 0 } } = call, correction = checkCorrection(asked);
  if (isComplex(t.dtype)) {
    return composite(() => {
      const [re, im] = partsOfPresent(call).map((part) => spread(primitive, part, given));
      return primitive === STD ? re.hypot(im) : re.add(im);
    });
  }
  if (skipsNaN(call)) return spreadSkippingNaN(call, correction, { root: primitive === STD });
  return apply(primitive, [t], { axes, shape: resultShape, correction })[0];
}

/**
 * The mean squared distance from the mean. It stays accurate far from zero.
 *
 * ```ts
 * await variance(tensor([1, 5])).item(); // 4
 * ```
 */
export const variance: Op<[options?: VarianceOptions | number], "magnitude"> = defineOp(
  "variance",
  (t, options) => spread(VARIANCE, t, options),
);

/**
 * The standard deviation: the square root of `variance`.
 *
 * ```ts
 * await std(tensor([1, 5])).item(); // 2
 * ```
 */
export const std: Op<[options?: VarianceOptions | number], "magnitude"> = defineOp(
  "std",
  (t, options) => spread(STD, t, options),
);

/**
 * `log(sum(exp(t)))`, without overflow. That of no elements is minus infinity.
 *
 * ```ts
 * await logsumexp(tensor([0, 1000])).item(); // 1000
 * ```
 */
export const logsumexp: Op<[options?: ReduceOptions | number], "float", DType> = defineOp(
  "logsumexp",
  (t, options) => {
    const { axes, resultShape } = checkReduction(t, options);
    refuseComplex(t);
    return apply(LOGSUMEXP, [t], { axes, shape: resultShape })[0];
  },
);

function normalize(primitive: Statistic, t: Tensor, options: unknown): Tensor {
  const given = checkReduction(t, options, []);
  refuseComplex(t);
  const { axes } = given.options.axis === undefined && t.ndim > 0 ? checkReduction(t, -1) : given;
  return apply(primitive, [t], { axes, shape: t.shape })[0];
}

/**
 * `exp(t)` scaled to sum to 1 along an axis, without overflow.
 *
 * ```ts
 * await softmax(tensor([1000, 1000])).toArray(); // [0.5, 0.5]
 * ```
 */
export const softmax: Op<[options?: SoftmaxOptions | number], "float", DType> = defineOp(
  "softmax",
  (t, options) => normalize(SOFTMAX, t, options),
);

/**
 * The logarithm of `softmax`, which stays finite where that underflows.
 *
 * ```ts
 * await logSoftmax(tensor([0, 1000])).toArray(); // [-1000, 0]
 * ```
 */
export const logSoftmax: Op<[options?: SoftmaxOptions | number], "float", DType> = defineOp(
  "logSoftmax",
  (t, options) => normalize(LOG_SOFTMAX, t, options),
);
