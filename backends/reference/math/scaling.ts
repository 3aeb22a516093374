// Powers of two, made without `Math.pow`, whose accuracy each engine chooses for itself.

const LEAST = -1074, GREATEST = 1023;
const POWERS = new Float64Array(GREATEST - LEAST + 1);
for (let i = 0, power = Number.MIN_VALUE; i < POWERS.length; i++, power *= 2) POWERS[i] = power;

/** For a whole exponent from -1074 to 1023. */
export function twoTo(exponent: number): number {
  return POWERS[exponent - LEAST];
}

/** `x * 2^exponent`, for an exponent up to twice as far from 0 as a normal number's. */
export function scale(x: number, exponent: number): number {
  const half = exponent >> 1;
  return x * twoTo(half) * twoTo(exponent - half);
}

const scratch = new DataView(new ArrayBuffer(8));

/** `floor(log2(x))`, for a positive finite `x`. */
export function exponentOf(x: number): number {
  scratch.setFloat64(0, x);
  const field = scratch.getUint16(0) >> 4;
  return field > 0 ? field - 1023 : exponentOf(x * twoTo(64)) - 64;
}
