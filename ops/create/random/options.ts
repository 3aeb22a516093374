// The options of the random functions.
import type { FloatDType, IntegerDType } from "../../../dispatch/dtype.ts";
import type { Tensor } from "../../core/tensor.ts";

/**
 * A whole number from 0 to 2^64 - 1, or a 0-d integer tensor, of which a negative value wraps into that range.
 *
 * ```ts
 * await random.integers([4], { seed: tensor(1n), low: 1, high: 7 }).toArray(); // [2, 3, 6, 3]
 * ```
 */
export type Seed = number | bigint | Tensor;

/** What every random function takes. As `RandomOptions<Seed>`, the seed may be a tensor too. */
export interface RandomOptions<S extends Seed = number | bigint> {
  /** The same seed gives the same values. */
  readonly seed: S;
  /** Where the tensor lives. It defaults to that of a seed on a GPU, and else to the device of the last `init`. */
  readonly device?: string;
}

/** Options of `random.uniform`. */
export interface UniformOptions<D extends FloatDType = FloatDType, S extends Seed = number | bigint>
  extends RandomOptions<S> {
  /** The least value. The default is 0. */
  readonly low?: number;
  /** Every value is below this. The default is 1. */
  readonly high?: number;
  /** The default is float32. */
  readonly dtype?: D;
}

/** Options of `random.normal`. */
export interface NormalOptions<D extends FloatDType = FloatDType, S extends Seed = number | bigint>
  extends RandomOptions<S> {
  /** The default is 0. */
  readonly mean?: number;
  /** The standard deviation. The default is 1. */
  readonly std?: number;
  /** The default is float32. */
  readonly dtype?: D;
}

/** Options of `random.integers`. */
export interface IntegersOptions<
  D extends IntegerDType | "bool" = IntegerDType | "bool",
  S extends Seed = number | bigint,
> extends RandomOptions<S> {
  /** The least value. The default is 0. */
  readonly low?: number | bigint;
  /** Every value is below this, which may be one more than the dtype holds. */
  readonly high: number | bigint;
  /** The default is int32, or int64 if a bound is a bigint. */
  readonly dtype?: D;
}

/**
 * Options of `random.bernoulli`.
 *
 * ```ts
 * await random.bernoulli([2], { seed: 1, p: tensor([0, 1]) }).toArray(); // [false, true]
 * ```
 */
export interface BernoulliOptions extends RandomOptions<Seed> {
  /** The chance of true: a number from 0 to 1, or a float tensor that broadcasts to the shape. The default is 0.5. */
  readonly p?: number | Tensor;
}
