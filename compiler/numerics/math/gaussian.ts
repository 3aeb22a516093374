// erf and gelu: a polynomial near zero, and the tail of the normal distribution Φ elsewhere.
import { defineFunction } from "../../ir/control.ts";
import { constant, type Value } from "../../ir/value.ts";
import { absolute, hasSign, negate } from "../format.ts";
import { excessOver, exponential, significandOf } from "./exponential.ts";
import {
  byType,
  isBelow,
  limited,
  minus,
  mulAdd,
  negateIf,
  plus,
  polynomial,
  roughQuotient,
  scaled,
  shifted,
  times,
  type Unary,
  withTangent,
} from "./steps.ts";
import {
  exactSum,
  normalized,
  orderedSum,
  rounded,
  wideConstant,
  wideProduct,
  wideQuotient,
  withTail,
} from "./wide.ts";

/** H(a) - H(1), where H(a) = a Φ(-a) exp(a^2 / 2), from t = (a - 1) / (a + 3). It holds from a = 1/2 on. */
function tailChange(t: Value): Value {
  return times(t, polynomial("normalTail", minus(t, 3 / 8)));
}

export const erf: Unary = defineFunction("erf", (x) => {
  const a = limited(absolute(x), 6.5), z = times(a, a), near = mulAdd(a, polynomial("erf", z), a);
  // 1 - erf(a) is 2 Φ(-b). It is below 0.16, so its own last bits do not show.
  const b = times(a, Math.SQRT2), atOne = wideConstant(x.type, "normalTailAtOne").high;
  const ratio = roughQuotient(plus(tailChange(roughQuotient(minus(b, 1), plus(b, 3))), atOne), b);
  const power = exponential({ high: negate(z) });
  const far = mulAdd(negate(ratio), shifted(significandOf(power), power.exponent.add(1)), 1);
  return withTangent(x, 1.1283791670955126, negateIf(hasSign(x), isBelow(x, 1).select(near, far)));
});

/** a Φ(-a), for an `a` from 1/2 up to where that vanishes. */
function weightedTail(a: Value): Value {
  const { type } = a, atOne = wideConstant(type, "normalTailAtOne");
  const t = rounded(wideQuotient({ high: minus(a, 1) }, exactSum(a, constant(type, 3))));
  const ratio = withTail(orderedSum(atOne.high, tailChange(t)), atOne.low);
  const power = exponential(normalized(wideProduct({ high: a }, { high: times(a, -0.5) })));
  const significand = normalized(excessOver(constant(type, 1), power));
  return scaled(rounded(wideProduct(ratio, significand)), power.exponent);
}

export const gelu: Unary = defineFunction("gelu", (x) => {
  const limit = byType(x.type, { float32: 16, float64: 40 }),
    tail = weightedTail(limited(absolute(x), limit));
  const far = hasSign(x).select(negate(tail), isBelow(x, limit).select(minus(x, tail), x));
  const z = times(x, x), near = mulAdd(z, polynomial("gelu", z), times(x, 0.5));
  return withTangent(x, 0.5, isBelow(x, 0.5).select(near, far));
});
