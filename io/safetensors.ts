import { DTYPES } from "../dispatch/dtype.ts";
import { rangeError, typeError } from "../dispatch/errors.ts";
import { checkLimits } from "../dispatch/layout.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineAsyncOp, defineOp } from "../ops/core/define_op.ts";
import { bytesUnder } from "../ops/core/host_values.ts";
import { joinParts, type Parts } from "./bytes.ts";
import { type Catalog, decodeRecord, type Entry } from "./entries.ts";
import {
  checkText,
  type DecodeRecordOptions,
  namedTensors,
  type TensorRecord,
  type TensorTree,
} from "./records.ts";
import {
  dtypeOfTag,
  encodeHeader,
  isMetadata,
  METADATA_KEY,
  nameOfTag,
  parseFields,
  type Placed,
  readHeader,
} from "./safetensors_header.ts";
import { ByteStream, type Source, sourceOf } from "./source.ts";
import { ready, runNow, type Steps } from "./steps.ts";

/** Options of `encodeSafetensors`. */
export interface SafetensorsOptions {
  /** Free text by key, which `decodeSafetensorsMetadata` gives back. */
  readonly metadata?: Readonly<Record<string, string>>;
}

function entryOf(file: Source, dataOffset: number, { tag, shape, start }: Placed): Entry {
  return {
    dtype: nameOfTag(tag),
    shape,
    array() {
      const dtype = dtypeOfTag(tag);
      checkLimits(shape);
      return { dtype, shape, open: () => new ByteStream(file, dataOffset + start) };
    },
  };
}

export function* openSafetensors(file: Source): Steps<Catalog> {
  const { fields, dataOffset } = yield* readHeader(file);
  const tensors = parseFields(fields, file.length - dataOffset);
  return new Map(tensors.map((placed) => [placed.name, () => ready(entryOf(file, dataOffset, placed))]));
}

/**
 * The tensors in a .safetensors file, by name. Floats of at most 8 bits are a `TypeError`,
 * unless `names` leaves them out. A malformed or truncated file, or a header of over 16 MiB, is a `RangeError`.
 *
 * ```ts
 * const { x } = decodeSafetensors(await encodeSafetensors({ x: tensor([1, 2]) }));
 * await x.toArray(); // [1, 2]
 * ```
 */
export const decodeSafetensors: (
  bytes: ArrayBufferView | ArrayBufferLike,
  options?: DecodeRecordOptions,
) => TensorRecord = defineOp(
  "decodeSafetensors",
  (bytes, options) => runNow(decodeRecord(openSafetensors(sourceOf(bytesUnder(bytes))), options)),
);

/**
 * The metadata of a .safetensors file, empty if it has none. `bytes` may stop after the header.
 *
 * ```ts
 * const bytes = await encodeSafetensors({ x: zeros(2) }, { metadata: { epoch: "3" } });
 * decodeSafetensorsMetadata(bytes).epoch; // "3"
 * ```
 */
export const decodeSafetensorsMetadata: (bytes: ArrayBufferView | ArrayBufferLike) => Record<string, string> =
  defineOp("decodeSafetensorsMetadata", (bytes) => runNow(readHeader(sourceOf(bytesUnder(bytes)))).metadata, {
    surplus: "refused",
  });

export async function safetensorsParts(tensors: unknown, options: unknown): Promise<Parts> {
  const { metadata } = checkOptions(options, ["metadata"]);
  if (metadata !== undefined && !isMetadata(metadata)) {
    throw typeError("the metadata must be a plain object of strings");
  }
  for (const text of Object.entries(metadata ?? {}).flat()) checkText(text);
  const entries = namedTensors(tensors).map(([name, t]) => {
    if (name === METADATA_KEY) throw rangeError(`the format keeps the name ${name} for its metadata`);
    return { name, t, dtype: t.dtype, shape: t.shape, width: DTYPES[t.dtype].bytes, start: 0, end: 0 };
  });
  // With the widest elements first, every tensor is aligned for a reader that maps the file.
  const stored = entries.toSorted((a, b) => b.width - a.width);
  let at = 0;
  for (const entry of stored) {
    entry.start = at;
    entry.end = at += entry.t.size * entry.width;
  }
  return [...encodeHeader(entries, metadata), ...await Promise.all(stored.map(({ t }) => t.bytes()))];
}

/**
 * The bytes of a .safetensors file. It holds every dtype but complex128, under any name but `__metadata__`.
 * Nested tensors get dotted names.
 *
 * ```ts
 * const bytes = await encodeSafetensors({ x: zeros(2), y: ones(3) });
 * Object.keys(decodeSafetensors(bytes)); // ["x", "y"]
 * ```
 */
export const encodeSafetensors: <T>(
  tensors: Readonly<TensorRecord> | TensorTree<T>,
  options?: SafetensorsOptions,
) => Promise<Uint8Array<ArrayBuffer>> = defineAsyncOp(
  "encodeSafetensors",
  (tensors, options) => safetensorsParts(tensors, options).then(joinParts),
);
