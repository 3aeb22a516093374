// Moves an array from a file to a device, a part at a time, so that the host never holds it whole.
import type { Backend } from "../dispatch/backend.ts";
import { type DType, DTYPES, partDType } from "../dispatch/dtype.ts";
import { rowMajorStrides, type Shape, sizeOf } from "../dispatch/layout.ts";
import { PartialUpload } from "../ops/core/upload.ts";
import type { Bytes } from "./bytes.ts";
import type { ByteStream } from "./source.ts";
import type { Steps } from "./steps.ts";

/** An array in a file that a tensor can hold. */
export interface StoredArray {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bigEndian?: boolean;
  /** Whether the first axis is the fastest. */
  readonly fortranOrder?: boolean;
  /** How many bytes of the stream come before the elements. */
  readonly headerLength?: number;
  open(): ByteStream;
}

const PART_BYTES = 2 ** 21;

function byteLengthOf({ dtype, shape }: StoredArray): number {
  return sizeOf(shape) * DTYPES[dtype].bytes;
}

/** One buffer for the parts of all these arrays. A new one for each part would wait for the collector. */
export function partBuffer(arrays: readonly StoredArray[]): Bytes {
  const longest = arrays.reduce((most, array) => Math.max(most, byteLengthOf(array)), 0);
  return new Uint8Array(Math.min(longest, PART_BYTES));
}

function swapBytes(part: Bytes, width: number): void {
  for (let at = 0; at < part.length; at += width) {
    for (let low = at, high = at + width - 1; low < high; low++, high--) {
      const byte = part[low];
      part[low] = part[high];
      part[high] = byte;
    }
  }
}

/** Kernels count on a stored bool being 0 or 1. */
function clampBools(part: Bytes): void {
  for (let at = 0; at < part.length; at++) if (part[at] > 1) part[at] = 1;
}

function* copyParts(array: StoredArray, data: ByteStream, buffer: Bytes, upload: PartialUpload): Steps<void> {
  const { dtype, bigEndian, headerLength } = array;
  if (headerLength) yield* data.take(headerLength);
  for (let left = byteLengthOf(array); left > 0; left -= buffer.length) {
    const part = buffer.subarray(0, left);
    yield* data.fill(part);
    if (bigEndian) swapBytes(part, DTYPES[partDType(dtype)].bytes);
    if (dtype === "bool") clampBools(part);
    upload.write(part);
  }
  yield* data.verify();
}

/** The caller finishes or cancels the result. */
export function* uploadArray(array: StoredArray, backend: Backend, buffer: Bytes): Steps<PartialUpload> {
  const { dtype, shape, fortranOrder } = array;
  const strides = fortranOrder ? rowMajorStrides(shape.toReversed()).toReversed() : rowMajorStrides(shape);
  const upload = new PartialUpload(backend, dtype, shape, strides);
  try {
    const data = array.open();
    yield* data.closeAfter(copyParts(array, data, buffer, upload));
    return upload;
  } catch (error) {
    upload.cancel();
    throw error;
  }
}
