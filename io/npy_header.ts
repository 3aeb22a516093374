// The part of an .npy file before its data: a magic string, a version, a length and a Python dict.
import type { DType } from "../dispatch/dtype.ts";
import { rangeError, show } from "../dispatch/errors.ts";
import type { Shape } from "../dispatch/layout.ts";
import { type Bytes, joinParts, packUints, readUint, startsWith } from "./bytes.ts";
import { encodeDescr, type NpyType, parseDescr } from "./npy_dtype.ts";
import { type Literal, parseLiteral, tupleItems } from "./python_literal.ts";
import type { ByteStream } from "./source.ts";
import type { Steps } from "./steps.ts";

export interface NpyHeader {
  readonly type: NpyType;
  /** Whether the first axis is the fastest. */
  readonly fortranOrder: boolean;
  readonly shape: Shape;
  /** Where the data starts in the file. */
  readonly dataOffset: number;
}

export const NPY_MAGIC = "\x93NUMPY";
/** What version 1 can express. A header of numeric data needs under a kilobyte. */
const MAX_HEADER_BYTES = 65_535;
/** NumPy starts the data at a multiple of this. */
const ALIGNMENT = 64;
const LATIN1 = new TextDecoder("latin1");

function parseShape(shape: Literal | undefined): Shape {
  const lengths = tupleItems(shape);
  if (!lengths?.every((length): length is number => Number.isInteger(length))) {
    throw rangeError("the header's shape is not a tuple of integers");
  }
  if (lengths.some((length) => length < 0)) throw rangeError(`shape ${show(lengths)} has a negative length`);
  return lengths;
}

/** Reads the header from the start of a file of `fileLength` bytes. It is undefined if that is no .npy file. */
export function* readNpyHeader(file: ByteStream, fileLength: number): Steps<NpyHeader | undefined> {
  let dataOffset = NPY_MAGIC.length;
  if (fileLength < dataOffset || !startsWith(yield* file.take(dataOffset), NPY_MAGIC)) return undefined;
  function next(length: number): Steps<Bytes> {
    dataOffset += length;
    if (dataOffset > fileLength) {
      throw rangeError(`the file ends inside its header, after ${fileLength} bytes`);
    }
    return file.take(length);
  }
  const [major, minor] = yield* next(2), width = major === 1 ? 2 : 4;
  if (major < 1 || major > 3 || minor !== 0) {
    throw rangeError(`format version ${major}.${minor} is not 1.0, 2.0 or 3.0`);
  }
  const length = readUint(yield* next(width), 0, width);
  if (length > MAX_HEADER_BYTES) {
    throw rangeError(`a header of ${length} bytes is past the limit of ${MAX_HEADER_BYTES}`);
  }
  // Version 3 is UTF-8 and the others Latin-1, but they differ only in the field names of structured data.
  const fields = parseLiteral(LATIN1.decode(yield* next(length)));
  const keys = ["descr", "fortran_order", "shape"];
  if (!(fields instanceof Map) || fields.size !== keys.length || !keys.every((key) => fields.has(key))) {
    throw rangeError(`the header is not a dict of exactly ${keys.join(", ")}`);
  }
  const [descr, fortranOrder, lengths] = keys.map((key) => fields.get(key));
  if (typeof fortranOrder !== "boolean") {
    throw rangeError("the header's fortran_order is not True or False");
  }
  return { type: parseDescr(descr), fortranOrder, shape: parseShape(lengths), dataOffset };
}

/** The header of little-endian, row-major data. */
export function encodeNpyHeader(dtype: DType, shape: Shape, version = 1): Bytes {
  const descr = encodeDescr(dtype);
  const tuple = shape.length === 1 ? `(${shape[0]},)` : `(${shape.join(", ")})`;
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = version === 1 ? 10 : 12;
  const length = Math.ceil((start + dict.length + 1) / ALIGNMENT) * ALIGNMENT - start;
  return joinParts([
    Uint8Array.from(NPY_MAGIC, (letter) => letter.charCodeAt(0)),
    packUints([1, version], [1, 0], [start - 8, length]),
    new TextEncoder().encode(`${dict.padEnd(length - 1)}\n`),
  ]);
}
