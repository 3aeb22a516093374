// A given number of evenly spaced values. Only exact ops make them, so every backend agrees.
import {
  type AnyDType,
  asDType,
  type ComplexDType,
  type DType,
  type FloatDType,
  isComplex,
  isFloat,
  partDType,
} from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { type Complex, isComplexScalar, roundToFloat, toElement } from "../../dispatch/scalar.ts";
import { joinParts } from "../complex/complex.ts";
import { checkCount, checkFlag, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import type { Tensor } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { add, clip, div, eq, floor, floorDivide, mul, sub, where } from "../elementwise/primitives.ts";
import type { Chosen } from "../types/result_types.ts";
import type { Asked, Called, Given } from "../types/signatures.ts";
import { checkFinite, hasBigint, type Numeric, partsOf, spanOf } from "./bounds.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "./filled.ts";
import { iota } from "./ranges.ts";

/** Options of `linspace`. */
export interface LinspaceOptions<D extends AnyDType = DType> extends CreationOptions<D> {
  /** Whether `stop` is the last value, as it is by default, or the first one left out. */
  readonly endpoint?: boolean;
}

/** The value at `index` is `start + index * (stop - start) / gaps`. */
interface Line {
  readonly start: Numeric;
  readonly stop: Numeric;
  readonly gaps: number;
  readonly index: Tensor<"int32">;
}

/** NumPy's formula, in float64. */
function inFloats({ start, stop, gaps, index }: Line, dtype: DType): Tensor {
  const from = Number(start), to = Number(stop), count = index.size, reachesStop = count > gaps;
  // Halving both ends keeps a span past the largest float64 finite.
  const scale = Number.isFinite(spanOf(start, stop)) ? 1 : 2;
  const span = scale === 1 ? spanOf(start, stop) : to / scale - from / scale, step = span / gaps;
  if (!isFloat(dtype) && count > 0) {
    for (const end of [from, reachesStop ? to : from + step * (count - 1)]) toElement(Math.floor(end), dtype);
  }
  const wide = astype(index, "float64");
  let values = add(step === 0 ? mul(div(wide, gaps), span) : mul(wide, step), from / scale);
  if (scale !== 1) values = mul(values, scale);
  if (reachesStop) values = where(eq(index, gaps), to, values);
  return astype(isFloat(dtype) ? values : floor(values), dtype);
}

/** Through float64 a bigint would be rounded twice, so the ends are set anew, and no value may pass them. */
function withExactEnds(values: Tensor, { start, stop, gaps, index }: Line, dtype: FloatDType): Tensor {
  const first = roundToFloat(start, dtype), last = roundToFloat(stop, dtype);
  const between = clip(values, Math.min(first, last), Math.max(first, last));
  return where(eq(index, 0), first, where(eq(index, gaps), last, between));
}

function floorOfQuotient(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}

/** The floors of the true values. Each step is a whole stride and a rest, whose multiples stay below 2^62. */
function inIntegers({ start, stop, gaps, index }: Line, dtype: DType): Tensor {
  const [from, early] = partsOf(start), [to, late] = partsOf(stop), divisor = BigInt(gaps);
  const stride = (to - from) / divisor, rest = (to - from) % divisor;
  for (const i of index.size > 0 ? [0, index.size - 1] : []) {
    const fractions = BigInt(Math.floor(early * (gaps - i) + late * i));
    toElement(from + floorOfQuotient((to - from) * BigInt(i) + fractions, divisor), dtype);
  }
  const steps = astype(index, "int64"), wide = astype(index, "float64");
  let rests = mul(steps, rest);
  if (early || late) {
    rests = add(rests, astype(floor(add(mul(sub(gaps, wide), early), mul(wide, late))), "int64"));
  }
  // Both ends fit, so whatever wraps on the way comes back.
  const strides = add(mul(steps, BigInt.asIntN(64, stride)), BigInt.asIntN(64, from));
  return astype(add(strides, floorDivide(rests, divisor)), dtype);
}

/** The parts each go along a line of their own. */
function inParts(bounds: readonly unknown[], count: number, options: LinspaceOptions, dtype: DType): Tensor {
  const [re, im] = (["re", "im"] as const).map((part) => {
    const [start, stop] = bounds.map((bound) =>
      isComplexScalar(bound) ? bound[part] : part === "re" ? bound : 0
    );
    return linspace(start as Numeric, stop as Numeric, count, { ...options, dtype: partDType(dtype) });
  });
  return joinParts(re, im);
}

/**
 * `count` evenly spaced complex numbers from `start` to `stop`.
 *
 * ```ts
 * await linspace(0, { re: 2, im: 4 }, 3).imag().toArray(); // [0, 2, 4]
 * ```
 */
export const linspace: {
  <D extends ComplexDType = "complex64">(
    ...args:
      | [
        start: Complex,
        stop: Complex | number,
        count: number,
        options?: LinspaceOptions<D>,
      ]
      | [start: number, stop: Complex, count: number, options?: LinspaceOptions<D>]
  ): Tensor<Chosen<D>>;
  /**
   * `count` evenly spaced values from `start` to `stop`, float32 by default. As in NumPy, they are computed in
   * float64 and then rounded, or floored for an integer dtype. With a bigint bound, integers are exact.
   *
   * ```ts
   * await linspace(0, 1, 5).toArray(); // [0, 0.25, 0.5, 0.75, 1]
   * await linspace(1n, 2n ** 53n + 1n, 2, { dtype: "int64" }).toArray(); // [1n, 9007199254740993n]
   * ```
   */
  <D extends AnyDType = "float32", _ extends Asked = undefined>(
    start: number | bigint,
    stop: number | bigint,
    count: number,
    options?: LinspaceOptions<D> & Given<_, LinspaceOptions>,
  ): Tensor<Chosen<Called<D, _>>>;
} = defineOp<(from: unknown, to: unknown, count: number, options?: LinspaceOptions) => Tensor>(
  "linspace",
  (from, to, count, options) => {
    const given = checkOptions(options, [...CREATION_KEYS, "endpoint"]);
    const { dtype, backend } = targetOf(
      given,
      asDType([from, to].some(isComplexScalar) ? "complex64" : "float32"),
    );
    if (isComplex(dtype)) return composite(() => inParts([from, to], count, options ?? {}, dtype));
    const start = checkFinite("start", from), stop = checkFinite("stop", to);
    const endpoint = checkFlag("endpoint", given.endpoint, { fallback: true });
    const gaps = Math.max(1, checkCount("the count", count) - Number(endpoint));
    if (dtype === "bool") throw typeError("a range cannot be of bool");
    return composite(() => {
      const line = { start, stop, gaps, index: iota(backend, count) };
      if (!hasBigint(start, stop)) return inFloats(line, dtype);
      return isFloat(dtype) ? withExactEnds(inFloats(line, dtype), line, dtype) : inIntegers(line, dtype);
    });
  },
) as typeof linspace;
