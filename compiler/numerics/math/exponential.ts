// exp and expm1, and the reduction that every function with an exponential in it shares.
import { defineFunction, unless } from "../../ir/control.ts";
import type { Type } from "../../ir/nodes.ts";
import { constant, type Value } from "../../ir/value.ts";
import { absolute, formatOf, hasSign, isNan, negate } from "../format.ts";
import {
  byType,
  isBeyond,
  isNanOrTiny,
  limited,
  minus,
  mulAdd,
  nearestWhole,
  negateIf,
  plus,
  polynomial,
  scaled,
  scaledFar,
  shifted,
  times,
  twoTo,
  type Unary,
} from "./steps.ts";
import { orderedSum, rounded, type Wide, wideConstant, withTail } from "./wide.ts";

/** `2^exponent * (1 + excess)`. The excess lies within -0.3 and 0.42, and its low part is below 0.08. */
export interface Exponential {
  readonly exponent: Value;
  readonly excess: Required<Wide>;
}

/** Past this argument an exponential is zero or infinite, whatever the functions here multiply it by. */
function expLimit(type: Type): number {
  return byType(type, { float32: 128, float64: 800 });
}

/** For a normalized argument within `expLimit`. */
export function exponential(x: Wide): Exponential {
  const ln2 = wideConstant(x.high.type, "ln2"), count = nearestWhole(x.high, Math.LOG2E);
  const back = negate(count.float), high = mulAdd(back, ln2.high, x.high);
  const low = x.low ? mulAdd(back, ln2.low, x.low) : times(back, ln2.low), r = plus(high, low);
  return { exponent: count.integer, excess: { high, low: mulAdd(times(r, r), polynomial("exp", r), low) } };
}

/** For a normalized argument of any size. NaN counts as an infinity. */
export function boundedExponential({ high, low }: Wide): Exponential {
  const limit = expLimit(high.type);
  return exponential({ high: limited(high, limit), low: low && isBeyond(high, limit).select(0, low) });
}

/** `1 + excess`, within an ulp. */
export function significandOf({ excess }: Exponential): Value {
  return plus(rounded(excess), 1);
}

/** `start + excess`, for a start that is zero or at least a half in magnitude. */
export function excessOver(start: Value, { excess }: Exponential): Wide {
  return withTail(orderedSum(start, excess.high), excess.low);
}

/** The nearest float, or nearly: zero, a subnormal or infinity where it must be. */
export function valueOf(power: Exponential): Value {
  return scaled(rounded(excessOver(constant(power.excess.high.type, 1), power)), power.exponent);
}

export const exp: Unary = defineFunction("exp", (x) => {
  // Up to this size the result is a normal number.
  const isLarge = isBeyond(x, byType(x.type, { float32: 87, float64: 708 }));
  const power = exponential({ high: unless(isLarge, x, () => limited(x, expLimit(x.type))) });
  const significand = significandOf(power), { exponent } = power;
  return unless(
    isLarge,
    shifted(significand, exponent),
    () => isNan(x).select(x, scaledFar(significand, exponent)),
  );
});

export const expm1: Unary = defineFunction("expm1", (x) => {
  const negative = hasSign(x), power = boundedExponential({ high: negative.select(limited(x, 64), x) });
  // 2^n (1 + excess) - 1 is 2^n (1 - 2^-n + excess).
  const start = minus(constant(x.type, 1), twoTo(x.type, power.exponent.min(100).neg()));
  const magnitude = scaled(absolute(rounded(excessOver(start, power))), power.exponent);
  return isNanOrTiny(x, -formatOf(x.type).fractionBits - 2).select(x, negateIf(negative, magnitude));
});
