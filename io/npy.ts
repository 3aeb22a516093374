import { DTYPES } from "../dispatch/dtype.ts";
import { rangeError } from "../dispatch/errors.ts";
import { checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp, defineOp } from "../ops/core/define_op.ts";
import { bytesUnder } from "../ops/core/host_values.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { fromBytes } from "../ops/create/from_values.ts";
import { transpose } from "../ops/shape/views.ts";
import { joinParts, type Parts } from "./bytes.ts";
import { decodeNpyHeader, encodeNpyHeader } from "./npy_header.ts";
import { checkDecodeOptions, type DecodeOptions } from "./records.ts";

/** Options of `encodeNpy`. */
export interface NpyOptions {
  /** The version of the format. It defaults to 1, which holds any tensor and which every reader knows. */
  readonly version?: 1 | 2 | 3;
}

/** A copy with each element's bytes reversed. */
function swapBytes(bytes: Uint8Array, width: number): Uint8Array {
  const swapped = new Uint8Array(bytes.length), last = width - 1;
  for (let at = 0; at < bytes.length; at += width) {
    for (let i = 0; i < width; i++) swapped[at + i] = bytes[at + last - i];
  }
  return swapped;
}

/**
 * The array in a NumPy .npy file of version 1 to 3, in either byte order and in C or Fortran order.
 * datetime64 and timedelta64 give their int64 counts, in the file's own unit, with NaT as the least int64.
 * Pickled, string, structured or complex data is a `TypeError`. A malformed or truncated file, or a header of
 * over 65,535 bytes, is a `RangeError`. As in NumPy, bytes after the array are ignored.
 *
 * ```ts
 * const bytes = await encodeNpy(tensor([1, 2]));
 * await decodeNpy(bytes).toArray(); // [1, 2]
 * ```
 */
export const decodeNpy: (bytes: ArrayBufferView | ArrayBufferLike, options?: DecodeOptions) => Tensor =
  defineOp("decodeNpy", (bytes, options) => {
    const file = bytesUnder(bytes);
    const device = checkDecodeOptions(options);
    const { dtype, bigEndian, fortranOrder, shape, dataOffset, dataLength } = decodeNpyHeader(file);
    const data = file.subarray(dataOffset, dataOffset + dataLength);
    const stored = fromBytes(bigEndian ? swapBytes(data, DTYPES[dtype].bytes) : data, {
      dtype,
      shape: fortranOrder ? shape.toReversed() : shape,
      device,
    });
    if (!fortranOrder) return stored;
    using reversed = stored;
    return transpose(reversed);
  });

export async function npyParts(t: unknown, options: unknown): Promise<Parts> {
  const { dtype, shape } = viewOf(t), { version: asked = 1 } = checkOptions(options, ["version"]);
  const version = checkInteger("the version", asked);
  if (version < 1 || version > 3) throw rangeError(`version ${version} is not 1, 2 or 3`);
  return [encodeNpyHeader(dtype, shape, version), await (t as Tensor).bytes()];
}

/**
 * The bytes of a NumPy .npy file, little-endian and in C order. NumPy has no bfloat16: that is a `TypeError`.
 *
 * ```ts
 * decodeNpy(await encodeNpy(zeros([2, 3]))).shape; // [2, 3]
 * ```
 */
export const encodeNpy: (t: Tensor, options?: NpyOptions) => Promise<Uint8Array<ArrayBuffer>> = defineAsyncOp(
  "encodeNpy",
  (t, options) => npyParts(t, options).then(joinParts),
);
