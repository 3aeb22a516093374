// Exact float32 arithmetic: the hardware's result where that can be trusted or corrected, else soft float.
// It counts on rounding to nearest even. A device that rounds otherwise never gets here.
import { defineFunction, unless } from "../../../compiler/ir/control.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { scaledExactly } from "../../../compiler/float_folds.ts";
import { absolute, hasExponentIn, magnitudeBits, toBits } from "../../../compiler/numerics/format.ts";
import { softDiv, softMul } from "../../../compiler/numerics/soft_float.ts";

type Binary = (x: Value, y: Value) => Value;

const FRACTION = 0x7fffff, LEADING_ONE = 0x800000, ONE = 0x3f800000;
const SIGN = 0x80000000, INFINITY = 0x7f800000, NAN = 0x7fc00000;

export function soft(operation: Binary, x: Value, y: Value): Value {
  return operation(toBits(x), toBits(y)).bitcast("float32");
}

/** The significand of a normal number, from its bits. */
export function normalSignificand(bits: Value): Value {
  return bits.and(FRACTION).or(LEADING_ONE);
}

/** The bits of 2^-62: the least normal number, times the 2^64 by which small terms are lifted. */
const LIFTED_UNIT = 65 << 23;

/**
 * A sum near either end of the range, from terms that are scaled towards its middle. A subnormal sum is exact, so
 * nothing is rounded twice. This has no branch, and so compiles in half the time of `softAdd`.
 */
function addAtEnds(x: Value, y: Value): Value {
  const [a, b] = [x, y].map(toBits), [p, q] = [x, y].map(magnitudeBits), large = p.max(q);
  const isSmall = large.lt(ONE), unit = constant("uint32", LIFTED_UNIT);
  const scale = isSmall.select(constant("float32", 2 ** 64), 0.25);
  const sum = scaledExactly(x, scale, unit).pin().fastAdd(scaledExactly(y, scale, unit).pin()).pin();
  const size = magnitudeBits(sum), subnormal = toBits(absolute(sum).fastAdd(2 ** -62).pin()).sub(unit);
  const restored = isSmall.select(size.sub(64 << 23), size.add(2 << 23).min(INFINITY));
  const sign = size.eq(0).select(a.and(b), toBits(sum)).and(SIGN);
  const finite = size.lt(unit).select(subnormal, restored).or(sign);
  const special = a.xor(b).eq(SIGN).select(NAN, p.lt(q).select(b, a));
  return large.lt(INFINITY).select(finite, special).bitcast("float32");
}

export const exactAdd: Binary = defineFunction("add", (x, y) => {
  const sum = x.fastAdd(y).pin();
  // Beside a sum this large, a subnormal operand changes nothing, flushed or not.
  return unless(hasExponentIn(sum, -99, 127).not(), sum, () => addAtEnds(x, y));
});

export const exactMul: Binary = defineFunction("mul", (x, y) => {
  const product = x.fastMul(y).pin();
  // A flushed operand shows as a zero or a NaN.
  return unless(hasExponentIn(product, -125, 127).not(), product, () => soft(softMul, x, y));
});

/** Divides normal numbers whose quotient is normal. Such a quotient is never a tie. */
function divideNormals(a: Value, b: Value): Value {
  const fractionA = a.and(FRACTION), fractionB = b.and(FRACTION);
  const doubling = fractionA.lt(fractionB).cast("uint32");
  const dividend = normalSignificand(a).shl(doubling), divisor = normalSignificand(b);
  // The quotient of the significands lies in [1, 2), where a float's bits count its last places.
  const inverse = constant("float32", 1).fastDiv(fractionB.or(ONE).bitcast("float32"));
  const guess = fractionA.or(ONE).add(doubling.shl(23)).bitcast("float32").fastMul(inverse);
  const estimate = toBits(guess).sub(ONE - LEADING_ONE);
  const residual = dividend.shl(23).sub(estimate.mul(divisor));
  // Beside 1.5 * 2^23 the correction rounds to a whole number, in the low bits. It is right or one short.
  const scaled = residual.cast("int32").sub(LEADING_ONE >> 4).fastCast("float32").fastMul(inverse);
  const correction = toBits(scaled.fastMul(2 ** -23).fastAdd(1.5 * 2 ** 23)).sub(0x4b400000);
  const short = residual.sub(correction.mul(divisor)).shl(1).cast("int32").gt(divisor.cast("int32"));
  // The signs, at the top, subtract as they would xor.
  const scale = a.sub(fractionA).sub(b.sub(fractionB)).sub(doubling.shl(23)).add(ONE - LEADING_ONE);
  return scale.add(estimate).add(correction).add(short.cast("uint32")).bitcast("float32");
}

export const exactDiv: Binary = defineFunction("div", (x, y) => {
  const ordinary = hasExponentIn(x, -62, 62).and(hasExponentIn(y, -62, 62));
  return unless(ordinary.not(), divideNormals(toBits(x), toBits(y)), () => soft(softDiv, x, y));
});
