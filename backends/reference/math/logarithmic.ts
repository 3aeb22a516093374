// exp, log and the functions built from them, in float64.
import { scale, twoTo } from "./scaling.ts";
import { exactSum, ONE, over, plus, wide } from "./wide.ts";
import { LN2, wideExp, wideLog, wideLog1p } from "./wide_exponential.ts";

/** Below this, exp rounds to zero. */
const UNDERFLOW = -750;

const LN10 = wideLog(10);

const STEP_BITS = 5, STEPS = 1 << STEP_BITS, STEP = Math.LN2 / STEPS;
const FRACTIONAL_POWERS = Float64Array.from({ length: STEPS }, (_, i) => Math.exp(i * STEP));

/** To about 39 bits, which is ample for float32 and quicker than `Math.exp`. */
export function narrowExp(x: number): number {
  if (!(Math.abs(x) < 128)) return Math.exp(x);
  const steps = Math.floor(x * (1 / STEP) + 0.5) | 0, r = x - steps * STEP;
  const series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24))));
  return series * FRACTIONAL_POWERS[steps & STEPS - 1] * twoTo(steps >> STEP_BITS);
}

export function log10(x: number): number {
  return x > 0 && x < Infinity ? over(wideLog(x), LN10).high : Math.log(x);
}

/** Off by a few float64 ulp. Only a power that is at most 1 is taken, so neither tail overflows. */
export function plainSigmoid(x: number): number {
  const power = Math.exp(-Math.abs(x));
  return (x < 0 ? power : 1) / (1 + power);
}

export function sigmoid(x: number): number {
  // Out here 1 + exp(-|x|) is 1.
  if (!(Math.abs(x) < 45)) return plainSigmoid(x);
  return over(ONE, plus(ONE, wideExp(wide(-x)))).high;
}

/** Off by a few float64 ulp of the larger of its two terms. Equal infinities have no difference to take. */
export function plainLogaddexp(a: number, b: number): number {
  return a === b ? a + Math.LN2 : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
}

const PLACES = 256n;

/** e^x for `x <= 0` is `2^-exponent` times this integer over 2^PLACES: a series, squared twenty times. */
function longExp(x: number): { digits: bigint; exponent: bigint } {
  const halved = BigInt(Math.round(scale(x, Number(PLACES) - 20)));
  let digits = 0n, exponent = 0n;
  for (let term = 1n << PLACES, k = 1n; term !== 0n; term = term * halved / (k++ << PLACES)) digits += term;
  for (let i = 0; i < 20; i++) {
    const square = digits * digits, small = square >> 2n * PLACES - 1n === 0n ? 1n : 0n;
    digits = square >> PLACES - small;
    exponent = 2n * exponent + small;
  }
  return { digits, exponent };
}

/** `exp(larger) + exp(smaller) - 1`, where so much cancels that only long integers keep the rest. */
function excessOverOne(larger: number, smaller: number): number {
  const { digits, exponent } = longExp(smaller), unit = PLACES + exponent;
  // `larger` is about as small as exp(smaller), so the series of expm1 counts in the same unit.
  const x = BigInt(Math.round(scale(larger, Number(unit))));
  let sum = digits;
  for (let term = x, k = 2n; term !== 0n; term = term * x / (k++ << unit)) sum += term;
  return scale(Number(sum), -Number(unit));
}

/** For results that are rounded to float32 or less. */
export function narrowLogaddexp(a: number, b: number): number {
  const result = plainLogaddexp(a, b);
  return Math.abs(result) * 2 ** 20 < -Math.max(a, b) ? logaddexp(a, b) : result;
}

export function logaddexp(a: number, b: number): number {
  const larger = Math.max(a, b), smaller = Math.min(a, b);
  if (!(smaller - larger > UNDERFLOW)) return plainLogaddexp(a, b);
  if (a === b) return plus(wide(a), LN2).high;
  const result = plus(wide(larger), wideLog1p(wideExp(exactSum(smaller, -larger)))).high;
  return Math.abs(result) * 1024 >= -larger ? result : Math.log1p(excessOverOne(larger, smaller));
}
