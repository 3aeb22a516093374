// Evenly spaced values. They are counted on the device and scaled by exact ops, so every backend agrees.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, isBigInteger, isFloat } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { toElement } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkCount, checkFlag, checkNoSurplus, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { IOTA } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { add, div, eq, floor, mul, where } from "../elementwise/primitives.ts";
import { CREATION_KEYS, type CreationOptions, type Target, targetOf } from "./filled.ts";

/** @internal */
type Numeric = number | bigint;

/** The int32 values from 0 to below `count`. */
export function iota(backend: Backend, count: number): Tensor<"int32"> {
  checkLimits([count]);
  return apply(IOTA, [], { backend, count })[0] as Tensor<"int32">;
}

function checkFinite(name: string, value: unknown): Numeric {
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw typeError(`${name} must be a number or a bigint, not ${show(value)}`);
  }
  if (!Number.isFinite(Number(value))) throw rangeError(`${name} must be finite, not ${show(value)}`);
  return value;
}

function isWhole(value: Numeric): boolean {
  return typeof value === "bigint" || Number.isInteger(value);
}

function countSteps(start: Numeric, stop: Numeric, step: Numeric): number {
  if ([start, stop, step].every(isWhole)) {
    const span = BigInt(stop) - BigInt(start), by = BigInt(step);
    return Math.max(0, Number((span + by - (by > 0n ? 1n : -1n)) / by));
  }
  const span = Number(stop) - Number(start);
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
 * dtype; floats are computed in float64 and then rounded.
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
   * The values from 0 to before `stop`.
   *
   * ```ts
   * await arange(3, { dtype: "float64" }).toArray(); // [0, 1, 2]
   * ```
   */
  <N extends Numeric, D extends DType = RangeDType<N>>(
    stop: N,
    options?: CreationOptions<D>,
  ): Tensor<NoInfer<D>>;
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
  ): Tensor<NoInfer<D>>;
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
  >(start: A, stop: B, step: C, options?: CreationOptions<D>): Tensor<NoInfer<D>>;
} = defineOp("arange", (...args: unknown[]) => {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const hasOptions = args.length > 3 || args.length > 1 && typeof args.at(-1) === "object";
  const options = checkOptions(hasOptions ? args.pop() : undefined, CREATION_KEYS);
  checkNoSurplus(args[3]);
  const [from, to, by = 1] = args[1] === undefined ? [0, args[0], args[2]] : args;
  const start = checkFinite("start", from), stop = checkFinite("stop", to);
  const step = checkFinite("the step", by), bounds = [start, stop, step];
  if (Number(step) === 0) throw rangeError("a step cannot be zero");
  const whole = bounds.some((bound) => typeof bound === "bigint") ? "int64" : "int32";
  const target = targetOf(options, bounds.every(isWhole) ? whole : "float32"), { dtype } = target;
  const count = countSteps(start, stop, step);
  checkLimits([count]);
  if (dtype === "bool") throw typeError("a range cannot be of bool");
  if (!isFloat(dtype) && !(isWhole(start) && isWhole(step))) {
    throw rangeError(`a range of ${dtype} needs a whole start and step, not ${start} and ${step}`);
  }
  return composite(() => {
    if (!isFloat(dtype)) return integerRange(BigInt(start), BigInt(step), count, target);
    const index = iota(target.backend, count);
    if (Object.is(start, 0) && step === 1) return astype(index, dtype);
    return astype(add(mul(astype(index, "float64"), step), start), dtype);
  });
}, { surplus: "variadic" });

/** Options of `linspace`. */
export interface LinspaceOptions<D extends DType = DType> extends CreationOptions<D> {
  /** Whether `stop` is the last value, as it is by default, or the first one left out. */
  readonly endpoint?: boolean;
}

/**
 * `count` evenly spaced values from `start` to `stop`, float32 by default. As in NumPy, they are computed in
 * float64 and then rounded, or floored for an integer dtype.
 *
 * ```ts
 * await linspace(0, 1, 5).toArray(); // [0, 0.25, 0.5, 0.75, 1]
 * ```
 */
export const linspace: <D extends DType = "float32">(
  start: number,
  stop: number,
  count: number,
  options?: LinspaceOptions<D>,
) => Tensor<NoInfer<D>> = defineOp<typeof linspace>("linspace", (start, stop, count, options) => {
  const given = checkOptions(options, [...CREATION_KEYS, "endpoint"]);
  const from = Number(checkFinite("start", start)), to = Number(checkFinite("stop", stop));
  const endpoint = checkFlag("endpoint", given.endpoint, { fallback: true });
  const { dtype, backend } = targetOf(given, "float32");
  const gaps = Math.max(1, checkCount("the count", count) - Number(endpoint));
  if (dtype === "bool") throw typeError("a range cannot be of bool");
  // Halving both ends keeps a span past the largest float64 finite.
  const scale = Number.isFinite(to - from) ? 1 : 2, span = to / scale - from / scale, step = span / gaps;
  if (!isFloat(dtype) && count > 0) {
    const last = endpoint && count > 1 ? to : from + step * (count - 1);
    for (const end of [from, last]) toElement(Math.floor(end), dtype);
  }
  return composite(() => {
    const index = iota(backend, count), wide = astype(index, "float64");
    let values = add(step === 0 ? mul(div(wide, gaps), span) : mul(wide, step), from / scale);
    if (scale !== 1) values = mul(values, scale);
    if (endpoint) values = where(eq(index, gaps), to, values);
    return astype(isFloat(dtype) ? values : floor(values), dtype);
  });
});
