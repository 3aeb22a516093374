// The hyperbolic functions, by a polynomial below 1 and an exponential above, and their inverses.
import { defineFunction } from "../../ir/control.ts";
import { constant, type Value } from "../../ir/value.ts";
import { absolute, hasSign, isFinite, isNan, negate } from "../format.ts";
import { boundedExponential, exponential, significandOf } from "./exponential.ts";
import { logOfWide } from "./logarithm.ts";
import {
  isBelow,
  isBeyond,
  limited,
  minus,
  mulAdd,
  oddResult,
  plus,
  polynomial,
  roughQuotient,
  scaled,
  shifted,
  times,
  twoTo,
  type Unary,
} from "./steps.ts";
import { exactSum, orderedSum, type Wide, wideQuotient, wideRoot, withTail } from "./wide.ts";

function oddSeries(name: "sinh" | "tanh", a: Value): Value {
  const z = times(a, a);
  return mulAdd(times(a, z), polynomial(name, z), a);
}

/** `(e^a + sign * e^-a) / 2`. It is halved last, so it overflows only when the result does. */
function halfSum(a: Value, sign: 1 | -1): Value {
  const power = boundedExponential({ high: a }), { exponent, excess } = power;
  const inverse = roughQuotient(twoTo(a.type, exponent.min(40).mul(-2)), significandOf(power));
  const tail = plus(excess.low, sign < 0 ? negate(inverse) : inverse);
  return scaled(plus(plus(excess.high, tail), 1), exponent.sub(1));
}

export const sinh: Unary = defineFunction("sinh", (x) => {
  const a = absolute(x);
  return oddResult(x, isBelow(x, 1).select(oddSeries("sinh", a), halfSum(a, -1)));
});

export const cosh: Unary = defineFunction("cosh", (x) => {
  const z = times(x, x), near = mulAdd(z, polynomial("cosh", z), 1);
  return isNan(x).select(x, isBelow(x, 1).select(near, halfSum(absolute(x), 1)));
});

export const tanh: Unary = defineFunction("tanh", (x) => {
  const a = limited(absolute(x), 20), power = exponential({ high: plus(a, a) });
  const divisor = plus(shifted(significandOf(power), power.exponent), 1);
  const far = plus(roughQuotient(constant(x.type, -2), divisor), 1);
  return oddResult(x, isBelow(x, 1).select(oddSeries("tanh", a), far));
});

/** `log(a + sqrt(radicand))`, where the radicand is a^2 ± 1. For a large `a` that is log(2a). */
function logWithRoot(a: Value, radicand: Wide): Value {
  const root = wideRoot(radicand), sum = exactSum(a, root.high), large = isBeyond(a, 2 ** 28);
  const argument = { high: large.select(a, sum.high), low: large.select(0, plus(sum.low, root.low)) };
  return isFinite(a).select(logOfWide(argument, large.cast("int32")), a);
}

export const asinh: Unary = defineFunction("asinh", (x) => {
  return oddResult(x, logWithRoot(absolute(x), exactSum(constant(x.type, 1), times(x, x))));
});

export const acosh: Unary = defineFunction("acosh", (x) => {
  const d = minus(x, 1);
  return hasSign(x).or(isBelow(x, 1)).select(NaN, logWithRoot(x, exactSum(plus(d, d), times(d, d))));
});

export const atanh: Unary = defineFunction("atanh", (x) => {
  const a = absolute(x), one = constant(x.type, 1);
  // (1 + a) / (1 - a) is 1 + ratio.
  const ratio = wideQuotient({ high: plus(a, a) }, orderedSum(one, negate(a)));
  const inside = times(logOfWide(withTail(exactSum(one, ratio.high), ratio.low)), 0.5);
  const outside = isBeyond(x, 1).select(constant(x.type, NaN), Infinity);
  return oddResult(x, isBelow(x, 1).select(inside, outside));
});
