// IEEE 754 arithmetic on the bits of floats: float32 in a uint32 and float64 in a uint64. It serves the rare
// float32 operands that hardware gets wrong, and all of float64 on a device without it.
import { breakIf, defineFunction, loop, returnIf } from "../ir/control.ts";
import { variable } from "../ir/memory.ts";
import { constant, type Value } from "../ir/value.ts";
import { type Format, formatOfWord } from "./format.ts";
import { DIVISION_STEP_BITS, longDivisionBy, roundToBits, shiftRightSticky, unpack } from "./significand.ts";

type Unary = (a: Value) => Value;
type Binary = (a: Value, b: Value) => Value;

/** The format of two operands, and their magnitudes. */
function open(a: Value, b: Value): [Format, Value, Value] {
  const format = formatOfWord(a);
  return [format, a.and(format.sign - 1n), b.and(format.sign - 1n)];
}

/** Rounds an integer with its top bit clear. `exponent` belongs to the second highest bit of the word. */
function normalizeAndRound({ type }: Format, exponent: Value, integer: Value): Value {
  const shift = integer.leadingZeros().sub(1);
  return roundToBits(type, exponent.sub(shift.cast("int32")), integer.shl(shift));
}

/** The biased exponent in a float's magnitude bits, as a uint32. That of a subnormal or a zero is 1. */
export function exponentOf(magnitude: Value): Value {
  return magnitude.shr(formatOfWord(magnitude).fractionBits).cast("uint32").max(1);
}

/** The significand that goes with that exponent. Only a normal number's has the leading one. */
export function significandOf(magnitude: Value, exponent: Value = exponentOf(magnitude)): Value {
  const { word, fractionBits } = formatOfWord(magnitude);
  return magnitude.sub(exponent.sub(1).cast(word).shl(fractionBits));
}

export const softAdd: Binary = defineFunction("softAdd", (a, b) => {
  const [format, x, y] = open(a, b), { wordBits, fractionBits, infinity, nan } = format;
  const swapped = x.lt(y), larger = swapped.select(b, a);
  const large = swapped.select(y, x), small = swapped.select(x, y), opposed = a.xor(b).ge(format.sign);
  const cancels = opposed.and(x.eq(y));
  returnIf(large.ge(infinity), () => cancels.select(nan, larger));
  returnIf(cancels.or(small.eq(0)), () => cancels.select(0, larger));

  // Two bits stay free at the top: one for the carry, and one that rounding expects to be clear.
  const high = exponentOf(large), low = exponentOf(small), room = wordBits - 3 - fractionBits;
  const term = shiftRightSticky(significandOf(small, low).shl(room), high.sub(low));
  const sum = significandOf(large, high).shl(room).add(opposed.select(term.neg(), term));
  return normalizeAndRound(format, high.add(1).cast("int32"), sum).or(larger.and(format.sign));
});

export const softMul: Binary = defineFunction("softMul", (a, b) => {
  const [format, x, y] = open(a, b), { word, wordBits, fractionBits, infinity, nan } = format;
  const sign = a.xor(b).and(format.sign), large = x.max(y), hasZero = x.min(y).eq(0);
  const isSpecial = large.ge(infinity);
  returnIf(isSpecial.or(hasZero), () => isSpecial.select(hasZero.select(nan, large.or(sign)), sign));

  const p = unpack(format, x), q = unpack(format, y), room = wordBits - 1 - fractionBits;
  const left = p.significand.shl(room), right = q.significand.shl(room - 1);
  const product = left.mulHigh(right).or(left.mul(right).ne(0).cast(word));
  const carried = product.ge(format.sign >> 1n);
  const exponent = p.exponent.add(q.exponent).sub(format.bias).add(carried.cast("int32"));
  return roundToBits(format.type, exponent, carried.select(product, product.shl(1))).or(sign);
});

export const softDiv: Binary = defineFunction("softDiv", (a, b) => {
  const [format, x, y] = open(a, b), { word, wordBits, fractionBits, infinity, nan } = format;
  const sign = a.xor(b).and(format.sign);
  returnIf(x.max(y).ge(infinity).or(x.min(y).eq(0)), () => {
    return x.max(y).gt(infinity).or(x.eq(y)).select(nan, x.gt(y).select(sign.or(infinity), sign));
  });

  const p = unpack(format, x), q = unpack(format, y), below = p.significand.lt(q.significand);
  const step = longDivisionBy(format, q.significand), wanted = fractionBits + 2;
  let rest = below.select(p.significand.shl(1), p.significand), quotient = constant(word, 0);
  for (let done = 0; done < wanted; done += DIVISION_STEP_BITS) {
    const bits = Math.min(DIVISION_STEP_BITS, wanted - done), next = step(rest, constant("uint32", bits));
    quotient = quotient.shl(bits).add(next.digits.cast(word));
    rest = next.rest;
  }
  const exponent = p.exponent.sub(q.exponent).add(format.bias).sub(below.cast("int32"));
  return roundToBits(format.type, exponent, quotient.shl(wordBits - 2 - wanted).or(rest.ne(0).cast(word))).or(
    sign,
  );
});

/** C's `fmod`. The loop runs at most 124 times. */
export const softFmod: Binary = defineFunction("softFmod", (a, b) => {
  const [format, x, y] = open(a, b), { word, wordBits, fractionBits, infinity, nan } = format;
  returnIf(x.ge(infinity).or(y.gt(infinity)).or(y.eq(0)), () => constant(word, nan));
  returnIf(x.lt(y), () => a);

  const p = unpack(format, x), q = unpack(format, y), step = longDivisionBy(format, q.significand);
  const rest = variable(p.significand), gap = variable(p.exponent.sub(q.exponent).cast("uint32"));
  loop(() => {
    const bits = gap.get().min(DIVISION_STEP_BITS);
    rest.set(step(rest.get(), bits).rest);
    gap.set(gap.get().sub(bits));
    breakIf(gap.get().eq(0));
  });
  const sign = a.and(format.sign), left = rest.get();
  returnIf(left.eq(0), () => sign);
  return normalizeAndRound(format, q.exponent.add(wordBits - 2 - fractionBits), left).or(sign);
});

/** The hardware's estimate of a root is good for this many bits after the leading one. */
const FIRST_ROOT_BITS = 19;

export const softSqrt: Unary = defineFunction("softSqrt", (a) => {
  const format = formatOfWord(a), { word, fractionBits, bias, infinity, nan } = format;
  const signed = word === "uint64" ? "int64" : "int32";
  // Zeros, infinity, NaN and everything negative.
  returnIf(a.sub(1).ge(infinity - 1n), () => a.gt(format.sign).select(nan, a));

  const { exponent, significand } = unpack(format, a), doubled = exponent.add(bias);
  // The radicand, from 1 to below 4, with `fractionBits` bits after the point.
  const radicand = significand.shl(doubled.and(1).cast("uint32"));
  const leading = radicand.shr(fractionBits - 23).cast("uint32").fastCast("float32").fastMul(2 ** -23);
  const estimate = leading.fastSqrt(), halfInverse = constant("float32", 0.5).fastDiv(estimate);
  // What the square of a root with `bits` bits after the point falls short by. The terms overflow; it does not.
  const shortfall = (root: Value, bits: number): Value => {
    const shift = 2 * bits - fractionBits;
    return (shift < 0 ? radicand.shr(-shift) : radicand.shl(shift)).sub(root.mul(root)).cast(signed);
  };

  let root = estimate.fastMul(2 ** FIRST_ROOT_BITS).fastCast("uint32").cast(word);
  for (let bits = FIRST_ROOT_BITS; bits < fractionBits;) {
    // A Newton step, which leaves the longer root off by less than one.
    const gained = Math.min(fractionBits - bits, bits - 3, DIVISION_STEP_BITS),
      dropped = Math.max(bits - 26, 0);
    const residual = shortfall(root, bits).shr(dropped).cast("int32").fastCast("float32");
    const change = residual.fastMul(halfInverse).fastMul(2 ** (gained + dropped - bits)).fastAdd(0.5)
      .fastFloor();
    root = root.shl(gained).add(change.fastCast("int32").cast(word));
    bits += gained;
  }
  const rest = shortfall(root, fractionBits), bound = root.cast(signed);
  const nearest = root.add(rest.gt(bound).cast(word)).sub(rest.le(bound.neg()).cast(word));
  return doubled.shr(1).sub(1).cast(word).shl(fractionBits).add(nearest);
});
