// Complex scalars, for the coefficients of the loops over lines.

export interface Complex {
  readonly re: number;
  readonly im: number;
}

export const real = (re: number): Complex => ({ re, im: 0 });
export const ZERO = real(0), ONE = real(1);

export const conjugate = (a: Complex): Complex => ({ re: a.re, im: 0 - a.im });
export const scaled = (a: Complex, factor: number): Complex => ({ re: a.re * factor, im: a.im * factor });
export const plus = (a: Complex, b: Complex): Complex => ({ re: a.re + b.re, im: a.im + b.im });
export const minus = (a: Complex, b: Complex): Complex => ({ re: a.re - b.re, im: a.im - b.im });

export function magnitude({ re, im }: Complex): number {
  if (im === 0) return Math.abs(re);
  // `hypot` is slow, and needed only where the squares leave the range.
  const square = re * re + im * im;
  return square > 1e-290 && square < Infinity ? Math.sqrt(square) : Math.hypot(re, im);
}

export function times(a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

/** No square is formed, so nothing overflows on the way. */
export function over(a: Complex, b: Complex): Complex {
  if (b.im === 0) return { re: a.re / b.re, im: a.im / b.re };
  const size = real(Math.max(Math.abs(b.re), Math.abs(b.im))), unit = over(b, size);
  return over(times(over(a, size), conjugate(unit)), real(unit.re ** 2 + unit.im ** 2));
}

/** One of the two square roots. That of a real number is exactly real or exactly imaginary. */
export function squareRoot(a: Complex): Complex {
  const larger = Math.sqrt((magnitude(a) + Math.abs(a.re)) / 2), smaller = larger && a.im / larger / 2;
  return a.re >= 0 ? { re: larger, im: smaller } : { re: smaller, im: larger };
}

const MAX_EXPONENT = 1022;

const POWERS_OF_TWO = Float64Array.from({ length: 2 * MAX_EXPONENT + 1 }, (_, i) => 2 ** (i - MAX_EXPONENT));

const bits = new DataView(new ArrayBuffer(8));

/** A power of two that takes `size` to about 1, or as near as a normal number can. */
export function unitScale(size: number): number {
  bits.setFloat64(0, size * Math.SQRT2);
  const exponent = (bits.getUint16(0) >> 4 & 0x7ff) - 1023;
  return POWERS_OF_TWO[Math.min(2 * MAX_EXPONENT, Math.max(0, MAX_EXPONENT - exponent))];
}

/** The number of magnitude 1 in the direction of `a`, and 1 for zero. */
export function phase(a: Complex): Complex {
  const unit = scaled(a, unitScale(magnitude(a))), size = magnitude(unit);
  return size === 0 ? ONE : over(unit, real(size));
}
