// Fourier transforms in float64, rounded at the end. Complex numbers lie in arrays with their parts in turn.
import type { FftAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { elementsOf, placesOf, type ReferenceKernel } from "./elements.ts";

/** It may overwrite its argument. */
type Transform = (x: Float64Array) => Float64Array;

/** Sums over a larger prime factor would take too long, and lose digits. */
const MAX_PRIME = 61;

/** exp(-2πi × k / n) for each k below `n`. Only the first eighth of the circle is computed, and the rest mirrored. */
function circle(n: number): Float64Array {
  const roots = new Float64Array(2 * n);
  for (let k = 0; k < n; k++) {
    const upper = Math.min(k, n - k), right = Math.min(2 * upper, n - 2 * upper), isSteep = 4 * right > n;
    const angle = Math.PI * ((isSteep ? n - 2 * right : 2 * right) / (2 * n));
    const x = isSteep ? Math.sin(angle) : Math.cos(angle), y = isSteep ? Math.cos(angle) : Math.sin(angle);
    roots[2 * k] = 4 * upper > n ? -x : x;
    roots[2 * k + 1] = k === upper ? -y : y;
  }
  return roots;
}

/** Joins the transforms of interleaved parts, by one prime factor after another. */
function byFactors(n: number, primes: readonly number[]): Transform {
  const roots = circle(n), spare = new Float64Array(2 * n);
  return (x) => {
    let from = x, to: Float64Array = spare, parts = n;
    for (const prime of primes) {
      // Point k of each part lies at k × parts + part.
      const known = n / parts;
      parts /= prime;
      for (let k = 0; k < known * prime; k++) {
        for (let part = 0; part < parts; part++) {
          let at = 2 * (k % known * parts * prime + part), re = from[at], im = from[at + 1];
          for (let term = 1, power = 0; term < prime; term++) {
            at += 2 * parts;
            power += k * parts;
            if (power >= n) power -= n;
            re += from[at] * roots[2 * power] - from[at + 1] * roots[2 * power + 1];
            im += from[at] * roots[2 * power + 1] + from[at + 1] * roots[2 * power];
          }
          to[2 * (k * parts + part)] = re;
          to[2 * (k * parts + part) + 1] = im;
        }
      }
      [from, to] = [to, from];
    }
    if (from !== x) x.set(from);
    return x;
  };
}

/** Multiplies the first points of `x` by `factors`, in place. */
function multiply(x: Float64Array, factors: Float64Array): Float64Array {
  for (let at = 0; at < factors.length; at += 2) {
    const re = x[at], im = x[at + 1];
    x[at] = re * factors[at] - im * factors[at + 1];
    x[at + 1] = re * factors[at + 1] + im * factors[at];
  }
  return x;
}

/** Point k of the result is point -k of `x`, which makes a transform its inverse but for the scale. */
function reversed(x: Float64Array, count: number): Float64Array {
  return new Float64Array(2 * count).map((_, at) => x[(x.length - at + 2 * (at % 2)) % x.length]);
}

/** Bluestein's convolution with a chirp. */
function byChirp(n: number): Transform {
  const size = 2 ** Math.ceil(Math.log2(2 * n)), padded = transformOf(size), roots = circle(2 * n);
  const chirp = new Float64Array(2 * n), filter = new Float64Array(2 * size);
  for (let k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
    const re = chirp[2 * k] = roots[2 * square], im = chirp[2 * k + 1] = roots[2 * square + 1];
    for (const at of [k, (size - k) % size]) filter.set([re / size, -im / size], 2 * at);
  }
  const spectrum = padded(filter);
  return (x) => {
    const work = new Float64Array(2 * size);
    work.set(multiply(x, chirp));
    return multiply(reversed(padded(multiply(padded(work), spectrum)), n), chirp);
  };
}

function transformOf(n: number): Transform {
  const primes: number[] = [];
  let rest = n;
  for (let prime = 2; prime <= MAX_PRIME; prime++) {
    for (; rest % prime === 0; rest /= prime) primes.push(prime);
  }
  return rest === 1 ? byFactors(n, primes) : byChirp(n);
}

/** Where each transform's points start in a view, and how far apart they and their parts are. */
function linesOf(view: View<ArrayBuffer>, axis: number, isReal: boolean) {
  const { shape, strides, offset } = view, batch = (isReal ? shape : shape.slice(0, -1)).with(axis, 1);
  const starts = placesOf(batch, strides), step = strides[axis], gap = strides.at(-1)!;
  return {
    values: elementsOf(view) as Float64Array,
    lines: starts.length,
    /** Visits the parts of one line: their places in a complex array, and in the view. */
    each(line: number, visit: (index: number, at: number) => void): void {
      for (let k = 0, at = offset + starts[line]; k < shape[axis]; k++, at += step) {
        visit(2 * k, at);
        if (!isReal) visit(2 * k + 1, at + gap);
      }
    },
  };
}

/** Fills in the second half of a spectrum. */
function mirror(x: Float64Array): void {
  for (let at = 0; 2 * at <= x.length; at += 2) {
    const other = (x.length - at) % x.length;
    x[other] = x[at];
    x[other + 1] = other === at ? 0 : -x[at + 1];
  }
}

export const fft: ReferenceKernel<FftAttributes> = ({ inputs, outputs, attributes }) => {
  const { axis, length, inverse, scale, real, hermitian } = attributes, transform = transformOf(length);
  const input = linesOf(inputs[0] as View<ArrayBuffer>, axis, real === "input");
  const output = linesOf(outputs[0], axis, real === "output"), x = new Float64Array(2 * length);
  for (let line = 0; line < input.lines; line++) {
    x.fill(0);
    input.each(line, (index, at) => x[index] = input.values[at]);
    if (hermitian) mirror(x);
    const y = inverse ? reversed(transform(x), length) : transform(x);
    // The points that are their own mirror images.
    if (real === "input") y[1] = y[length % 2 === 0 ? length + 1 : 1] = 0;
    output.each(line, (index, at) => output.values[at] = scale * y[index]);
  }
};
