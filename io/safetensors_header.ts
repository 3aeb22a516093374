// The part of a .safetensors file before its data: a 64-bit length and a JSON object.
import { type AnyDType, type DType, DTYPES } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkLimits, type Shape, sizeOf } from "../dispatch/layout.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { decodeJsonObject, packUints, type Parts, readUint } from "./bytes.ts";
import { refuseTorchFile } from "./pytorch.ts";
import { checkEntryCount, inEntry } from "./records.ts";
import { readRange, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";

export type Metadata = Record<string, string>;

/** One tensor, as the header describes it. */
export interface Placed {
  readonly name: string;
  /** The format's name for its dtype. */
  readonly tag: string;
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

const TAGS: Readonly<Partial<Record<AnyDType, string>>> = {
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
  complex64: "C64",
};
const DTYPE_OF_TAG = new Map<unknown, DType>(
  Object.entries(TAGS).map(([dtype, tag]) => [tag, dtype as DType]),
);
/** Complex numbers of another precision, and floats of at most 8 bits. */
const OTHER_TAGS = /^(C\d+|F[468](_\w+)?)$/;

function tagOf(dtype: DType): string {
  const tag = TAGS[dtype];
  if (tag) return tag;
  throw typeError(`the format has no ${dtype}; use astype("complex64"), or an .npz file`);
}

export function nameOfTag(tag: string): string {
  return DTYPE_OF_TAG.get(tag) ?? tag;
}

export function dtypeOfTag(tag: string): DType {
  const dtype = DTYPE_OF_TAG.get(tag);
  if (dtype) return dtype;
  if (OTHER_TAGS.test(tag)) throw typeError(`the file holds ${show(tag)} values, which a tensor cannot hold`);
  throw rangeError(`${show(tag)} is not a safetensors dtype`);
}

/** The format has no magic string, but a length far below 2^32 and then a brace or JSON's white space come close. */
export function isSafetensors(head: Uint8Array): boolean {
  return "{ \t\n\r".includes(String.fromCharCode(head[8])) && readUint(head, 4, 4) === 0;
}

export function isMetadata(value: unknown): value is Metadata {
  return isPlainObject(value) && Object.values(value).every((text) => typeof text === "string");
}

function checkHeaderLength(length: number): void {
  if (length > MAX_HEADER_BYTES) {
    throw rangeError(`a header of ${length} bytes is past the limit of ${MAX_HEADER_BYTES}`);
  }
}

export function* readHeader(file: Source): Steps<Header> {
  const cutShort = () => rangeError(`the file ends inside its header, after ${file.length} bytes`);
  if (file.length <= 8) throw cutShort();
  const head = yield* readRange(file, 0, 9);
  if (!isSafetensors(head)) {
    yield* refuseTorchFile(file);
    throw rangeError('this is not a .safetensors file: it does not start with a length and "{"');
  }
  const length = readUint(head, 0, 8), dataOffset = 8 + length;
  checkHeaderLength(length);
  if (dataOffset > file.length) throw cutShort();
  const fields = decodeJsonObject("the header", yield* readRange(file, 8, length));
  const metadata = fields[METADATA_KEY] ?? {};
  delete fields[METADATA_KEY];
  if (!isMetadata(metadata)) throw rangeError("the header's metadata is not an object of strings");
  return { fields, metadata: Object.setPrototypeOf(metadata, null), dataOffset };
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((count) => Number.isInteger(count) && count >= 0);
}

function parseField(name: string, field: unknown, dataLength: number): Placed {
  if (!isPlainObject(field)) throw rangeError(`the header has ${show(field)} in place of an object`);
  const { dtype: tag, shape, data_offsets: offsets } = field;
  if (typeof tag !== "string") throw rangeError(`${show(tag)} is not a safetensors dtype`);
  if (!isCounts(shape)) throw rangeError(`the shape, ${show(shape)}, is not a list of lengths`);
  const notOffsets = () => rangeError(`data_offsets, ${show(offsets)}, is not a start and an end`);
  if (!isCounts(offsets) || offsets.length !== 2) throw notOffsets();
  const [start, end] = offsets, dtype = DTYPE_OF_TAG.get(tag);
  // A tensor past the limits spoils only itself, provided that the file does hold it.
  if (end > dataLength) checkLimits(shape);
  const needed = dtype && sizeOf(shape) * DTYPES[dtype].bytes;
  if (dtype && end - start !== needed) {
    throw rangeError(`${dtype} of shape ${show(shape)} takes ${needed} bytes, not ${end - start}`);
  }
  if (end < start) throw notOffsets();
  return { name, tag, shape, start, end };
}

/** The tensors of a header. The format requires that they cover the data exactly, with no gap or overlap. */
export function parseFields(fields: Header["fields"], dataLength: number): Placed[] {
  const names = Object.keys(fields);
  checkEntryCount(names.length);
  const entries = names.map((name) => inEntry(name, () => parseField(name, fields[name], dataLength)));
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
export function encodeHeader(
  entries: readonly (Omit<Placed, "tag"> & { dtype: DType })[],
  metadata: Metadata | undefined,
): Parts {
  const fields = entries.map((
    { name, dtype, shape, start, end },
  ) => [name, { dtype: inEntry(name, () => tagOf(dtype)), shape, data_offsets: [start, end] }]);
  const text = new TextEncoder().encode(
    JSON.stringify(Object.fromEntries([[METADATA_KEY, metadata], ...fields])),
  );
  const padding = new TextEncoder().encode(" ".repeat(-text.length & 7)),
    length = text.length + padding.length;
  checkHeaderLength(length);
  return [packUints([8, length]), text, padding];
}
