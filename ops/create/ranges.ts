// Evenly spaced values. They are counted on the device and scaled by exact ops, so every backend agrees.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, isBigInteger, isComplex, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { rangeError, typeError } from "../../dispatch/errors.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { toElement } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkNoSurplus, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { IOTA } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { add, mul } from "../elementwise/primitives.ts";
import type { Chosen } from "../types/result_types.ts";
import { checkFinite, hasBigint, type Numeric, spanOf } from "./bounds.ts";
import { CREATION_KEYS, type CreationOptions, type Target, targetOf } from "./filled.ts";

/** The int32 values from 0 to below `count`. */
export function iota(backend: Backend, count: number): Tensor<"int32"> {
  checkLimits([count]);
  return apply(IOTA, [], { backend, count })[0] as Tensor<"int32">;
}

function isWhole(value: Numeric): boolean {
  return typeof value === "bigint" || Number.isInteger(value);
}

function countSteps(start: Numeric, stop: Numeric, step: Numeric): number {
  if ([start, stop, step].every(isWhole)) {
    const span = BigInt(stop) - BigInt(start), by = BigInt(step);
    return Math.max(0, Number((span + by - (by > 0n ? 1n : -1n)) / by));
  }
  const span = spanOf(start, stop);
  // The quotient may underflow to zero.
  return Math.sign(span) === Math.sign(Number(step)) ? Math.max(1, Math.ceil(span / Number(step))) : 0;
}

function integerRange(start: bigint, step: bigint, count: number, { dtype, backend }: Target): Tensor {
  const bits = isBigInteger(dtype) ? 64 : 32;
  if (count > 0) { for (const end of [start, start + step * BigInt(count - 1)]) toElement(end, dtype); }
  // Both ends fit, so whatever wraps on the way comes back.
  let values: Tensor = astype(iota(backend, count), bits === 64 ? "int64" : "int32");
  if (step !== 1n) values = mul(values, BigInt.asIntN(bits, step));
  if (start !== 0n) values = add(values, BigInt.asIntN(bits, start));
  return astype(values, dtype);
}

function floatRange(start: Numeric, step: Numeric, count: number, { dtype, backend }: Target): Tensor {
  if (hasBigint(start, step) && isWhole(start) && isWhole(step)) {
    const first = BigInt(start), by = BigInt(step), ends = [first, first + by * BigInt(count - 1)];
    const holder = (["int64", "uint64"] as const).find((wide) =>
      ends.every((end) => end >= RANGES[wide][0] && end <= RANGES[wide][1])
    );
    // Counted as integers, the values are rounded only once.
    if (holder) return astype(integerRange(first, by, count, { dtype: holder, backend }), dtype);
  }
  const index = iota(backend, count);
  if (Object.is(start, 0) && step === 1) return astype(index, dtype);
  const offsets = mul(astype(index, "float64"), step);
  // What rounding takes off a bigint joins the small terms.
  const lost = typeof start === "bigint" ? spanOf(Number(start), start) : 0;
  return astype(add(lost ? add(offsets, lost) : offsets, start), dtype);
}

/**
 * The dtype that `arange` gives its arguments. A `number` that is not a literal may be whole or not.
 * @internal
 */
export type RangeDType<N> = [Extract<N, bigint>] extends [never]
  ? number extends N ? "int32" | "float32" : `${N & number}` extends `${bigint}` ? "int32" : "float32"
  : [Exclude<N, bigint>] extends [never] ? "int64"
  : "int64" | "float32";

/**
 * `arange(stop)`, `arange(start, stop)` or `arange(start, stop, step)`: the values `start + i * step` before
 * `stop`. Whole numbers give int32, bigints int64 and fractions float32. Integers are exact and must fit their
 * dtype; floats are computed in float64, or from bigints as integers, and then rounded.
 *
 * ```ts
 * await arange(1, 10, 3).toArray(); // [1, 4, 7]
 * ```
 */
export const arange: {
  <const Bounds extends [Numeric, Numeric?, Numeric?]>(
    ...bounds: Bounds
  ): Tensor<RangeDType<Bounds[number]>>;
  /**
   * The same with `step`, and perhaps `stop`, among the options.
   *
   * ```ts
   * await arange(1, 10, { step: 3 }).toArray(); // [1, 4, 7]
   * ```
   */
  <
    const Bounds extends [Numeric] | [Numeric, Numeric],
    Stop extends Numeric = never,
    Step extends Numeric = never,
    D extends DType = RangeDType<Bounds[number] | Stop | Step>,
  >(
    ...args: [
      ...Bounds,
      CreationOptions<D> & { stop?: Stop; step?: Step } & ({ stop: Numeric } | { step: Numeric }),
    ]
  ): Tensor<Chosen<D>>;
  /**
   * The values from 0 to before `stop`.
   *
   * ```ts
   * await arange(3, { dtype: "float64" }).toArray(); // [0, 1, 2]
   * ```
   */
  <N extends Numeric, D extends DType = RangeDType<N>>(
    stop: N,
    options?: CreationOptions<D>,
  ): Tensor<Chosen<D>>;
  /**
   * The values from `start` to before `stop`.
   *
   * ```ts
   * await arange(1, 4, { dtype: "float64" }).toArray(); // [1, 2, 3]
   * ```
   */
  <A extends Numeric, B extends Numeric, D extends DType = RangeDType<A | B>>(
    start: A,
    stop: B,
    options?: CreationOptions<D>,
  ): Tensor<Chosen<D>>;
  /**
   * The values from `start` to before `stop`, `step` apart.
   *
   * ```ts
   * await arange(0, 1, 0.25, { dtype: "float64" }).toArray(); // [0, 0.25, 0.5, 0.75]
   * ```
   */
  <
    A extends Numeric,
    B extends Numeric,
    C extends Numeric,
    D extends DType = RangeDType<A | B | C>,
  >(start: A, stop: B, step: C, options?: CreationOptions<D>): Tensor<Chosen<D>>;
} = defineOp("arange", (...args: unknown[]) => {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const hasOptions = args.length > 3 || args.length > 1 && typeof args.at(-1) === "object";
  const options = checkOptions(hasOptions ? args.pop() : undefined, [...CREATION_KEYS, "stop", "step"]);
  checkNoSurplus(args[3]);
  for (const [name, place] of [["stop", 1], ["step", 2]] as const) {
    if (options[name] === undefined) continue;
    if (args[place] !== undefined) throw typeError(`${name} is given both as an operand and as an option`);
    args[place] = options[name];
  }
  const [from, to, by = 1] = args[1] === undefined ? [0, args[0], args[2]] : args;
  const start = checkFinite("start", from), stop = checkFinite("stop", to);
  const step = checkFinite("the step", by), bounds = [start, stop, step];
  if (Number(step) === 0) throw rangeError("a step cannot be zero");
  const whole = hasBigint(...bounds) ? "int64" : "int32";
  const target = targetOf(options, bounds.every(isWhole) ? whole : "float32"), { dtype } = target;
  const count = countSteps(start, stop, step);
  checkLimits([count]);
  if (dtype === "bool" || isComplex(dtype)) throw typeError(`a range cannot be of ${dtype}`);
  if (!isFloat(dtype) && !(isWhole(start) && isWhole(step))) {
    throw rangeError(`a range of ${dtype} needs a whole start and step, not ${start} and ${step}`);
  }
  return composite(() =>
    isFloat(dtype)
      ? floatRange(start, step, count, target)
      : integerRange(BigInt(start), BigInt(step), count, target)
  );
}, { surplus: "variadic" });
