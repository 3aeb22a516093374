// Numbers held as the sum of two floats. There is no fused multiply-add to rely on, so products are made exact
// by cutting their factors to half length: a result has about one and a half times a float's precision.
import type { Type } from "../../ir/nodes.ts";
import { constant, type Value } from "../../ir/value.ts";
import { formatOf, fromBits, isZero, magnitudeBits, negate, toBits } from "../format.ts";
import { SPLITS } from "./coefficients.ts";
import { byType, minus, mulAdd, plus, roughQuotient, times } from "./steps.ts";

/** `high + low`. The smaller `low` is beside `high`, the more precise the operations are. */
export interface Wide {
  readonly high: Value;
  readonly low?: Value;
}

export function wideConstant(type: Type, name: keyof typeof SPLITS): Required<Wide> {
  const [high, low] = byType<readonly number[]>(type, SPLITS[name]);
  return { high: constant(type, high), low: constant(type, low) };
}

export function rounded({ high, low }: Wide): Value {
  return low ? plus(high, low) : high;
}

/** Adds a small term. */
export function withTail({ high, low }: Wide, tail: Value | undefined): Wide {
  return { high, low: low && tail ? plus(low, tail) : low ?? tail };
}

/** The exact sum, where `a` is zero or has at least the exponent of `b`. */
export function orderedSum(a: Value, b: Value): Required<Wide> {
  const high = plus(a, b);
  return { high, low: minus(b, minus(high, a)) };
}

/** The exact sum. */
export function exactSum(a: Value, b: Value): Required<Wide> {
  const swapped = magnitudeBits(a).lt(magnitudeBits(b));
  return orderedSum(swapped.select(b, a), swapped.select(a, b));
}

/** The same number, with `low` below an ulp of `high`. */
export function normalized(x: Wide): Wide {
  return x.low ? orderedSum(x.high, x.low) : x;
}

/** x rounded to half its bits, so that the product of two such heads is exact. */
function head(x: Value): Value {
  const dropped = 1n << BigInt((formatOf(x.type).fractionBits >> 1) + 1);
  return fromBits(x.type, toBits(x).add(dropped >> 1n).and(-dropped));
}

/** The same number, with a head as its high part. */
function cut(x: Wide): Required<Wide> {
  const high = head(x.high);
  return { high, low: rounded({ high: minus(x.high, high), low: x.low }) };
}

export function wideProduct(a: Wide, b: Wide): Required<Wide> {
  const p = cut(a), q = a === b ? p : cut(b);
  return { high: times(p.high, q.high), low: mulAdd(p.high, q.low, times(p.low, rounded(b))) };
}

export function wideQuotient(a: Wide, b: Wide): Required<Wide> {
  const inverse = roughQuotient(constant(b.high.type, 1), rounded(b)), divisor = cut(b);
  const high = head(times(rounded(a), inverse)), opposite = negate(high);
  const rest = rounded({ high: mulAdd(opposite, divisor.high, a.high), low: a.low });
  return { high, low: times(mulAdd(opposite, divisor.low, rest), inverse) };
}

/** The square root of zero or a normal number. */
export function wideRoot(x: Wide): Required<Wide> {
  const radicand = rounded(x), estimate = radicand.fastSqrt().pin(), high = head(estimate);
  const rest = rounded({ high: mulAdd(negate(high), high, x.high), low: x.low });
  return { high, low: isZero(radicand).select(0, roughQuotient(rest, plus(high, estimate))) };
}
