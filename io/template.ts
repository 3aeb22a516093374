// The `like` option of `load`: a tree that says which tensors to read, and how to arrange them.
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { sameShape } from "../dispatch/layout.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";
import type { EntryInfo } from "./entries.ts";
import { mapNamed, quote, type TensorRecord } from "./records.ts";

/** It keeps nothing of `like`, which may change or be disposed during the load. */
export class Template {
  readonly isOneTensor: boolean;
  readonly #wanted = new Map<string, EntryInfo>();
  /** The tree, with names for its tensors. */
  readonly #outline: unknown;

  constructor(like: unknown) {
    this.isOneTensor = isTensor(like);
    this.#outline = mapNamed(like, (leaf, name) => {
      if (!isTensor(leaf)) {
        throw typeError(`like must hold only tensors, not ${show(leaf)}${name && ` at ${quote(name)}`}`);
      }
      this.#wanted.set(name, { dtype: leaf.dtype, shape: leaf.shape });
      return name;
    });
  }

  get names(): string[] {
    return [...this.#wanted.keys()];
  }

  check(name: string, found: EntryInfo): void {
    const { dtype, shape } = this.#wanted.get(name)!;
    if (found.dtype !== dtype) throw typeError(`the file has dtype ${found.dtype}, but like has ${dtype}`);
    if (!sameShape(found.shape, shape)) {
      throw rangeError(`the file has shape ${show(found.shape)}, but like has ${show(shape)}`);
    }
  }

  arrange(record: TensorRecord): unknown {
    return mapNamed(this.#outline, (_, name): Tensor => record[name]);
  }
}
