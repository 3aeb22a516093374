// The entries of a file, whatever its format: choosing among them, and reading those that are chosen.
import type { Backend } from "../dispatch/backend.ts";
import { runUnnamed } from "../dispatch/context.ts";
import { backendFor } from "../dispatch/devices.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import type { Shape } from "../dispatch/layout.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import type { PartialUpload } from "../ops/core/upload.ts";
import { inEntry, quote, type TensorRecord } from "./records.ts";
import { inPart, type Steps } from "./steps.ts";
import { partBuffer, type StoredArray, uploadArray } from "./stored_array.ts";

/** What `inspectFile` tells of one entry of a file. */
export interface EntryInfo {
  /**
   * The dtype that it loads as. Where there is none, it is the file's own code, such as `"<U8"` or `"F8_E4M3"`,
   * or `"structured"` for records, or `"bytes"` for a member of an .npz that cannot be read as an array.
   */
  readonly dtype: string;
  /** The length of each axis. */
  readonly shape: Shape;
}

export interface Entry extends EntryInfo {
  /** Throws if no tensor can be made of it. */
  array(): StoredArray;
}

/** The entries of a file by name. A header is read only when it is asked for, so a bad one spoils no other. */
export type Catalog = ReadonlyMap<string, () => Steps<Entry>>;

export const RAW_BYTES = "bytes";

/** An entry of which only the length is known. */
export function unreadable(length: number, cause: string | RangeError): Entry {
  return {
    dtype: RAW_BYTES,
    shape: [length],
    array() {
      throw typeof cause === "string" ? rangeError(cause) : cause;
    },
  };
}

/** Picks the names to read from those of a file. */
export type Choice = (names: string[]) => readonly string[];

export function checkNames(names: unknown): Choice {
  if (names === undefined) return (all) => all;
  if (typeof names === "function") {
    return (all) =>
      all.filter((name) => {
        const passes = runUnnamed(() => names(name));
        if (passes instanceof Promise) throw typeError("the function given as names must not be async");
        return passes;
      });
  }
  const listed = Array.isArray(names) ? [...new Set(names)] : undefined;
  if (!listed?.every((name) => typeof name === "string")) {
    throw typeError(`names must be an array of strings or a function, not ${show(names)}`);
  }
  return () => listed;
}

function arrayOrAdvice(entry: Entry): StoredArray {
  try {
    return entry.array();
  } catch (error) {
    const advice = "the names option reads only the entries that you choose, and inspectFile lists them all";
    const Kind = error instanceof TypeError ? TypeError : RangeError;
    throw new Kind(`${(error as Error).message}; ${advice}`);
  }
}

/** Reads the headers of the chosen entries, so that a fault in the last is found before any data is read. */
export function* chooseArrays(catalog: Catalog, choose: Choice): Steps<Map<string, StoredArray>> {
  const all = [...catalog.keys()], arrays = new Map<string, StoredArray>();
  for (const name of choose(all)) {
    const describe = catalog.get(name);
    if (!describe) throw rangeError(`the file has no entry ${quote(name)}; it has ${show(all)}`);
    const entry = yield* inPart(quote(name), describe());
    arrays.set(name, inEntry(name, () => arrayOrAdvice(entry)));
  }
  return arrays;
}

type Uploads = ReadonlyMap<string, PartialUpload>;

/** Reads all the arrays or, after a failure, keeps none. */
export function* uploadArrays(arrays: ReadonlyMap<string, StoredArray>, backend: Backend): Steps<Uploads> {
  const uploads = new Map<string, PartialUpload>(), buffer = partBuffer([...arrays.values()]);
  try {
    for (const [name, array] of arrays) {
      uploads.set(name, yield* inPart(quote(name), uploadArray(array, backend, buffer)));
    }
    return uploads;
  } catch (error) {
    for (const upload of uploads.values()) upload.cancel();
    throw error;
  }
}

export function finishRecord(uploads: Uploads): TensorRecord {
  const record: TensorRecord = Object.create(null);
  for (const [name, upload] of uploads) record[name] = upload.finish();
  return record;
}

/** The work of a decoder of tensors by name. */
export function* decodeRecord(opening: Steps<Catalog>, options: unknown): Steps<TensorRecord> {
  const { device, names } = checkOptions(options, ["device", "names"]);
  const backend = backendFor(device), choose = checkNames(names);
  return finishRecord(yield* uploadArrays(yield* chooseArrays(yield* opening, choose), backend));
}
