// Writes values as NumPy prints them: as short as tells them apart, and lined up on the point.
import { type DType, type FloatDType, isComplex, isFloat, partDType } from "../../dispatch/dtype.ts";
import { roundToFloat } from "../../dispatch/scalar.ts";

/** Digits after the point. */
const PRECISION = 8;

/** From here on whole digits would be made up, so exponents take over. */
const PLAIN_BELOW: Record<FloatDType, number> = { bfloat16: 1e2, float16: 1e3, float32: 1e6, float64: 1e8 };

/** `size` with `digits` after the point. JavaScript rounds a tie up, and NumPy to even. */
function write(size: number, scientific: boolean, digits: number): string {
  const to = (digits: number): string => scientific ? size.toExponential(digits) : size.toFixed(digits);
  const [, kept, exponent] = /^(.*[02468]\.?)50{30}(e.*|)$/.exec(to(digits + 31)) ?? [];
  return kept ? kept + exponent : to(digits);
}

/** How many digits after the point tell `size` from its neighbours in `dtype`. */
function digitsOf(size: number, dtype: FloatDType, scientific: boolean): number {
  let digits = 0;
  while (digits < PRECISION && roundToFloat(Number(write(size, scientific, digits)), dtype) !== size) {
    digits++;
  }
  return partsOf(size, scientific, digits).fraction.replace(/0+$/, "").length;
}

interface Parts {
  readonly whole: string;
  readonly fraction: string;
  readonly exponent: string;
}

function partsOf(value: number, scientific: boolean, digits: number): Parts {
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const [, whole, fraction, exponent] = /^(\d+)\.?(\d*)(.*)$/.exec(
    write(Math.abs(value), scientific, digits),
  )!;
  return { whole: sign + whole, fraction, exponent };
}

function formatFloats(values: readonly number[], dtype: FloatDType): string[] {
  const sizes = values.map(Math.abs).filter((size) => size > 0 && size < Infinity);
  const most = Math.max(...sizes), least = Math.min(...sizes);
  const scientific = sizes.length > 0 &&
    (most >= PLAIN_BELOW[dtype] || least < roundToFloat(1e-4, dtype) ||
      roundToFloat(most / least, dtype) > 1000);
  const digits = values.map((value) =>
    Number.isFinite(value) ? digitsOf(Math.abs(value), dtype, scientific) : 0
  );
  const fractionWidth = Math.max(0, ...digits);
  const parts = values.map((value, i) =>
    Number.isFinite(value) ? partsOf(value, scientific, scientific ? fractionWidth : digits[i]) : undefined
  );
  const exponentDigits = Math.max(2, ...parts.map((part) => part ? part.exponent.length - 2 : 0));
  return parts.map((part, i) => {
    if (!part) return Number.isNaN(values[i]) ? "nan" : values[i] > 0 ? "inf" : "-inf";
    const exponent = scientific
      ? part.exponent.slice(0, 2) + part.exponent.slice(2).padStart(exponentDigits, "0")
      : "";
    return `${part.whole}.${part.fraction.padEnd(fractionWidth)}${exponent}`;
  });
}

function alignedRight(texts: readonly string[]): string[] {
  const width = Math.max(0, ...texts.map(({ length }) => length));
  return texts.map((text) => text.padStart(width));
}

/** Each part is lined up by itself. */
function formatComplex(pairs: readonly number[], dtype: FloatDType): string[] {
  const [re, im] = [0, 1].map((part) => formatFloats(pairs.filter((_, i) => i % 2 === part), dtype));
  const signed = alignedRight(im.map((text) => text.replace(/^(?!-)/, "+").replace(/ *$/, "j$&")));
  return alignedRight(re).map((text, i) => text + signed[i]);
}

/** One string for each value, all of one width. A complex value is two of the elements. */
export function formatValues(elements: ArrayLike<number | bigint>, dtype: DType): string[] {
  const values = Array.from(elements);
  if (isComplex(dtype)) return formatComplex(values as number[], partDType(dtype) as FloatDType);
  return alignedRight(
    isFloat(dtype)
      ? formatFloats(values as number[], dtype)
      : values.map((value) => `${dtype === "bool" ? value !== 0 : value}`),
  );
}
