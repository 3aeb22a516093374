// Random tensors. A kernel makes integers; floats come from those through exact ops, and so agree everywhere.
import type { Backend } from "../../dispatch/backend.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { type DType, type FloatDType, type IntegerDType, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { roundToFloat, scalarOperand } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkDType, checkInteger, checkOptions, checkShape } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { RANDOM_WORDS } from "../core/kernel_primitives.ts";
import { boundAs, ONE } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import type { Chosen } from "../types/result_types.ts";

/** What every random function takes. */
export interface RandomOptions {
  /** A whole number from 0 to 2^64 - 1. The same seed gives the same values. */
  readonly seed: number | bigint;
  /** Where the tensor lives. It defaults to the device of the last `init`. */
  readonly device?: string;
}

/** Options of `random.uniform`. */
export interface UniformOptions<D extends FloatDType = FloatDType> extends RandomOptions {
  /** The least value. The default is 0. */
  readonly low?: number;
  /** Every value is below this. The default is 1. */
  readonly high?: number;
  /** The default is float32. */
  readonly dtype?: D;
}

/** Options of `random.normal`. */
export interface NormalOptions<D extends FloatDType = FloatDType> extends RandomOptions {
  /** The default is 0. */
  readonly mean?: number;
  /** The standard deviation. The default is 1. */
  readonly std?: number;
  /** The default is float32. */
  readonly dtype?: D;
}

/** Options of `random.integers`. */
export interface IntegersOptions<D extends IntegerDType | "bool" = IntegerDType | "bool">
  extends RandomOptions {
  /** The least value. The default is 0. */
  readonly low?: number | bigint;
  /** Every value is below this, which may be one more than the dtype holds. */
  readonly high: number | bigint;
  /** The default is int32, or int64 if a bound is a bigint. */
  readonly dtype?: D;
}

/** Each use of a seed has counters of its own, so that different distributions are independent. */
const STREAMS = { uniform: 0, integers: 1, radius: 2, angle: 3, permutation: 4 } as const;

/** A checked call. */
interface Source {
  readonly backend: Backend;
  readonly seed: bigint;
  readonly shape: Shape;
}

function checkWhole(name: string, value: unknown): bigint {
  if (value === undefined) throw typeError(`the ${name} option is required`);
  return typeof value === "bigint" ? value : BigInt(checkInteger(name, value));
}

function checkSource(shape: unknown, given: { seed?: unknown; device?: unknown }): Source {
  const checked = checkShape(shape), seed = checkWhole("seed", given.seed);
  if (BigInt.asUintN(64, seed) !== seed) {
    throw rangeError(`seed ${show(given.seed)} is not from 0 to 2^64 - 1`);
  }
  return { backend: backendFor(given.device), seed, shape: checked };
}

function checkFloatDType(given: unknown = "float32"): FloatDType {
  const dtype = checkDType(given);
  if (!isFloat(dtype)) throw typeError(`the dtype must be a float, not ${dtype}`);
  return dtype;
}

function checkFinite(name: string, value: unknown, dtype: FloatDType): number {
  if (typeof value !== "number") throw typeError(`${name} must be a number, not ${show(value)}`);
  const rounded = roundToFloat(value, dtype);
  if (!Number.isFinite(rounded)) throw rangeError(`${name} must be finite in ${dtype}, not ${value}`);
  return rounded;
}

/** Integers from 0 to `largest`, or of any bits. */
function draw(
  source: Source,
  stream: keyof typeof STREAMS,
  dtype: "uint32" | "uint64",
  largest?: bigint,
): Tensor {
  const { backend, seed, shape } = source, inputs = [scalarOperand("uint64", seed)];
  if (largest !== undefined) inputs.push(boundAs(largest, dtype));
  return apply(RANDOM_WORDS, inputs, { backend, dtype, shape, stream: STREAMS[stream] })[0];
}

/** In [0, 1): multiples of 2^-53 for float64, and else float32 multiples of 2^-24. */
function fractions(source: Source, stream: keyof typeof STREAMS, dtype: FloatDType): Tensor {
  return dtype === "float64"
    ? draw(source, stream, "uint64").rightShift(11).astype("float64").mul(2 ** -53)
    : draw(source, stream, "uint32").rightShift(8).astype("float32").mul(2 ** -24);
}

/** The greatest value of `dtype` below `value`. */
function floatBelow(value: number, dtype: FloatDType): number {
  let gap = Math.max(Math.abs(value) * 2 ** -54, Number.MIN_VALUE);
  while (roundToFloat(value - gap, dtype) === value) gap *= 2;
  return roundToFloat(value - gap, dtype);
}

function uniform(shape: Shape, options: UniformOptions): Tensor {
  const given = checkOptions(options, ["seed", "low", "high", "dtype", "device"]);
  const source = checkSource(shape, given), dtype = checkFloatDType(given.dtype);
  const { low: from = 0, high: to = 1 } = given;
  const low = checkFinite("low", from, dtype), high = checkFinite("high", to, dtype);
  if (low >= high) throw rangeError(`low (${from}) must be below high (${to}) in ${dtype}`);
  const width = checkFinite("high - low", high - low, dtype === "float64" ? dtype : "float32");
  return composite(() => {
    const unit = fractions(source, "uniform", dtype);
    if (low === 0 && high === 1 && unit.dtype === dtype) return unit;
    // Rounding may reach the upper bound.
    return unit.mul(width).add(low).minimum(floatBelow(high, dtype)).astype(dtype);
  });
}

function normal(shape: Shape, options: NormalOptions): Tensor {
  const given = checkOptions(options, ["seed", "mean", "std", "dtype", "device"]);
  const source = checkSource(shape, given), dtype = checkFloatDType(given.dtype);
  const { mean: centre = 0, std: spread = 1 } = given, wide = dtype === "float64" ? dtype : "float32";
  const mean = checkFinite("mean", centre, wide), std = checkFinite("std", spread, wide);
  if (std < 0) throw rangeError(`std must not be negative, but is ${spread}`);
  return composite(() => {
    // Box and Muller's transform. The tails come from the smallest fractions, so those keep all their bits.
    const [word, unit] = wide === "float64" ? ["uint64", 2 ** -64] as const : ["uint32", 2 ** -32] as const;
    const radius = draw(source, "radius", word).astype(wide).add(0.5).mul(unit).log().mul(-2).sqrt();
    return fractions(source, "angle", wide).mul(2 * Math.PI).cos().mul(radius).mul(std).add(mean).astype(
      dtype,
    );
  });
}

function integers(shape: Shape, options: IntegersOptions): Tensor {
  const given = checkOptions(options, ["seed", "low", "high", "dtype", "device"]);
  const source = checkSource(shape, given), { low: from = 0, high: to } = given;
  const low = checkWhole("low", from), high = checkWhole("high", to);
  const { dtype: named = typeof from === "bigint" || typeof to === "bigint" ? "int64" : "int32" } = given;
  const dtype = checkDType(named);
  if (isFloat(dtype)) throw typeError(`the dtype must be an integer or bool, not ${dtype}`);
  if (low >= high) throw rangeError(`low (${show(from)}) must be below high (${show(to)})`);
  if (low < RANGES[dtype][0] || high - 1n > RANGES[dtype][1]) {
    throw rangeError(`the values from ${show(from)} to below ${show(to)} do not fit ${dtype}`);
  }
  return composite(() => {
    const offsets = draw(source, "integers", high - low > 2n ** 32n ? "uint64" : "uint32", high - low - 1n)
      .astype(dtype);
    // An offset may wrap in the dtype, and then the sum wraps back.
    return low === 0n ? offsets : offsets.add(dtype === "bool" ? ONE : low);
  });
}

function permutation(what: number | Tensor, options: RandomOptions): Tensor {
  const view = isTensor(what) ? viewOf(what) : undefined;
  const given = checkOptions(options, view ? ["seed"] : ["seed", "device"]);
  if (view?.shape.length === 0) throw rangeError("a 0-d tensor has no axis to shuffle");
  const source = checkSource([view ? view.shape[0] : checkInteger("the length", what)], given);
  return composite(() => {
    const order = draw(
      { ...source, backend: view?.storage.backend ?? source.backend },
      "permutation",
      "uint64",
    ).argsort();
    return isTensor(what) ? what.take(order, { axis: 0 }) : order;
  });
}

/**
 * The functions of `random`. None keeps any state: the seed alone decides the values.
 * @internal
 */
export interface Random {
  /**
   * Floats spread evenly from `low` to below `high`, with the same bits on every device.
   *
   * ```ts
   * await random.uniform([2], { seed: 1 }).toArray(); // [0.8902591466903687, 0.8946846723556519]
   * ```
   */
  uniform<D extends FloatDType = "float32">(shape: Shape, options: UniformOptions<D>): Tensor<Chosen<D, D>>;
  /**
   * Normally distributed floats. Devices differ in the last bits, as their `log` and `cos` do.
   *
   * ```ts
   * random.normal([2, 3], { seed: 1, mean: 10, std: 2 }).shape; // [2, 3]
   * ```
   */
  normal<D extends FloatDType = "float32">(shape: Shape, options: NormalOptions<D>): Tensor<Chosen<D, D>>;
  /**
   * Integers spread evenly from `low` to below `high`, the same on every device and in every dtype.
   *
   * ```ts
   * await random.integers([4], { seed: 1, low: 1, high: 7, dtype: "uint8" }).toArray(); // [2, 3, 6, 3]
   * ```
   */
  integers<D extends IntegerDType | "bool">(
    shape: Shape,
    options: IntegersOptions<D> & { dtype: D },
  ): Tensor<D>;
  /**
   * Integers spread evenly from `low` to below `high`, as int32.
   *
   * ```ts
   * await random.integers([4], { seed: 1, low: 1, high: 7 }).toArray(); // [2, 3, 6, 3]
   * ```
   */
  integers(shape: Shape, options: IntegersOptions<never> & { low?: number; high: number }): Tensor<"int32">;
  /**
   * Integers spread evenly from `low` to below `high`, as int64 since a bound is a bigint.
   *
   * ```ts
   * await random.integers([2], { seed: 1, high: 10n }).toArray(); // [2n, 4n]
   * ```
   */
  integers(
    shape: Shape,
    options: IntegersOptions<never> & ({ low: bigint } | { high: bigint }),
  ): Tensor<"int64">;
  /**
   * Integers spread evenly from `low` to below `high`, in a dtype that is known only at run time.
   *
   * ```ts
   * const options = { seed: 1, high: 10, dtype: "int8" } as const;
   * random.integers([2], options).dtype; // "int8"
   * ```
   */
  integers(shape: Shape, options: IntegersOptions): Tensor;
  /**
   * The numbers from 0 to below `length`, in a random order.
   *
   * ```ts
   * await random.permutation(4, { seed: 1 }).toArray(); // [2, 0, 3, 1]
   * ```
   */
  permutation(length: number, options: RandomOptions): Tensor<"int32">;
  /**
   * `t` shuffled along its first axis.
   *
   * ```ts
   * await random.permutation(tensor([10, 20, 30]), { seed: 1 }).toArray(); // [30, 10, 20]
   * ```
   */
  permutation<D extends DType>(t: Tensor<D>, options: Pick<RandomOptions, "seed">): Tensor<D>;
}

/**
 * Random tensors from an explicit seed, made on the device by the counter-based generator Philox4x32-10.
 *
 * ```ts
 * random.normal([2, 3], { seed: 1 }).shape; // [2, 3]
 * ```
 */
export const random: Random = Object.freeze({
  uniform: defineOp<typeof uniform>("random.uniform", uniform),
  normal: defineOp<typeof normal>("random.normal", normal),
  integers: defineOp<typeof integers>("random.integers", integers),
  permutation: defineOp<typeof permutation>("random.permutation", permutation),
}) as Random;
