// Bluestein's method: as j × k is (j² + k² - (k - j)²) / 2, a transform of any length is a convolution with a chirp,
// between two multiplications by its conjugate.
import { rootTable } from "./roots.ts";

function conjugate(values: Float64Array): Float64Array {
  for (let at = 1; at < values.length; at += 2) values[at] = -values[at];
  return values;
}

/** exp(∓πi × j² / n) for each j below `n`. */
export function chirp(n: number, inverse: boolean): Float64Array {
  // The square itself may be past 2^53.
  let square = 0;
  const values = rootTable(2 * n, [1, n], (_, j) => square = j === 0 ? 0 : (square + 2 * j - 1) % (2 * n));
  return inverse ? conjugate(values) : values;
}

/** Transforms a power of two of points in float64, so that a float32 table is off by its rounding alone. */
function transformOnHost(values: Float64Array): Float64Array {
  const half = values.length / 2, roots = rootTable(half, [1, half / 2], (_, k) => k);
  let from = values, to: Float64Array = new Float64Array(values.length);
  for (let run = half; run >= 2; run /= 2, [from, to] = [to, from]) {
    for (let start = 0; start < half; start += run) {
      const cos = roots[start], sin = roots[start + 1];
      for (let at = start, even = 2 * start; at < start + run; at += 2, even += 2) {
        const a = from[even + run], b = from[even + run + 1], re = a * cos - b * sin, im = a * sin + b * cos;
        to[at] = from[even] + re;
        to[at + 1] = from[even + 1] + im;
        to[at + half] = from[even] - re;
        to[at + half + 1] = from[even + 1] - im;
      }
    }
  }
  return from;
}

/** The spectrum of the chirp to convolve with, wrapped around `length` points, and divided by that. */
export function chirpSpectrum(n: number, length: number, inverse: boolean): Float64Array {
  const values = chirp(n, !inverse), wrapped = new Float64Array(2 * length);
  for (let at = 0; at < 2 * n; at++) {
    const part = at % 2;
    wrapped[at] = wrapped[(2 * length - at + part) % (2 * length) + part] = values[at] / length;
  }
  return transformOnHost(wrapped);
}
