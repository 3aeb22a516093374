// The part of a .safetensors file before its data: a 64-bit length and a JSON object.
import { type DType, DTYPES } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { type Shape, sizeOf } from "../dispatch/layout.ts";
import { checkShape, isPlainObject } from "../ops/core/arguments.ts";
import { decodeUtf8, packUints, type Parts, readUint } from "./bytes.ts";
import { checkEntryCount, inEntry } from "./records.ts";

export type Metadata = Record<string, string>;

export interface Entry {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: Shape;
  /** Where its bytes lie, counted from the end of the header. */
  readonly start: number;
  readonly end: number;
}

export interface Header {
  /** The unchecked description of each tensor, by name. */
  readonly fields: Record<string, unknown>;
  readonly metadata: Metadata;
  readonly dataOffset: number;
}

export const METADATA_KEY = "__metadata__";
/** Parsed JSON can take twenty times its length in memory. A tensor's entry is about 100 bytes. */
const MAX_HEADER_BYTES = 2 ** 24;

const TAGS: Readonly<Record<DType, string>> = {
  bool: "BOOL",
  int8: "I8",
  int16: "I16",
  int32: "I32",
  int64: "I64",
  uint8: "U8",
  uint16: "U16",
  uint32: "U32",
  uint64: "U64",
  float16: "F16",
  bfloat16: "BF16",
  float32: "F32",
  float64: "F64",
};
const DTYPE_OF_TAG = new Map<unknown, DType>(
  Object.entries(TAGS).map(([dtype, tag]) => [tag, dtype as DType]),
);
/** Complex numbers and floats of at most 8 bits. */
const OTHER_TAGS = /^(C\d+|F[468](_\w+)?)$/;

/** The format has no magic string, but a length far below 2^32 and then a brace come close. */
export function isSafetensors(file: Uint8Array): boolean {
  return file[8] === "{".charCodeAt(0) && readUint(file, 4, 4) === 0;
}

export function isMetadata(value: unknown): value is Metadata {
  return isPlainObject(value) && Object.values(value).every((text) => typeof text === "string");
}

function checkHeaderLength(length: number): void {
  if (length > MAX_HEADER_BYTES) {
    throw rangeError(`a header of ${length} bytes is past the limit of ${MAX_HEADER_BYTES}`);
  }
}

function parseJson(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch {
    throw rangeError("the header is not valid JSON");
  }
}

export function decodeHeader(file: Uint8Array): Header {
  const cutShort = () => rangeError(`the file ends inside its header, after ${file.length} bytes`);
  if (file.length <= 8) throw cutShort();
  if (!isSafetensors(file)) {
    throw rangeError('this is not a .safetensors file: it does not start with a length and "{"');
  }
  const length = readUint(file, 0, 8), dataOffset = 8 + length;
  checkHeaderLength(length);
  if (dataOffset > file.length) throw cutShort();
  const fields = parseJson(decodeUtf8("the header", file.subarray(8, dataOffset)));
  const metadata = fields[METADATA_KEY] ?? {};
  delete fields[METADATA_KEY];
  if (!isMetadata(metadata)) throw rangeError("the header's metadata is not an object of strings");
  return { fields, metadata: Object.setPrototypeOf(metadata, null), dataOffset };
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((count) => Number.isInteger(count) && count >= 0);
}

function parseEntry(name: string, field: unknown): Entry {
  if (!isPlainObject(field)) throw rangeError(`the header has ${show(field)} in place of an object`);
  const { dtype: tag, shape: lengths, data_offsets: offsets } = field, dtype = DTYPE_OF_TAG.get(tag);
  if (typeof tag === "string" && OTHER_TAGS.test(tag)) {
    throw typeError(`the file holds ${show(tag)} values, which a tensor cannot hold`);
  }
  if (!dtype) throw rangeError(`${show(tag)} is not a safetensors dtype`);
  if (!isCounts(lengths)) throw rangeError(`the shape, ${show(lengths)}, is not a list of lengths`);
  if (!isCounts(offsets) || offsets.length !== 2) {
    throw rangeError(`data_offsets, ${show(offsets)}, is not a start and an end`);
  }
  const shape = checkShape(lengths), [start, end] = offsets, needed = sizeOf(shape) * DTYPES[dtype].bytes;
  if (end - start !== needed) {
    throw rangeError(`${dtype} of shape ${show(shape)} takes ${needed} bytes, not ${end - start}`);
  }
  return { name, dtype, shape, start, end };
}

/** The tensors of a header. The format requires that they cover the data exactly, with no gap or overlap. */
export function parseEntries({ fields }: Header, dataLength: number): Entry[] {
  const names = Object.keys(fields);
  checkEntryCount(names.length);
  const entries = names.map((name) => inEntry(name, () => parseEntry(name, fields[name])));
  let covered = 0;
  for (const { name, start, end } of entries.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start !== covered) {
      throw rangeError(
        `the data of ${show(name)} ${start < covered ? "overlaps another's" : "follows a gap"}`,
      );
    }
    covered = end;
  }
  if (covered !== dataLength) {
    const fault = covered > dataLength ? "is cut short" : "is too long";
    throw rangeError(`the file ${fault}: its tensors take ${covered} bytes, and it has ${dataLength}`);
  }
  return entries;
}

/** Spaces pad the header, so that the data starts at a multiple of 8. */
export function encodeHeader(entries: readonly Entry[], metadata: Metadata | undefined): Parts {
  const fields = entries.map((
    { name, dtype, shape, start, end },
  ) => [name, { dtype: TAGS[dtype], shape, data_offsets: [start, end] }]);
  const text = new TextEncoder().encode(
    JSON.stringify(Object.fromEntries([[METADATA_KEY, metadata], ...fields])),
  );
  const padding = new TextEncoder().encode(" ".repeat(-text.length & 7)),
    length = text.length + padding.length;
  checkHeaderLength(length);
  return [packUints([8, length]), text, padding];
}
