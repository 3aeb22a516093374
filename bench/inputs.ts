// The seeded values that every library gets.
import { DTYPES, isBigInteger, isFloat } from "../dispatch/dtype.ts";
import { sizeOf } from "../dispatch/layout.ts";
import { bfloat16Bits, STORED_ARRAYS } from "../dispatch/typed_arrays.ts";
import type { DType, Shape } from "../mod.ts";

/** One operand of a row. */
export interface InputSpec {
  readonly dtype: DType;
  /**
   * "any": floats within ±1000, integers over their whole range. "divisor": smaller, and never zero. For
   * floats there are also "small", within ±10, "weight", within ±0.1, and "positive", up to 1000. A
   * "permutation" has each of its own indices once. An "hour" is an integer from 0 to 23, and a "key" one below
   * a million. One in ten "missing" floats is NaN, and "rising" ones go evenly from -1000 to 1000. "same" is 7
   * throughout. "definite" matrices are symmetric and well conditioned, and "shuffled" ones the same with their
   * rows out of order, so that LU must pivot.
   */
  readonly values:
    | "any"
    | "divisor"
    | "small"
    | "weight"
    | "positive"
    | "permutation"
    | "hour"
    | "key"
    | "missing"
    | "rising"
    | "same"
    | "definite"
    | "shuffled";
  /** By default a matrix of the benchmark's size. A "row" or "column" is as long as one of that matrix. */
  readonly shape?: "row" | "column" | Shape;
  /** Set where one row of the result needs more than the same row of this matrix, as in a column sum. */
  readonly whole?: boolean;
}

export const weights = (shape: Shape): InputSpec => ({ dtype: "float32", values: "weight", shape });

/** An operand with its shape settled. Inputs of one key hold the same values. */
export interface Input {
  readonly key: string;
  readonly dtype: DType;
  readonly values: InputSpec["values"];
  readonly shape: Shape;
  /** Whether the reference may work from the last rows alone. */
  readonly byRows: boolean;
}

/** Inputs repeat after this many values, which makes them quick to build. A prime, so that rows differ. */
const PERIOD = 1_048_573;

/** The operand for a benchmark of `size` elements, a power of two. */
export function settleInput({ dtype, values, shape: asked, whole }: InputSpec, size: number): Input {
  const columns = 2 ** Math.ceil(Math.log2(size) / 2);
  const shape = asked === "row"
    ? [columns]
    : asked === "column"
    ? [size / columns]
    : asked ?? [size / columns, columns];
  return { key: `${dtype} ${values} ${shape}`, dtype, values, shape, byRows: !asked && !whole };
}

export function byteLength({ dtype, shape }: { dtype: DType; shape: Shape }): number {
  return sizeOf(shape) * DTYPES[dtype].bytes;
}

/** Marsaglia's xorshift, as signed 32-bit words. */
function randomWords(seed: number): () => number {
  return () => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    return seed ^= seed << 5;
  };
}

/** The elements of a stack of "definite" or "shuffled" matrices, whose side is a power of two. */
function matrixValues(side: number, isShuffled: boolean): () => number {
  const word = randomWords(0x1b873593), matrix = new Float64Array(side * side);
  let next = 0, shift = 0;
  return () => {
    const at = next++ % matrix.length, row = Math.floor(at / side);
    if (at === 0) {
      shift = word() >>> 8;
      for (let i = 0; i < side; i++) {
        for (let j = 0; j < i; j++) matrix[i * side + j] = matrix[j * side + i] = word() / 2 ** 31;
        matrix[i * side + i] = 3 * Math.sqrt(side);
      }
    }
    return matrix[isShuffled ? (row * 0x9e3779b9 + shift) % side * side + at % side : at];
  };
}

function randomValues({ dtype, values, shape }: Input): () => number | bigint {
  if (values === "permutation") {
    // An odd step visits every index of a length that is a power of two.
    let index = 0;
    return () => (isBigInteger(dtype) ? BigInt : Number)(index = (index + 0x9e3779b9) % shape[0]);
  }
  if (values === "rising") {
    let index = 0;
    return () => 2000 * index++ / shape[0] - 1000;
  }
  if (values === "definite" || values === "shuffled") {
    return matrixValues(shape.at(-1)!, values === "shuffled");
  }
  if (values === "same") return () => isBigInteger(dtype) ? 7n : 7;
  const word = randomWords(values === "any" ? 0x2545f491 : 0x1b873593);
  const sign = () => DTYPES[dtype].kind !== "unsigned" && word() < 0 ? -1 : 1;
  if (dtype === "bool") return () => word() >>> 31;
  if (values === "hour" || values === "key") {
    return () => (isBigInteger(dtype) ? BigInt : Number)((word() >>> 0) % (values === "hour" ? 24 : 1e6));
  }
  if (isFloat(dtype)) {
    const unit = () => (word() >>> 0) / 2 ** 32 + (word() >>> 11) / 2 ** 53;
    const value = {
      any: () => 2000 * unit() - 1000,
      divisor: () => sign() * (0.5 + 100 * unit()),
      missing: () => unit() < 0.1 ? NaN : 1000 * unit(),
      small: () => 20 * unit() - 10,
      weight: () => 0.2 * unit() - 0.1,
      positive: () => 1000 * (1 - unit()),
    }[values];
    return dtype === "bfloat16" ? () => bfloat16Bits(value()) : value;
  }
  const bits = 8 * DTYPES[dtype].bytes;
  // Divisors have every length up to five eighths of the width, so that quotients are long and short.
  const divisor = () => sign() * Math.floor(2 ** (bits * 5 / 8 * (word() >>> 0) / 2 ** 32));
  if (bits < 64) return values === "any" ? word : divisor;
  return values === "any" ? () => BigInt(word()) << 32n | BigInt(word() >>> 0) : () => BigInt(divisor());
}

const periods = new Map<string, Uint8Array>();

/** The bytes that the input repeats. */
export function periodOf(input: Input): Uint8Array {
  const { dtype, values, shape } = input, repeats = values !== "definite" && values !== "shuffled";
  const count = Math.min(repeats ? PERIOD : Infinity, sizeOf(shape)),
    key = `${dtype} ${values} ${repeats ? count : shape}`;
  let bytes = periods.get(key);
  if (!bytes) {
    periods.set(key, bytes = new Uint8Array(count * DTYPES[dtype].bytes));
    const elements = new STORED_ARRAYS[dtype](bytes.buffer), next = randomValues(input);
    for (let i = 0; i < count; i++) elements[i] = next();
  }
  return bytes;
}

/** The input's bytes, or those of its last `count` elements. */
export function bytesOf(input: Input, count = sizeOf(input.shape)): Uint8Array<ArrayBuffer> {
  const period = periodOf(input), bytes = new Uint8Array(count * DTYPES[input.dtype].bytes);
  let from = (byteLength(input) - bytes.length) % period.length;
  for (let at = 0; at < bytes.length; from = 0) {
    const piece = period.subarray(from, from + bytes.length - at);
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}
