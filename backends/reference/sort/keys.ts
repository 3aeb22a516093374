// Elements as unsigned keys that have their order: all NaNs are one key, the largest, and so are both zeros.
import { type DType, DTYPES, FLOAT_FORMATS, isFloat, isSigned } from "../../../dispatch/dtype.ts";

/** The words of some keys, to be compared as unsigned. Only the 64-bit dtypes have low words. */
export interface Keys {
  readonly high: Int32Array;
  readonly low?: Int32Array;
}

const SIGN = 1 << 31;

export function allocateKeys(dtype: DType, length: number): Keys {
  return {
    high: new Int32Array(length),
    low: DTYPES[dtype].bytes === 8 ? new Int32Array(length) : undefined,
  };
}

/** Copies elements' bits to the top of their keys. */
function loadBits({ high, low }: Keys, bytes: number, memory: ArrayBufferLike, offset: number): void {
  const { length } = high;
  if (low) {
    const words = new Int32Array(memory, offset * 8, length * 2);
    for (let i = 0; i < length; i++) {
      low[i] = words[2 * i];
      high[i] = words[2 * i + 1];
    }
    return;
  }
  high.set(
    new (bytes === 4 ? Int32Array : bytes === 2 ? Uint16Array : Uint8Array)(
      memory as ArrayBuffer,
      offset * bytes,
      length,
    ),
  );
  if (bytes < 4) { for (let i = 0; i < length; i++) high[i] <<= 32 - 8 * bytes; }
}

function orderFloats(high: Int32Array, infinity: number, ofNaN: number): void {
  for (let i = 0; i < high.length; i++) {
    const negative = high[i] >> 31, magnitude = high[i] & ~SIGN;
    high[i] = magnitude > infinity ? ofNaN : ((magnitude ^ negative) - negative) ^ SIGN;
  }
}

function orderDoubles(high: Int32Array, low: Int32Array): void {
  for (let i = 0; i < high.length; i++) {
    const magnitude = high[i] & ~SIGN, hasLow = low[i] !== 0;
    if (magnitude > 0x7ff00000 || magnitude === 0x7ff00000 && hasLow) high[i] = low[i] = -1;
    else if (high[i] >= 0 || magnitude === 0 && !hasLow) high[i] = magnitude | SIGN;
    else {
      high[i] = ~high[i];
      low[i] = ~low[i];
    }
  }
}

function flip(words: Int32Array, mask: number): void {
  if (mask !== 0) { for (let i = 0; i < words.length; i++) words[i] ^= mask; }
}

/** Fills `keys` from the elements that follow `offset`. */
export function readKeys(
  keys: Keys,
  dtype: DType,
  memory: ArrayBufferLike,
  offset: number,
  descending = false,
): void {
  const { high, low } = keys, { bytes } = DTYPES[dtype], unused = Math.max(32 - 8 * bytes, 0);
  loadBits(keys, bytes, memory, offset);
  if (dtype === "float64") orderDoubles(high, low!);
  else if (isFloat(dtype)) {
    orderFloats(high, ~SIGN & -1 << (FLOAT_FORMATS[dtype].fractionBits + unused), -1 << unused);
  }
  flip(high, (isSigned(dtype) ? SIGN : 0) ^ (descending ? -1 : 0));
  if (low && descending) flip(low, -1);
}
