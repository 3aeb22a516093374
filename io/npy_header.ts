// The part of an .npy file before its data: a magic string, a version, a length and a Python dict.
import { type DType, DTYPES } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { type Shape, sizeOf } from "../dispatch/layout.ts";
import { checkShape } from "../ops/core/arguments.ts";
import { type Bytes, joinParts, packUints, readUint, startsWith } from "./bytes.ts";
import { type Literal, parseLiteral } from "./python_literal.ts";

export interface NpyHeader {
  readonly dtype: DType;
  readonly bigEndian: boolean;
  /** Whether the first axis is the fastest. */
  readonly fortranOrder: boolean;
  readonly shape: Shape;
  /** Where the data starts in the file. */
  readonly dataOffset: number;
  readonly dataLength: number;
}

export const NPY_MAGIC = "\x93NUMPY";
/** What version 1 can express. A header of numeric data needs under a kilobyte. */
const MAX_HEADER_BYTES = 65_535;
/** So many of a file's first bytes hold its whole header. */
export const MAX_DATA_OFFSET = 12 + MAX_HEADER_BYTES;
/** NumPy starts the data at a multiple of this. */
const ALIGNMENT = 64;

/** The dtype of each of NumPy's codes of kind and width. It has none for bfloat16. */
const DTYPE_CODES: ReadonlyMap<string, DType> = new Map([
  ["b1", "bool"],
  ["i1", "int8"],
  ["i2", "int16"],
  ["i4", "int32"],
  ["i8", "int64"],
  ["u1", "uint8"],
  ["u2", "uint16"],
  ["u4", "uint32"],
  ["u8", "uint64"],
  ["f2", "float16"],
  ["f4", "float32"],
  ["f8", "float64"],
]);

/** What NumPy's other kinds hold. */
const OTHER_KINDS: Readonly<Record<string, string>> = {
  O: "pickled objects",
  S: "strings",
  a: "strings",
  U: "strings",
  c: "complex numbers",
  f: "extended-precision floats",
  V: "raw records",
};

/** A byte order, then a datetime64 or timedelta64 with any unit, or else a kind and a width. */
const DESCR = /^([<>|=]?)(?:[Mm]8(?:\[\w+\])?|([A-Za-z]\d*))$/;

function tupleItems(value: Literal | undefined): Literal[] | undefined {
  return typeof value === "object" && value !== null && "tuple" in value ? value.tuple : undefined;
}

function parseDescr(descr: Literal | undefined): Pick<NpyHeader, "dtype" | "bigEndian"> {
  if (Array.isArray(descr) || tupleItems(descr)) {
    throw typeError("the file holds structured records, which a tensor cannot hold");
  }
  const parts = typeof descr === "string" ? DESCR.exec(descr) : null;
  if (parts) {
    const [, order, code = "i8"] = parts, dtype = DTYPE_CODES.get(code), other = OTHER_KINDS[code[0]];
    if (dtype) return { dtype, bigEndian: order === ">" };
    if (other) throw typeError(`the file holds ${other} (${show(descr)}), which a tensor cannot hold`);
  }
  throw rangeError(`the header's descr, ${show(descr)}, is not the code of a NumPy dtype`);
}

function parseShape(shape: Literal | undefined): Shape {
  const lengths = tupleItems(shape);
  if (!lengths?.every(Number.isInteger)) {
    throw rangeError("the header's shape is not a tuple of integers");
  }
  return checkShape(lengths);
}

/** Where the header's text starts and ends. */
function locateText(file: Uint8Array): [start: number, end: number] {
  if (!startsWith(file, NPY_MAGIC)) {
    throw rangeError("this is not an .npy file: it does not start with \\x93NUMPY");
  }
  const [major, minor] = file.subarray(6, 8), start = major === 1 ? 10 : 12;
  const cutShort = () => rangeError(`the file ends inside its header, after ${file.length} bytes`);
  if (file.length < start) throw cutShort();
  if (major < 1 || major > 3 || minor !== 0) {
    throw rangeError(`format version ${major}.${minor} is not 1.0, 2.0 or 3.0`);
  }
  const length = readUint(file, 8, start - 8);
  if (length > MAX_HEADER_BYTES) {
    throw rangeError(`a header of ${length} bytes is past the limit of ${MAX_HEADER_BYTES}`);
  }
  if (file.length < start + length) throw cutShort();
  return [start, start + length];
}

/** `file` may be just the start of a file of `fileLength` bytes. The data must fit in those. */
export function decodeNpyHeader(file: Uint8Array, fileLength = file.length): NpyHeader {
  const [start, end] = locateText(file);
  // Version 3 is UTF-8 and the others Latin-1, but they differ only in the field names of structured data.
  const fields = parseLiteral(new TextDecoder("latin1").decode(file.slice(start, end)));
  const keys = ["descr", "fortran_order", "shape"];
  if (!(fields instanceof Map) || fields.size !== keys.length || !keys.every((key) => fields.has(key))) {
    throw rangeError(`the header is not a dict of exactly ${keys.join(", ")}`);
  }
  const [descr, fortranOrder, lengths] = keys.map((key) => fields.get(key));
  if (typeof fortranOrder !== "boolean") {
    throw rangeError("the header's fortran_order is not True or False");
  }
  const { dtype, bigEndian } = parseDescr(descr), shape = parseShape(lengths);
  const dataLength = sizeOf(shape) * DTYPES[dtype].bytes;
  if (end + dataLength > fileLength) {
    const need = `${dtype} of shape ${show(shape)} takes ${dataLength} bytes`;
    throw rangeError(`the file is cut short: ${need}, and it has ${fileLength - end}`);
  }
  return { dtype, bigEndian, fortranOrder, shape, dataOffset: end, dataLength };
}

/** The header of little-endian, row-major data. */
export function encodeNpyHeader(dtype: DType, shape: Shape, version = 1): Bytes {
  const code = [...DTYPE_CODES].find(([, known]) => known === dtype)?.[0];
  if (!code) throw typeError(`NumPy has no ${dtype}; use astype("float32"), or a .safetensors file`);
  const descr = (DTYPES[dtype].bytes === 1 ? "|" : "<") + code;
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
