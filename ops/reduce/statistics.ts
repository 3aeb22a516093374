// Reductions that other ops express. The 16-bit floats are widened first and rounded once at the end.
import { type DType, DTYPES, isHalf, isInteger } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { withArithmetic } from "../../dispatch/graph/arithmetic.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { composite } from "../core/composite.ts";
import { checkReduction, type ReduceOptions, type Reducing } from "./reduce_call.ts";
import type { FloatOf } from "../types/result_types.ts";
import type { Tensor } from "../core/tensor.ts";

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
function statistic<D extends DType>(
  t: Tensor,
  call: Reducing,
  shape: readonly number[],
  compute: (along: Along) => Tensor,
): Tensor<D> {
  return composite(
    call.op,
    () =>
      compute({ axis: call.axes, keepdims: true }).astype(floatDType(t.dtype)).reshape(shape) as Tensor<D>,
  );
}

/** A float would lose the low bits of wide integers far from zero, so their least value is taken off first. */
function nearZero(t: Tensor, along: Along): Tensor {
  const { bytes } = DTYPES[t.dtype];
  if (!isInteger(t.dtype) || bytes < 4 || t.size === 0) return t;
  return t.sub(t.min(along)).astype(bytes === 4 ? "uint32" : "uint64");
}

function spread<D extends DType>(
  op: string,
  t: Tensor,
  options: unknown,
  finish: (variance: Tensor) => Tensor,
): Tensor<D> {
  const call = checkReduction(op, t, options, ["keepdims", "correction"]), { correction = 0 } = call.options;
  if (typeof correction !== "number") {
    throw typeError(op, `correction must be a number, not ${show(correction)}`);
  }
  if (!Number.isFinite(correction)) throw rangeError(op, `correction must be finite, not ${correction}`);
  return statistic(t, call, call.resultShape, (along) => {
    const values = widen(nearZero(t, along)), deviations = less(values, values.mean(along));
    // The mean's rounding error may be far larger than the spread, so it is taken out before squaring.
    const meanSquare = withArithmetic("flushing", () => deviations.sub(deviations.mean(along)).square()).mean(
      along,
    );
    return finish(meanSquare.mul(call.count / Math.max(call.count - correction, 0)));
  });
}

/**
 * The mean squared distance from the mean. It stays accurate far from zero.
 *
 * ```ts
 * await variance(tensor([1, 5])).item(); // 4
 * ```
 */
export function variance<D extends DType>(
  t: Tensor<D>,
  options?: VarianceOptions | number,
): Tensor<FloatOf<D>> {
  return spread("variance", t, options, (result) => result);
}

/**
 * The standard deviation: the square root of `variance`.
 *
 * ```ts
 * await std(tensor([1, 5])).item(); // 2
 * ```
 */
export function std<D extends DType>(t: Tensor<D>, options?: VarianceOptions | number): Tensor<FloatOf<D>> {
  return spread("std", t, options, (result) => result.sqrt());
}

/**
 * `log(sum(exp(t)))`, without overflow. That of no elements is minus infinity.
 *
 * ```ts
 * await logsumexp(tensor([0, 1000])).item(); // 1000
 * ```
 */
export function logsumexp<D extends DType>(
  t: Tensor<D>,
  options?: ReduceOptions | number,
): Tensor<FloatOf<D>> {
  const call = checkReduction("logsumexp", t, options);
  return statistic(t, call, call.resultShape, (along) => {
    const values = widen(t);
    if (call.count === 0) return values.sum(along).log();
    const largest = values.max(along), shift = largest.isFinite().where(largest, 0);
    return less(values, shift).exp().sum(along).log().add(shift);
  });
}

function normalize<D extends DType>(
  op: string,
  t: Tensor,
  options: unknown,
  finish: (shifted: Tensor, along: Along) => Tensor,
): Tensor<D> {
  const given = checkReduction(op, t, options, []);
  const call = given.options.axis === undefined && t.ndim > 0 ? checkReduction(op, t, -1) : given;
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
export function softmax<D extends DType>(
  t: Tensor<D>,
  options?: SoftmaxOptions | number,
): Tensor<FloatOf<D>> {
  return normalize("softmax", t, options, (shifted, along) => {
    const weights = shifted.exp();
    return weights.mul(weights.sum(along).reciprocal());
  });
}

/**
 * The logarithm of `softmax`, which stays finite where that underflows.
 *
 * ```ts
 * await logSoftmax(tensor([0, 1000])).toArray(); // [-1000, 0]
 * ```
 */
export function logSoftmax<D extends DType>(
  t: Tensor<D>,
  options?: SoftmaxOptions | number,
): Tensor<FloatOf<D>> {
  return normalize("logSoftmax", t, options, (shifted, along) => shifted.sub(shifted.exp().sum(along).log()));
}

/** These ops as methods. */
export interface StatisticMethods {
  /** The mean squared distance from the mean. */
  variance<D extends DType>(this: Tensor<D>, options?: VarianceOptions | number): Tensor<FloatOf<D>>;
  /** The standard deviation. */
  std<D extends DType>(this: Tensor<D>, options?: VarianceOptions | number): Tensor<FloatOf<D>>;
  /** `log(sum(exp(this)))`, without overflow. */
  logsumexp<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<FloatOf<D>>;
  /** `exp(this)` scaled to sum to 1 along an axis, the last by default. */
  softmax<D extends DType>(this: Tensor<D>, options?: SoftmaxOptions | number): Tensor<FloatOf<D>>;
  /** The logarithm of `softmax`. */
  logSoftmax<D extends DType>(this: Tensor<D>, options?: SoftmaxOptions | number): Tensor<FloatOf<D>>;
}
