// What the math functions are built from. They take float32 or float64, and use the hardware's arithmetic only
// where a flushed subnormal, a fused product or a loose quotient does no harm. Each step is pinned, so that no
// compiler reorders it; everything else is decided on bits.
import { repeat, unless } from "../../ir/control.ts";
import { variable } from "../../ir/memory.ts";
import type { Type } from "../../ir/nodes.ts";
import { type Arg, constant, type Value } from "../../ir/value.ts";
import { formatOf, fromBits, magnitudeBits, signBits, toBits } from "../format.ts";
import { roundToBits, unpack } from "../significand.ts";
import { POLYNOMIALS } from "./coefficients.ts";

export type Unary = (x: Value) => Value;
export type Binary = (x: Value, y: Value) => Value;

export const plus = (a: Value, b: Arg): Value => a.fastAdd(b).pin();
export const minus = (a: Value, b: Arg): Value => a.fastSub(b).pin();
export const times = (a: Value, b: Arg): Value => a.fastMul(b).pin();
/** Off by up to 2.5 ulp in float32. */
export const roughQuotient = (a: Value, b: Value): Value => a.fastDiv(b).pin();
/** `a * b + c`, with one rounding or two. */
export const mulAdd = (a: Value, b: Arg, c: Arg): Value => a.fastMul(b).fastAdd(c).pin();

/** The choice that suits a type. */
export function byType<T>(type: Type, choices: { readonly float32: T; readonly float64: T }): T {
  return type === "float64" ? choices.float64 : choices.float32;
}

/**
 * `count` neighbours from a list of constants, from the place `start` on. They are picked by a shift for each
 * bit of `start`: a table that is indexed at run time takes llvmpipe seconds to compile.
 */
export function runOf(type: Type, list: readonly number[], start: Value, count: number): Value[] {
  let run = list.map((item) => constant(type, item));
  for (let step = 1 << 31 - Math.clz32(list.length - count); step >= 1; step >>= 1) {
    const moves = start.and(step).ne(0), before = run;
    run = before.slice(0, count + step - 1).map((stay, i) =>
      i + step < before.length ? moves.select(before[i + step], stay) : stay
    );
  }
  return run;
}

/** By Horner's rule. Float64 loops, because each emulated operation is slow to compile. */
export function polynomial(name: keyof typeof POLYNOMIALS, x: Value): Value {
  const [first, ...rest] = byType<readonly number[]>(x.type, POLYNOMIALS[name]);
  const leading = constant(x.type, first);
  if (x.type === "float32") return rest.reduce((sum, term) => sum.fastMul(x).fastAdd(term), leading).pin();
  const sum = variable(leading);
  repeat(rest.length, (index) => sum.set(sum.get().fastMul(x).fastAdd(runOf(x.type, rest, index, 1)[0])));
  return sum.get().pin();
}

/** Whether |x| < bound. It is false for NaN. */
export function isBelow(x: Value, bound: number): Value {
  return magnitudeBits(x).lt(toBits(constant(x.type, bound)));
}

/** Whether |x| > bound, or x is NaN. */
export function isBeyond(x: Value, bound: number): Value {
  return magnitudeBits(x).gt(toBits(constant(x.type, bound)));
}

/** x, with its magnitude cut to the bound. NaN is cut too. */
export function limited(x: Value, bound: number): Value {
  return fromBits(x.type, magnitudeBits(x).min(toBits(constant(x.type, bound))).or(signBits(x)));
}

export function negateIf(condition: Value, x: Value): Value {
  const { word, sign } = formatOf(x.type);
  return fromBits(x.type, toBits(x).xor(condition.select(constant(word, sign), 0)));
}

/** Whether x is NaN, or |x| < 2^exponent. */
export function isNanOrTiny(x: Value, exponent: number): Value {
  const { bias, leadingOne, infinity } = formatOf(x.type), least = BigInt(bias + exponent) * leadingOne;
  return magnitudeBits(x).sub(least).gt(infinity - least);
}

/** `usual`, unless x is NaN or so small that the function is its tangent, and perhaps subnormal. */
export function withTangent(x: Value, slope: number, usual: Value): Value {
  return unless(isNanOrTiny(x, -60), usual, () => x.mul(slope));
}

/** An odd function whose slope at zero is 1, from its value at |x|. That is not used for NaN or a tiny x. */
export function oddResult(x: Value, atMagnitude: Value): Value {
  const signed = fromBits(x.type, toBits(atMagnitude).xor(signBits(x)));
  return isNanOrTiny(x, byType(x.type, { float32: -13, float64: -28 })).select(x, signed);
}

/** A whole number, as a float and as an int32. */
export interface Whole {
  readonly float: Value;
  readonly integer: Value;
}

/** The whole number nearest to `x * factor`, which must be below 2^22 in magnitude. */
export function nearestWhole(x: Value, factor: number): Whole {
  // A sum this large has no bits after the point, and the whole number shows in its lowest bits.
  const shifter = 1.5 * 2 ** formatOf(x.type).fractionBits, sum = mulAdd(x, factor, shifter);
  const bits = x.type === "float64" ? toBits(sum).low() : toBits(sum).sub(0x4b400000);
  return { float: minus(sum, shifter), integer: bits.bitcast("int32") };
}

/** `x * 2^exponent`, where x and the result are normal. */
export function shifted(x: Value, exponent: Value): Value {
  const { word, fractionBits } = formatOf(x.type);
  return fromBits(x.type, toBits(x).add(exponent.bitcast("uint32").cast(word).shl(fractionBits)));
}

/** 2^exponent, for an int32 within the normal range. */
export function twoTo(type: Type, exponent: Value): Value {
  return shifted(constant(type, 1), exponent);
}

function exponentField(x: Value, exponent: Value): Value {
  return toBits(x).shr(formatOf(x.type).fractionBits).cast("int32").add(exponent);
}

/** `scaled` for a result that is seldom a normal number. */
export function scaledFar(x: Value, exponent: Value): Value {
  const { type, bias, wordBits, fractionBits, leadingOne, infinity } = formatOf(x.type);
  const field = exponentField(x, exponent), fraction = toBits(x).and(leadingOne - 1n);
  if (type === "float64") {
    return fromBits(type, roundToBits(type, field, fraction.or(leadingOne).shl(wordBits - 2 - fractionBits)));
  }
  // Counted in the least subnormal and added to 2^23, it is rounded to a whole number in the low bits.
  const units = fromBits(type, field.max(-64).add(149).bitcast("uint32").shl(23).or(fraction));
  const subnormal = toBits(plus(units, 2 ** 23)).sub(0x4b000000);
  const larger = field.gt(2 * bias).select(infinity, toBits(shifted(x, exponent)));
  return fromBits(type, field.lt(1).select(subnormal, larger));
}

/** `x * 2^exponent` for a positive normal x, rounded to a subnormal, zero or infinity where it must be. */
export function scaled(x: Value, exponent: Value): Value {
  const isFar = exponentField(x, exponent).sub(1).bitcast("uint32").ge(2 * formatOf(x.type).bias);
  return unless(isFar, shifted(x, exponent), () => scaledFar(x, exponent));
}

/** |x| as a fraction in [1, 2) times 2 to an int32. Zero, infinity and NaN give some such pair. */
export function decompose(x: Value): { fraction: Value; exponent: Value } {
  const format = formatOf(x.type), { exponent, significand } = unpack(format, magnitudeBits(x));
  return { fraction: fromBits(x.type, significand.or(format.one)), exponent: exponent.sub(format.bias) };
}
