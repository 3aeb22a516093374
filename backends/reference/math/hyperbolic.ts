// The hyperbolic functions in float64, where `Math` is off by up to 2 ulp and more.
import { scale } from "./scaling.ts";
import { exactProduct, exactSum, minus, ONE, over, plus, root, wide } from "./wide.ts";
import { LN2, scaledExp, wideExp, wideExpm1, wideLog, wideLog1p } from "./wide_exponential.ts";

/** Below this, x² is lost beside 1. Above its inverse, 1 is lost beside x². */
const TINY = 1 / (1 << 30);

/** From here on exp(-x) is lost beside exp(x). */
const ONE_SIDED = 24;

/** Extends a function of positive numbers that starts out as x to an odd one. */
function odd(ofSize: (size: number) => number): (x: number) => number {
  return (x) => Math.abs(x) > TINY ? Math.sign(x) * ofSize(Math.abs(x)) : x;
}

/** `exp(x) / 2`, which is still finite where `exp(x)` has just overflowed. */
function halfExp(x: number): number {
  const { value, exponent } = scaledExp(wide(Math.min(x, 720)));
  return scale(value.high, exponent - 1);
}

function logOfTwice(x: number): number {
  return x === Infinity ? x : plus(wideLog(x), LN2).high;
}

export const sinh: (x: number) => number = odd((x) => {
  if (x > ONE_SIDED) return halfExp(x);
  const grown = wideExpm1(x);
  return plus(grown, over(grown, plus(grown, ONE))).high / 2;
});

export function cosh(x: number): number {
  if (Math.abs(x) > ONE_SIDED) return halfExp(Math.abs(x));
  const power = wideExp(wide(x));
  return plus(power, over(ONE, power)).high / 2;
}

export const tanh: (x: number) => number = odd((x) => {
  const grown = wideExpm1(2 * Math.min(x, ONE_SIDED));
  return over(grown, plus(grown, wide(2))).high;
});

export const asinh: (x: number) => number = odd((x) => {
  if (x > 1 / TINY) return logOfTwice(x);
  return wideLog1p(plus(wide(x), minus(root(plus(exactProduct(x, x), ONE)), ONE))).high;
});

export function acosh(x: number): number {
  if (!(x > 1)) return x === 1 ? 0 : NaN;
  if (x > 1 / TINY) return logOfTwice(x);
  return wideLog1p(plus(exactSum(x, -1), root(minus(exactProduct(x, x), ONE)))).high;
}

export const atanh: (x: number) => number = odd((x) => {
  if (x >= 1) return x === 1 ? Infinity : NaN;
  return wideLog1p(over(wide(2 * x), exactSum(1, -x))).high / 2;
});
