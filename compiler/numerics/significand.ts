// Takes floats apart into integers, and rounds integers back into floats.
import type { FloatDType } from "../../dispatch/dtype.ts";
import { defineFamily, unless } from "../ir/control.ts";
import { bitsOfType } from "../ir/primitives.ts";
import { constant, toValue, type Value } from "../ir/value.ts";
import { type Format, formatOf } from "./format.ts";

/** The value is `significand * 2^(exponent - bias - fractionBits)`. */
export interface Unpacked {
  /** A biased int32, below 1 for a subnormal. */
  readonly exponent: Value;
  /** With its leading one at `fractionBits`. */
  readonly significand: Value;
}

/** Takes apart the magnitude bits of a finite float that is not zero. */
export function unpack({ wordBits, fractionBits, leadingOne }: Format, magnitude: Value): Unpacked {
  const above = wordBits - 1 - fractionBits;
  const shift = magnitude.leadingZeros().max(above).sub(above);
  return {
    exponent: magnitude.shr(fractionBits).cast("uint32").max(1).sub(shift).cast("int32"),
    significand: magnitude.shl(shift).and(leadingOne - 1n).or(leadingOne),
  };
}

/** Shifts right by any count, and sets the lowest bit if a one was shifted out. */
export function shiftRightSticky(x: Value, count: Value | number): Value {
  const bounded = toValue("uint32", count).min(bitsOfType(x.type) - 1), shifted = x.shr(bounded);
  return shifted.or(shifted.shl(bounded).ne(x).cast(x.type));
}

/**
 * The magnitude bits nearest to a significand whose leading one is the second highest bit of the format's
 * word, and whose lowest bit is sticky. `exponent` is the biased exponent of that leading one.
 */
export const roundToBits: (type: FloatDType, exponent: Value, significand: Value) => Value = defineFamily(
  "round",
  (type: FloatDType, exponent: Value, significand: Value) => {
    const { word, wordBits, fractionBits, bias, infinity } = formatOf(type),
      spare = wordBits - 2 - fractionBits;
    const aligned = (): Value => shiftRightSticky(significand, exponent.max(1).sub(exponent).cast("uint32"));
    // On one word the shift costs less than a branch takes to compile.
    const bits = word === "uint32" ? aligned() : unless(exponent.lt(1), significand, aligned);
    const rounded = bits.add(2 ** (spare - 1) - 1).add(bits.shr(spare).and(1)).shr(spare);
    // The leading one, and a carry from rounding, add themselves to the exponent field.
    const field = exponent.max(1).sub(1).cast("uint32").cast(word);
    return exponent.gt(2 * bias).select(infinity, field.shl(fractionBits).add(rounded));
  },
);

/** The magnitude bits nearest to `integer * 2^scale`, for a uint32 or uint64 that is not zero. */
export function scaledToBits(format: Format, integer: Value, scale: Value): Value {
  const zeros = integer.leadingZeros(), width = bitsOfType(integer.type), top = integer.shl(zeros);
  const surplus = width - format.wordBits + 1;
  const significand = surplus > 0
    ? shiftRightSticky(top, surplus).cast(format.word)
    : top.cast(format.word).shl(-surplus);
  return roundToBits(format.type, scale.add(format.bias + width - 1).sub(zeros.cast("int32")), significand);
}

/** 2^exponent as a float32, for an integer within the normal range. */
function powerOfTwo(exponent: Value): Value {
  return exponent.cast("uint32").add(127).shl(23).bitcast("float32");
}

/** The most quotient bits that one step of a long division may ask for. */
export const DIVISION_STEP_BITS = 17;

/** Makes an estimate fall short by more than the hardware's errors can add, and by less than one quotient unit. */
export const UNDERESTIMATE: number = 1 - 2 ** -20;

export interface DivisionStep {
  /** A uint32. */
  readonly digits: Value;
  readonly rest: Value;
}

/** Completes one step of a long division, given quotient digits that are right or one short. */
export function correctStep(dividend: Value, divisor: Value, estimate: Value): DivisionStep {
  // The products overflow, but their difference is below twice the divisor.
  const rest = dividend.sub(estimate.cast(divisor.type).mul(divisor)), short = rest.ge(divisor);
  return { digits: estimate.add(short.cast("uint32")), rest: rest.min(rest.sub(divisor)) };
}

/** Long division by a significand. A step divides `rest * 2^bits`, where `rest` is below twice the divisor. */
export function longDivisionBy(format: Format, divisor: Value): (rest: Value, bits: Value) => DivisionStep {
  const leading = (x: Value): Value => x.shr(format.fractionBits - 23).cast("uint32").fastCast("float32");
  const inverse = constant("float32", UNDERESTIMATE).fastDiv(leading(divisor));
  return (rest, bits) => {
    const estimate = leading(rest).fastMul(inverse).fastMul(powerOfTwo(bits)).fastCast("uint32");
    return correctStep(rest.shl(bits), divisor, estimate);
  };
}
