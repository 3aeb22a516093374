import { backendFor } from "../dispatch/devices.ts";
import { type AnyDType, DTYPES } from "../dispatch/dtype.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import { checkLimits, sizeOf } from "../dispatch/layout.ts";
import { checkInteger, checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp, defineOp } from "../ops/core/define_op.ts";
import { bytesUnder } from "../ops/core/host_values.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { joinParts, type Parts } from "./bytes.ts";
import { type Entry, RAW_BYTES, unreadable } from "./entries.ts";
import { encodeNpyHeader, readNpyHeader } from "./npy_header.ts";
import { refuseTorchFile } from "./pytorch.ts";
import type { DecodeOptions } from "./records.ts";
import { ByteStream, type Source, sourceOf } from "./source.ts";
import { runNow, type Steps } from "./steps.ts";
import { partBuffer, uploadArray } from "./stored_array.ts";

/** Options of `encodeNpy`. */
export interface NpyOptions {
  /** The version of the format. It defaults to 1, which holds any tensor and which every reader knows. */
  readonly version?: 1 | 2 | 3;
}

/** The array in an .npy file of `length` bytes, which `open` reads from its start. */
export function* npyEntry(length: number, open: () => ByteStream): Steps<Entry> {
  const file = open(), header = yield* file.closeAfter(readNpyHeader(file, length));
  if (!header) return unreadable(length, "this is not an .npy file: it does not start with \\x93NUMPY");
  const { type, fortranOrder, shape, dataOffset } = header;
  return {
    dtype: type.name,
    shape,
    array() {
      const dtype = type.dtype();
      checkLimits(shape);
      const needed = sizeOf(shape) * DTYPES[dtype].bytes;
      if (dataOffset + needed > length) {
        const need = `${dtype} of shape ${show(shape)} takes ${needed} bytes`;
        throw rangeError(`the file is cut short: ${need}, and it has ${length - dataOffset}`);
      }
      return { dtype, shape, bigEndian: type.bigEndian, fortranOrder, headerLength: dataOffset, open };
    },
  };
}

export function* openNpy(file: Source): Steps<Entry> {
  const entry = yield* npyEntry(file.length, () => new ByteStream(file, 0));
  // What is only another member in an archive is the wrong file here.
  if (entry.dtype === RAW_BYTES) {
    yield* refuseTorchFile(file);
    entry.array();
  }
  return entry;
}

/**
 * The array in a NumPy .npy file of version 1 to 3, in either byte order and in C or Fortran order.
 * datetime64 and timedelta64 give their int64 counts, in the file's own unit, with NaT as the least int64.
 * Pickled, string or structured data is a `TypeError`. A malformed or truncated file, or a header of
 * over 65,535 bytes, is a `RangeError`. As in NumPy, bytes after the array are ignored.
 *
 * ```ts
 * const bytes = await encodeNpy(tensor([1, 2]));
 * await decodeNpy(bytes).toArray(); // [1, 2]
 * ```
 */
export const decodeNpy: (bytes: ArrayBufferView | ArrayBufferLike, options?: DecodeOptions) => Tensor =
  defineOp("decodeNpy", (bytes, options) => {
    const file = sourceOf(bytesUnder(bytes)), backend = backendFor(checkOptions(options, ["device"]).device);
    const array = runNow(openNpy(file)).array();
    return runNow(uploadArray(array, backend, partBuffer([array]))).finish();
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
export const encodeNpy: (t: Tensor<AnyDType>, options?: NpyOptions) => Promise<Uint8Array<ArrayBuffer>> =
  defineAsyncOp(
    "encodeNpy",
    (t, options) => npyParts(t, options).then(joinParts),
  );
