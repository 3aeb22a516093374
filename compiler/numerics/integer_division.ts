// Integer division of either sign, from unsigned division of the magnitudes.
import { isSigned } from "../../dispatch/dtype.ts";
import type { Type } from "../ir/nodes.ts";
import { bitsOfType } from "../ir/primitives.ts";
import { constant, type Value } from "../ir/value.ts";

export type DivisionResult = "floorDivide" | "remainder" | "fmod";

/** Divides one magnitude by another, which is not zero. */
export type Divider = (dividend: Value, divisor: Value) => Value;

function wordFor(type: Type): Type {
  return bitsOfType(type) === 64 ? "uint64" : "uint32";
}

/** A zero divisor gives 0, and the least integer by -1 wraps to itself. */
export function divideIntegers(
  result: DivisionResult,
  x: Value,
  y: Value,
  divide: Divider = (a, b) => a.div(b),
): Value {
  const word = wordFor(x.type), signed = isSigned(x.type);
  const [negativeX, negativeY] = [x, y].map((value) => signed ? value.lt(0) : constant("bool", false));
  const negatedIf = (negative: Value, value: Value): Value =>
    signed ? negative.select(value.neg(), value) : value;
  const a = negatedIf(negativeX, x.cast(word)), b = negatedIf(negativeY, y.cast(word));
  const quotient = divide(a, b.max(1)), rest = a.sub(quotient.mul(b));
  const opposed = negativeX.xor(negativeY), wraps = opposed.and(rest.ne(0));
  const value = result === "fmod"
    ? negatedIf(negativeX, rest)
    : result === "remainder"
    ? negatedIf(negativeY, wraps.select(b.sub(rest), rest))
    : negatedIf(opposed, quotient.add(wraps.cast(word)));
  return b.eq(0).select(0, value).cast(x.type);
}

/** What turns a 64-bit division into a multiplication (Granlund and Montgomery, 1994). */
export interface Inverse<Wide, Narrow> {
  readonly multiplier: Wide;
  /** The divisor's length in bits, less one for a power of two. */
  readonly shift: Narrow;
}

/** On the host. */
export function invertDivisor(divisor: bigint): Inverse<bigint, number> {
  const magnitude = divisor < 0n ? -divisor : divisor || 1n;
  const shift = magnitude === 1n ? 0 : (magnitude - 1n).toString(2).length;
  return { multiplier: (((1n << BigInt(shift)) - magnitude) << 64n) / magnitude + 1n, shift };
}

export function dividerByInverse({ multiplier, shift }: Inverse<Value, Value>): Divider {
  return (dividend) => {
    const high = dividend.mulHigh(multiplier), first = shift.min(1);
    return dividend.sub(high).shr(first).add(high).shr(shift.sub(first));
  };
}
