// The exponential and the logarithm of wide numbers.
import { exponentOf, scale } from "./scaling.ts";
import { exactProduct, exactSum, minus, ONE, over, plus, times, type Wide, wide } from "./wide.ts";

export const LN2: Wide = wide(Math.LN2, 2.3190468138462996e-17);

/** `value * 2^exponent`, kept apart so that it can lie outside the range of a float64. */
export interface Scaled {
  readonly value: Wide;
  readonly exponent: number;
}

export function unscaled({ value, exponent }: Scaled): Wide {
  return wide(scale(value.high, exponent), scale(value.low, exponent));
}

/** `exp(x) - 1` by Taylor's series, to the full width for |x| up to log(2). */
function seriesExpm1(x: Wide): Wide {
  let sum = ONE;
  for (let n = 27; n > 1; n--) sum = plus(ONE, over(times(x, sum), wide(n)));
  return times(x, sum);
}

/** The same for |x| below 2^-9, to 70 bits. */
function shortExpm1(x: Wide): Wide {
  const r = x.high, square = exactProduct(r, r);
  const rest = r * square.high * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r / 5040))));
  return plus(x, wide(square.high / 2, square.low / 2 + r * x.low + rest));
}

const STEP_BITS = 8, STEPS = 1 << STEP_BITS;
const STEP = over(LN2, wide(STEPS));

/** 2^(i / STEPS), each made on first use. */
const fractionalPowers = new Array<Wide | undefined>(STEPS);

/** To 80 bits. |x| must be below 1400. */
export function scaledExp(x: Wide): Scaled {
  const steps = Math.round(x.high / STEP.high), i = steps & STEPS - 1;
  const power = fractionalPowers[i] ??= plus(ONE, seriesExpm1(times(STEP, wide(i))));
  const rest = shortExpm1(minus(x, times(STEP, wide(steps))));
  return { value: plus(power, times(power, rest)), exponent: steps >> STEP_BITS };
}

export function wideExp(x: Wide): Wide {
  return unscaled(scaledExp(x));
}

export function wideExpm1(x: number): Wide {
  return Math.abs(x) < 1 / 512 ? shortExpm1(wide(x)) : minus(wideExp(wide(x)), ONE);
}

/** One Newton step from the engine's value, for `x` from -0.5 up. */
export function wideLog1p(x: Wide): Wide {
  const estimate = Math.log1p(x.high);
  return exactSum(estimate, minus(x, wideExpm1(estimate)).high / (1 + x.high));
}

/** Of a positive finite number. */
export function wideLog(x: number): Wide {
  // The significand is centred on 1, so that the two terms cannot cancel.
  const below = exponentOf(x), exponent = scale(x, -below) > Math.SQRT2 ? below + 1 : below;
  return plus(times(LN2, wide(exponent)), wideLog1p(wide(scale(x, -exponent) - 1)));
}
