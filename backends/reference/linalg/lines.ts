// The loops over a row or a column. Only these tell real from complex, and only to save time.
import { type Complex, magnitude, over, unitScale } from "./numbers.ts";

/** Elements by their parts. While `isReal` is set, `im` is all zeros and coefficients count as real. */
export interface Elements {
  readonly re: Float64Array;
  readonly im: Float64Array;
  readonly isReal: boolean;
}

export interface Line {
  readonly of: Elements;
  readonly start: number;
  readonly step: number;
  readonly length: number;
}

export function entry({ of, start, step }: Line, index: number): Complex {
  return { re: of.re[start + index * step], im: of.im[start + index * step] };
}

export function setEntry({ of, start, step }: Line, index: number, value: Complex): void {
  of.re[start + index * step] = value.re;
  if (!of.isReal) of.im[start + index * step] = value.im;
}

/** Sets each entry of `target` to `change` of the source's. */
export function assign(target: Line, source: Line, change = (value: Complex): Complex => value): void {
  for (let i = 0; i < target.length; i++) setEntry(target, i, change(entry(source, i)));
}

export function divide(x: Line, divisor: Complex): void {
  assign(x, x, (value) => over(value, divisor));
}

export function swap(x: Line, y: Line): void {
  for (let i = 0; i < x.length; i++) {
    const kept = entry(x, i);
    setEntry(x, i, entry(y, i));
    setEntry(y, i, kept);
  }
}

/** The index of the first entry of the largest magnitude. */
export function largestAt(x: Line): number {
  let best = 0, largest = 0;
  for (let i = 0; i < x.length; i++) {
    const size = magnitude(entry(x, i));
    if (size > largest) best = i, largest = size;
  }
  return best;
}

/** The power of two that takes the largest entry to about 1. */
export function unitScaleOf(x: Line): number {
  return unitScale(magnitude(entry(x, largestAt(x))));
}

/** The Euclidean length, whose squares neither overflow nor vanish. */
export function lengthOf(x: Line): number {
  if (x.length === 0) return 0;
  const scale = unitScaleOf(x);
  let sum = 0;
  for (let i = 0; i < x.length; i++) {
    const { re, im } = entry(x, i);
    sum += (re * scale) ** 2 + (im * scale) ** 2;
  }
  return Math.sqrt(sum) / scale;
}

/** The sum of conj(x) y. */
export function dot(x: Line, y: Line): Complex {
  const { re: xRe, im: xIm, isReal } = x.of, { re: yRe, im: yIm } = y.of;
  let re = 0, im = 0;
  for (let n = x.length, i = x.start, j = y.start; n > 0; n--, i += x.step, j += y.step) {
    re += xRe[i] * yRe[j];
    if (isReal) continue;
    re += xIm[i] * yIm[j];
    im += xRe[i] * yIm[j] - xIm[i] * yRe[j];
  }
  return { re, im };
}

/** y -= factor x. */
export function subtract(y: Line, { re, im }: Complex, x: Line): void {
  const { re: xRe, im: xIm } = x.of, { re: yRe, im: yIm, isReal } = y.of;
  for (let n = x.length, i = x.start, j = y.start; n > 0; n--, i += x.step, j += y.step) {
    yRe[j] -= re * xRe[i];
    if (isReal) continue;
    yRe[j] += im * xIm[i];
    yIm[j] -= re * xIm[i] + im * xRe[i];
  }
}

/** Two lines of one matrix become c x + s y and c y - conj(s) x. */
export function rotate(x: Line, y: Line, c: number, s: Complex): void {
  const { of: { re, im, isReal }, step } = x, { re: sRe, im: sIm } = s;
  for (let n = x.length, i = x.start, j = y.start; n > 0; n--, i += step, j += step) {
    const xRe = re[i], yRe = re[j];
    re[i] = c * xRe + sRe * yRe;
    re[j] = c * yRe - sRe * xRe;
    if (isReal) continue;
    const xIm = im[i], yIm = im[j];
    re[i] -= sIm * yIm;
    re[j] -= sIm * xIm;
    im[i] = c * xIm + sRe * yIm + sIm * yRe;
    im[j] = c * yIm - sRe * xIm + sIm * xRe;
  }
}
