// Reductions that other ops express. The 16-bit floats are widened first and rounded once at the end.
import { withArithmetic } from "../../dispatch/context.ts";
import { DTYPES, isHalf, isInteger, reachesItsEnds } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { UNIT_SCALE } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import type { Op } from "../types/signatures.ts";
import { checkReduction, type ReduceOptions, type Reducing } from "./reduce_call.ts";
import { reduceIfAble } from "./reduce_if_able.ts";

/** Options of `variance` and `std`. */
export interface VarianceOptions extends ReduceOptions {
  /** What is taken off the count before dividing by it: 0 by default, and 1 for the sample variance. */
  readonly correction?: number;
}

/** Options of `softmax` and `logSoftmax`. */
export interface SoftmaxOptions {
  /** The axis or axes along which the results sum to 1. The default is the last. */
  readonly axis?: number | readonly number[];
}

type Along = { axis: readonly number[]; keepdims: true };

function widen(t: Tensor): Tensor {
  return t.astype(isHalf(t.dtype) ? "float32" : floatDType(t.dtype));
}

/** A difference that goes into a sum or an exponential, where a subnormal makes no odds. */
function less(a: Tensor, b: Tensor): Tensor {
  return withArithmetic("flushing", () => a.sub(b));
}

/** Runs `compute`, which keeps the reduced axes, and gives its result `shape` and the float dtype. */
function statistic(
  t: Tensor,
  call: Reducing,
  shape: readonly number[],
  compute: (along: Along) => Tensor,
): Tensor {
  return composite(() =>
    compute({ axis: call.axes, keepdims: true }).astype(floatDType(t.dtype)).reshape(shape)
  );
}

/** A float would lose the low bits of wide integers far from zero, so their least value is taken off first. */
function nearZero(t: Tensor, along: Along): Tensor {
  const { bytes } = DTYPES[t.dtype];
  if (!isInteger(t.dtype) || bytes < 4 || t.size === 0) return t;
  return t.sub(t.min(along)).astype(bytes === 4 ? "uint32" : "uint64");
}

/** `finish` gets the variance of the values times `scale`, a power of two that keeps their squares in range. */
function spread(t: Tensor, options: unknown, finish: (variance: Tensor, scale?: Tensor) => Tensor): Tensor {
  const call = checkReduction(t, options, ["keepdims", "correction"]), { correction = 0 } = call.options;
  if (typeof correction !== "number") {
    throw typeError(`correction must be a number, not ${show(correction)}`);
  }
  if (!Number.isFinite(correction)) throw rangeError(`correction must be finite, not ${correction}`);
  const { count } = call, divisor = count && Math.max(count - correction, 0);
  return statistic(t, call, call.resultShape, (along) => {
    const values = widen(nearZero(t, along));
    const scale = reachesItsEnds(t.dtype) ? reduceIfAble(UNIT_SCALE, values, call.axes) : undefined;
    // In range, a sum costs less than a mean, which guards against overflow.
    const meanOf = (terms: Tensor): Tensor => terms.sum(along).div(count);
    const [scaled, centre] = scale
      ? withArithmetic("guarding", () => [values.mul(scale), values.mean(along).mul(scale)])
      : [values, meanOf(values)];
    const deviations = less(scaled, centre);
    // The mean's rounding error may be far larger than the spread, so it is taken out before squaring.
    const squares = withArithmetic("flushing", () => deviations.sub(meanOf(deviations)).square());
    return finish(squares.sum(along).div(divisor), scale);
  });
}

/**
 * The mean squared distance from the mean. It stays accurate far from zero.
 *
 * ```ts
 * await variance(tensor([1, 5])).item(); // 4
 * ```
 */
export const variance: Op<[options?: VarianceOptions | number], "float"> = defineOp(
  "variance",
  (t, options) => spread(t, options, (result, scale) => scale ? result.div(scale).div(scale) : result),
);

/**
 * The standard deviation: the square root of `variance`.
 *
 * ```ts
 * await std(tensor([1, 5])).item(); // 2
 * ```
 */
export const std: Op<[options?: VarianceOptions | number], "float"> = defineOp(
  "std",
  (t, options) => spread(t, options, (result, scale) => scale ? result.sqrt().div(scale) : result.sqrt()),
);

/**
 * `log(sum(exp(t)))`, without overflow. That of no elements is minus infinity.
 *
 * ```ts
 * await logsumexp(tensor([0, 1000])).item(); // 1000
 * ```
 */
export const logsumexp: Op<[options?: ReduceOptions | number], "float"> = defineOp(
  "logsumexp",
  (t, options) => {
    const call = checkReduction(t, options);
    return statistic(t, call, call.resultShape, (along) => {
      const values = widen(t);
      if (call.count === 0) return values.sum(along).log();
      const largest = values.max(along), shift = largest.isFinite().where(largest, 0);
      return less(values, shift).exp().sum(along).log().add(shift);
    });
  },
);

function normalize(t: Tensor, options: unknown, finish: (shifted: Tensor, along: Along) => Tensor): Tensor {
  const given = checkReduction(t, options, []);
  const call = given.options.axis === undefined && t.ndim > 0 ? checkReduction(t, -1) : given;
  return statistic(t, call, t.shape, (along) => {
    const values = widen(t);
    return t.size === 0 ? values : finish(less(values, values.max(along)), along);
  });
}

/**
 * `exp(t)` scaled to sum to 1 along an axis, without overflow.
 *
 * ```ts
 * await softmax(tensor([1000, 1000])).toArray(); // [0.5, 0.5]
 * ```
 */
export const softmax: Op<[options?: SoftmaxOptions | number], "float"> = defineOp("softmax", (t, options) => {
  return normalize(t, options, (shifted, along) => {
    const weights = shifted.exp();
    return weights.mul(weights.sum(along).reciprocal());
  });
});

/**
 * The logarithm of `softmax`, which stays finite where that underflows.
 *
 * ```ts
 * await logSoftmax(tensor([0, 1000])).toArray(); // [-1000, 0]
 * ```
 */
export const logSoftmax: Op<[options?: SoftmaxOptions | number], "float"> = defineOp(
  "logSoftmax",
  (t, options) => normalize(t, options, (shifted, along) => shifted.sub(shifted.exp().sum(along).log())),
);
