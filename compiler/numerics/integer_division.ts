// Integer division of either sign, from unsigned division.
import { isSigned, RANGES } from "../../dispatch/dtype.ts";
import type { Type } from "../ir/nodes.ts";
import { bitsOfType } from "../ir/primitives.ts";
import { constant, type Value } from "../ir/value.ts";

export type DivisionResult = "floorDivide" | "remainder" | "fmod";

/** Divides one magnitude by another, which is not zero. */
export type Divider = (dividend: Value, divisor: Value) => Value;

function wordFor(type: Type): "uint32" | "uint64" {
  return bitsOfType(type) === 64 ? "uint64" : "uint32";
}

/** A zero divisor gives 0, and the least integer by -1 wraps to itself. */
export function divideIntegers(
  result: DivisionResult,
  x: Value,
  y: Value,
  divide: Divider = (a, b) => a.div(b),
): Value {
  const word = wordFor(x.type);
  const [dividend, divisor] = [x, y].map((value) => value.cast(word));
  const unlessByZero = (value: Value): Value => y.eq(0).select(0, value).cast(x.type);
  if (!isSigned(x.type)) {
    const quotient = divide(dividend, divisor.max(1));
    return unlessByZero(result === "floorDivide" ? quotient : dividend.sub(quotient.mul(divisor)));
  }
  const onesIf = (condition: Value): Value => condition.select(constant(word, RANGES[word][1]), 0);
  const signY = onesIf(y.lt(0)), magnitude = divisor.xor(signY).sub(signY).max(1);
  if (result === "fmod") {
    const signX = onesIf(x.lt(0)), a = dividend.xor(signX).sub(signX);
    return unlessByZero(a.sub(divide(a, magnitude).mul(magnitude)).xor(signX).sub(signX));
  }
  // For a negative x and a positive y, floor(x / y) is ~(~x / y). A negative y first negates x, which is ~(x - 1).
  const below = onesIf(x.lt(y.lt(0).cast(x.type)));
  const quotient = divide(dividend.add(signY).xor(below), magnitude).xor(below.xor(signY));
  return unlessByZero(result === "floorDivide" ? quotient : dividend.sub(quotient.mul(divisor)));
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
