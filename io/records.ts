// What the formats share: their options, and the records of tensors by name that two of them hold.
import { backendFor } from "../dispatch/devices.ts";
import { blame, rangeError, show, typeError } from "../dispatch/errors.ts";
import { refuseWhileRecording } from "../dispatch/graph/recording.ts";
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
export function checkDecodeOptions(op: string, options: unknown): string {
  return backendFor(op, checkOptions(op, options, ["device"]).device).device;
}

export function checkEntryCount(op: string, count: number): void {
  if (count > MAX_ENTRIES) throw rangeError(op, `${count} entries are past the limit of ${MAX_ENTRIES}`);
}

/** UTF-8 cannot hold half of a surrogate pair. */
export function checkText(op: string, text: string): void {
  if (!text.isWellFormed()) throw rangeError(op, `${show(text)} is not well-formed Unicode`);
}

/** Makes an error of ours say which entry it is about. */
export function inEntry(name: string, error: unknown): unknown {
  if (error instanceof TypeError || error instanceof RangeError) {
    error.message = error.message.replace(/^Cannot run \w+:/, (start) => `${start} in ${show(name)},`);
  }
  return error;
}

/** The live tensors of a record that is to be encoded. */
export function checkRecord(op: string, record: unknown): [name: string, t: Tensor][] {
  if (!isPlainObject(record)) {
    throw typeError(op, `expected a plain object of tensors by name, such as { x }, not ${show(record)}`);
  }
  const entries = Object.entries(record);
  checkEntryCount(op, entries.length);
  for (const [name, t] of entries) {
    checkText(op, name);
    try {
      viewOf(op, t);
    } catch (error) {
      throw inEntry(name, error);
    }
  }
  return entries as [string, Tensor][];
}

export function disposeRecord(record: TensorRecord): void {
  for (const t of Object.values(record)) t.dispose();
}

/** Runs the body of an asynchronous op. Inside a fused function it throws at once. Other errors reject. */
export function runAsync<R>(op: string, body: () => Promise<R>): Promise<R> {
  refuseWhileRecording(op);
  return new Promise<R>((resolve) => resolve(body())).catch((error) => Promise.reject(blame(op, error)));
}
