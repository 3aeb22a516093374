// Exact conversions to and from floats, on their bits. WGSL leaves the rounding and the special cases open.
import { type FloatDType, type IntegerDType, isSigned, RANGES } from "../../dispatch/dtype.ts";
import { defineFamily, returnIf } from "../ir/control.ts";
import { bitsOfType } from "../ir/primitives.ts";
import { constant, type Value } from "../ir/value.ts";
import { formatOf, formatOfWord } from "./format.ts";
import { scaledToBits, unpack } from "./significand.ts";

const convertFloat = defineFamily("convert", (route: `${FloatDType}_to_${FloatDType}`, bits: Value) => {
  const [from, to] = (route.split("_to_") as FloatDType[]).map(formatOf);
  const magnitude = bits.and(from.sign - 1n), sign = bits.ge(from.sign).select(constant(to.word, to.sign), 0);
  returnIf(
    magnitude.ge(from.infinity),
    () => magnitude.eq(from.infinity).select(sign.or(to.infinity), to.nan),
  );
  returnIf(magnitude.eq(0), () => sign);
  const { exponent, significand } = unpack(from, magnitude);
  return scaledToBits(to, significand, exponent.sub(from.bias + from.fractionBits)).or(sign);
});

/** From the bits of one float format to those of another. */
export function floatToFloatBits(from: FloatDType, to: FloatDType, bits: Value): Value {
  return convertFloat(`${from}_to_${to}`, bits);
}

/** From an integer of any type to the bits of the nearest float. */
export const integerToFloatBits: (to: FloatDType, integer: Value) => Value = defineFamily(
  "convert_to",
  (to: FloatDType, integer: Value) => {
    const format = formatOf(to), bits = integer.cast(bitsOfType(integer.type) === 64 ? "uint64" : "uint32");
    const negative = isSigned(integer.type) ? integer.lt(0) : constant("bool", false);
    const magnitude = scaledToBits(format, negative.select(bits.neg(), bits), constant("int32", 0));
    return bits.eq(0).select(0, negative.select(magnitude.or(format.sign), magnitude));
  },
);

/** From the bits of a float32 or float64 to an integer: toward zero, saturating, and 0 for NaN. */
export const floatBitsToInteger: (to: IntegerDType, bits: Value) => Value = defineFamily(
  "truncate_to",
  (to: IntegerDType, bits: Value) => {
    const { sign, infinity, one, fractionBits, bias, wordBits } = formatOfWord(bits);
    const width = Math.max(wordBits, bitsOfType(to)), wide = width === 64 ? "uint64" : "uint32";
    const magnitude = bits.and(sign - 1n), negative = bits.ge(sign);
    const exponent = magnitude.shr(fractionBits).cast("uint32").sub(bias);
    const significand = magnitude.cast(wide).shl(width - 1 - fractionBits).or(1n << BigInt(width - 1));
    const whole = significand.shr(constant("uint32", width - 1).sub(exponent));
    const [min, max] = RANGES[to], limit = negative.select(constant(wide, -min), max);
    const bounded = exponent.lt(width).select(whole.min(limit), limit);
    const counts = magnitude.ge(one).and(magnitude.le(infinity));
    return counts.select(negative.select(bounded.neg(), bounded), 0).cast(to);
  },
);

/** From a float32's bits to the nearest bfloat16's, which are their upper half. */
export function float32ToBfloat16Bits(bits: Value): Value {
  const rounded = bits.add(0x7fff).add(bits.shr(16).and(1)).shr(16);
  return bits.and(0x7fffffff).gt(0x7f800000).select(0x7fc0, rounded);
}
