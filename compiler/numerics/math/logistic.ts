// sigmoid, softplus and logaddexp. Each takes the exponential of a negative number only, which cannot overflow.
import { defineFunction, unless } from "../../ir/control.ts";
import { constant } from "../../ir/value.ts";
import { absolute, areOrdered, hasSign, isFinite, isNan, negate, orderedInteger } from "../format.ts";
import { excessOfPowers } from "./cancellation.ts";
import { boundedExponential, excessOver, valueOf } from "./exponential.ts";
import { log1p } from "./logarithm.ts";
import { type Binary, decompose, isBelow, scaled, shifted, type Unary } from "./steps.ts";
import { exactSum, orderedSum, rounded, wideQuotient } from "./wide.ts";

export const sigmoid: Unary = defineFunction("sigmoid", (x) => {
  const power = boundedExponential({ high: negate(absolute(x)) }), negative = hasSign(x);
  const one = constant(x.type, 1), significand = rounded(excessOver(one, power));
  const divisor = orderedSum(one, shifted(significand, power.exponent.max(-100)));
  const ratio = rounded(wideQuotient({ high: negative.select(significand, 1) }, divisor));
  return isNan(x).select(x, scaled(ratio, negative.select(power.exponent, 0)));
});

export const softplus: Unary = defineFunction("softplus", (x) => {
  const power = valueOf(boundedExponential({ high: negate(absolute(x)) }));
  return hasSign(x).and(isNan(x).not()).select(0, x).add(log1p(power));
});

/** `larger + log1p(exp(smaller - larger))`, unless those two terms would cancel. */
export const logaddexp: Binary = defineFunction("logaddexp", (x, y) => {
  const ascending = orderedInteger(x).lt(orderedInteger(y));
  const larger = ascending.select(y, x), smaller = ascending.select(x, y);
  const power = boundedExponential(exactSum(smaller, negate(larger)));
  const gap = decompose(larger).exponent.sub(power.exponent), comparable = gap.ge(-4).and(gap.le(2));
  const cancels = orderedInteger(larger).lt(0).and(isBelow(larger, 1.25)).and(comparable);
  const excess = unless(cancels, valueOf(power), () => excessOfPowers(larger, smaller));
  const sum = cancels.select(0, larger).add(log1p(excess));
  return areOrdered(x, y).select(isFinite(larger).select(sum, larger), NaN);
});
