import { twoTo } from "./scaling.ts";

const STEP_BITS = 5, STEPS = 1 << STEP_BITS, STEP = Math.LN2 / STEPS;
const FRACTIONAL_POWERS = Float64Array.from({ length: STEPS }, (_, i) => Math.exp(i * STEP));

/** To about 39 bits, which is ample for float32 and quicker than `Math.exp`. */
export function narrowExp(x: number): number {
  if (!(Math.abs(x) < 128)) return Math.exp(x);
  const steps = Math.floor(x * (1 / STEP) + 0.5) | 0, r = x - steps * STEP;
  const series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24))));
  return series * FRACTIONAL_POWERS[steps & STEPS - 1] * twoTo(steps >> STEP_BITS);
}
