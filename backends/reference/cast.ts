import { type DType, DTYPES, isBigInteger, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { isRowMajor, sameShape, sizeOf } from "../../dispatch/layout.ts";
import { roundToFloat } from "../../dispatch/scalar.ts";
import { allocateView, type Operand, type View } from "../../dispatch/view.ts";
import { type ReferenceKernel, unchanged, type Value } from "./elements.ts";
import type { ScalarFunction } from "./loop_template.ts";
import { mapElements } from "./map_elements.ts";
import { WORDS } from "./words.ts";

const { toNumber } = WORDS;

function saturating([min, max]: readonly [bigint, bigint], toBigint: boolean): ScalarFunction {
  const low = Number(min), high = Number(max);
  // The typed array drops the fraction, and stores NaN as 0.
  if (!toBigint) return (x: number) => x < low ? low : x > high ? high : x;
  return (x: number) => x <= low ? min : x >= high ? max : x === x ? BigInt(Math.trunc(x)) : 0n;
}

function makeCast(from: DType, to: DType): ScalarFunction {
  const fromBigint = isBigInteger(from);
  if (to === "bool") {
    return fromBigint ? (_: bigint, high: number, low: number) => (high | low) !== 0 : (x: number) => x !== 0;
  }
  if (fromBigint && to === "float64") return (_: bigint, high: number, low: number) => toNumber(high, low);
  if (fromBigint && to === "float32") {
    // Up to 2^53 a float64 holds the integer, so that the store is the only rounding.
    return (x: bigint, high: number, low: number) =>
      Math.abs(high) < 2 ** 21 ? toNumber(high, low) : roundToFloat(x, to);
  }
  if (isFloat(to)) {
    // A store goes through float32 for a 16-bit float. That must not be a second rounding.
    const fitsFloat32 = DTYPES[from].bytes <= 2 || from === "float32";
    const storeSuffices = fitsFloat32 || !fromBigint && DTYPES[to].bytes > 2;
    return storeSuffices ? unchanged : (x: Value) => roundToFloat(x, to);
  }
  if (isFloat(from)) return saturating(RANGES[to], isBigInteger(to));
  if (fromBigint === isBigInteger(to)) return unchanged;
  return fromBigint ? (_: bigint, _high: number, low: number) => low : (x: number) => BigInt(x);
}

const casts = new Map<string, ScalarFunction>();

function castFor(from: DType, to: DType): ScalarFunction {
  const key = `${from} ${to}`;
  let cast = casts.get(key);
  if (!cast) casts.set(key, cast = makeCast(from, to));
  return cast;
}

const BITS_OF_WIDTH: Readonly<Record<number, DType>> = { 1: "uint8", 2: "uint16", 4: "int32", 8: "int64" };

/**
 * Copies between views of one dtype, as integers, so that a NaN keeps its payload. Both may have any strides.
 */
function copyBits(input: View<ArrayBuffer>, output: View<ArrayBuffer>): void {
  const width = DTYPES[input.dtype].bytes, dtype = BITS_OF_WIDTH[width], size = sizeOf(output.shape);
  if (size > 0 && sameShape(input.shape, output.shape) && isRowMajor(input) && isRowMajor(output)) {
    const bytes = new Uint8Array(input.storage.memory, input.offset * width, size * width);
    new Uint8Array(output.storage.memory).set(bytes, output.offset * width);
  } else mapElements(unchanged, [{ ...input, dtype }], { ...output, dtype });
}

export function castInto(input: Operand<ArrayBuffer>, output: View<ArrayBuffer>): void {
  if (input.kind === "view" && input.dtype === output.dtype) copyBits(input, output);
  else mapElements(castFor(input.dtype, output.dtype), [input], output);
}

export const astype: ReferenceKernel = ({ inputs: [input], outputs: [output] }) => castInto(input, output);

/** Calls `use` with the view if it is row-major from the start of its storage and of `dtype`, else with such a copy. */
export function withDense<R>(
  view: View<ArrayBuffer>,
  dtype: DType,
  use: (dense: View<ArrayBuffer>) => R,
): R {
  if (view.dtype === dtype && view.offset === 0 && isRowMajor(view)) return use(view);
  const copy = allocateView(view.storage.backend, dtype, view.shape);
  try {
    castInto(view, copy);
    return use(copy);
  } finally {
    copy.storage.release();
  }
}
