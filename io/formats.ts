// The formats of files, and how a file's is told.
import { rangeError } from "../dispatch/errors.ts";
import { type Parts, startsWith } from "./bytes.ts";
import type { Catalog, Entry } from "./entries.ts";
import { type OpenFile, pathBeside } from "./file_system.ts";
import { npyParts, openNpy } from "./npy.ts";
import { NPY_MAGIC } from "./npy_header.ts";
import { npzParts, openNpz } from "./npz.ts";
import { refuseTorchPickle } from "./pytorch.ts";
import { openSafetensors, safetensorsParts } from "./safetensors.ts";
import { isSafetensors } from "./safetensors_header.ts";
import { openIndex } from "./shards.ts";
import { readRange, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import { isZip } from "./zip_reader.ts";

/** One array, or several by name. */
export type Contents = Entry | Catalog;

interface Format {
  readonly name: string;
  recognize(head: Uint8Array): boolean;
  open(file: Source): Steps<Contents>;
  encode(value: unknown, options: unknown): Promise<Parts>;
}

export const FORMATS: readonly Format[] = [
  { name: "npy", recognize: (head) => startsWith(head, NPY_MAGIC), open: openNpy, encode: npyParts },
  { name: "npz", recognize: isZip, open: openNpz, encode: npzParts },
  { name: "safetensors", recognize: isSafetensors, open: openSafetensors, encode: safetensorsParts },
];
export const CHOICES = "npy, npz or safetensors";

/** So many of a file's first bytes tell its format. */
const HEAD_BYTES = 32;

export function isCatalog(contents: Contents): contents is Catalog {
  return contents instanceof Map;
}

export function formatOfPath(path: string): Format | undefined {
  return FORMATS.find(({ name }) => path.toLowerCase().endsWith(`.${name}`));
}

export function* openContents(path: string, open: OpenFile): Steps<Contents> {
  const file = yield* open(path), head = yield* readRange(file, 0, HEAD_BYTES);
  // Where the bytes show no format, the extension's reader says best what is wrong.
  const format = FORMATS.find(({ recognize }) => recognize(head)) ?? formatOfPath(path);
  if (format) return yield* format.open(file);
  yield* refuseTorchPickle(file);
  if (!/\.json$/i.test(path)) throw rangeError(`${JSON.stringify(path)} is not an ${CHOICES} file`);
  return yield* openIndex(file, function* (shard) {
    return yield* openSafetensors(yield* open(pathBeside(path, shard)));
  });
}
