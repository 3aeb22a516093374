// What the formats share: their options, and the records of tensors by name that two of them hold.
import { withPart } from "../dispatch/context.ts";
import { backendFor } from "../dispatch/devices.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { checkOptions, isPlainObject } from "../ops/core/arguments.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";

/** Options of the functions that decode a file. */
export interface DecodeOptions {
  /** Where the values go. It defaults to the device of the last `init`. */
  readonly device?: string;
}

/** Tensors by name. A decoded one has no prototype, so `__proto__` and `toString` are names like any other. */
export type TensorRecord = Record<string, Tensor>;

const MAX_ENTRIES = 100_000;

/** The name of the device to decode to. */
export function checkDecodeOptions(options: unknown): string {
  return backendFor(checkOptions(options, ["device"]).device).device;
}

export function checkEntryCount(count: number): void {
  if (count > MAX_ENTRIES) throw rangeError(`${count} entries are past the limit of ${MAX_ENTRIES}`);
}

/** UTF-8 cannot hold half of a surrogate pair. */
export function checkText(text: string): void {
  if (!text.isWellFormed()) throw rangeError(`${show(text)} is not well-formed Unicode`);
}

/** Makes the errors of `fn` say which entry they are about. */
export function inEntry<R>(name: string, fn: () => R): R {
  return withPart(show(name), fn);
}

/** The live tensors of a record that is to be encoded. */
export function checkRecord(record: unknown): [name: string, t: Tensor][] {
  if (!isPlainObject(record)) {
    throw typeError(`expected a plain object of tensors by name, such as { x }, not ${show(record)}`);
  }
  const entries = Object.entries(record);
  checkEntryCount(entries.length);
  for (const [name, t] of entries) {
    checkText(name);
    inEntry(name, () => viewOf(t));
  }
  return entries as [string, Tensor][];
}

export function disposeRecord(record: TensorRecord): void {
  for (const t of Object.values(record)) t.dispose();
}
