// What the formats share: their options, and the names under which two of them hold tensors.
import { withPart } from "../dispatch/context.ts";
import type { AnyDType } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { isPlainObject } from "../ops/core/arguments.ts";
import { type Tensor, viewOf } from "../ops/core/tensor.ts";
import { mapLeaves, type Path } from "../transforms/walk.ts";

/** Options of the functions that decode a file. */
export interface DecodeOptions {
  /** Where the values go. It defaults to the device of the last `init`. */
  readonly device?: string;
}

/** Options of the functions that decode tensors by name. */
export interface DecodeRecordOptions extends DecodeOptions {
  /** The entries to read: those in a list, each of which must exist, or those that pass a test. It defaults to all. */
  readonly names?: readonly string[] | ((name: string) => boolean);
}

/** Tensors by name. A decoded one has no prototype, so `__proto__` and `toString` are names like any other. */
export type TensorRecord = Record<string, Tensor>;

/**
 * An array or object `T`, with `Tensor` in the place of each leaf.
 * @internal
 */
export type Branches<T> = T extends Tensor<AnyDType> | ((...args: never) => unknown) ? never
  : T extends object ? { readonly [Key in keyof T]: Tensor<AnyDType> | Branches<T[Key]> }
  : never;

/**
 * `T`, if it is arrays and objects of tensors. Unlike a type with an index signature, it admits interfaces.
 * @internal
 */
export type TensorTree<T> = T & Branches<T>;

const MAX_ENTRIES = 100_000;
const MAX_QUOTED = 256;

export function checkEntryCount(count: number): void {
  if (count > MAX_ENTRIES) throw rangeError(`${count} entries are past the limit of ${MAX_ENTRIES}`);
}

/** UTF-8 cannot hold half of a surrogate pair. */
export function checkText(text: string): void {
  if (!text.isWellFormed()) throw rangeError(`${show(text)} is not well-formed Unicode`);
}

/** A name for a message. Those of real models run past what `show` keeps, and differ at their ends. */
export function quote(name: string): string {
  return name.length <= MAX_QUOTED ? JSON.stringify(name) : show(name);
}

/** Makes the errors of `fn` say which entry they are about. */
export function inEntry<R>(name: string, fn: () => R): R {
  return withPart(quote(name), fn);
}

/** A tree like `tree`, in which each leaf is what `visit` makes of it and its dotted name. */
export function mapNamed(tree: unknown, visit: (leaf: unknown, name: string) => unknown): unknown {
  const paths = new Map<string, Path>();
  return mapLeaves([tree], ([leaf], path) => {
    const name = path.join("."), other = paths.get(name);
    if (other) {
      throw rangeError(`the paths ${show(other)} and ${show(path)} both give the name ${quote(name)}`);
    }
    checkEntryCount(paths.set(name, [...path]).size);
    return visit(leaf, name);
  });
}

/** The live tensors of a tree that is to be encoded. */
export function namedTensors(tree: unknown): [name: string, t: Tensor][] {
  if (!isPlainObject(tree) && !Array.isArray(tree)) {
    throw typeError(`expected an array or a plain object of tensors, such as { x }, not ${show(tree)}`);
  }
  const named: [string, Tensor][] = [];
  mapNamed(tree, (leaf, name) => {
    checkText(name);
    inEntry(name, () => viewOf(leaf));
    named.push([name, leaf as Tensor]);
  });
  return named;
}
