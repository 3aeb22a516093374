import { Executable, type Step } from "./executable.ts";
import { type Frame, type Outline, outlineKey } from "./outline.ts";

/** An executable is about as large as its key, so this bounds the cache's memory. */
const MAX_KEY_CHARACTERS = 2 ** 21;
/** Few offsets need a plan of their own, as when a slice of a flattened result crosses the end of a row. */
const MAX_VARIANTS = 4;

/** Keeps the executables that were used last, by the structure of their graphs. */
export class ExecutableCache {
  readonly #variants = new Map<string, Executable[]>();
  #characters = 0;

  constructor(
    readonly plan: (outline: Outline) => readonly Step[],
    readonly maxCharacters: number = MAX_KEY_CHARACTERS,
  ) {}

  get(outline: Outline, frame: Frame): Executable {
    const key = outlineKey(outline), variants = this.#variants.get(key) ?? [];
    // The first that suits is taken and none is replaced, so a call keeps its kernels, and a float sum its bits.
    let found = variants.find((executable) => executable.suits(frame));
    if (!found) {
      found = new Executable(this.plan(outline), frame.offsets);
      if (variants.length < MAX_VARIANTS) this.#characters += key.length, variants.push(found);
    }
    // A map keeps its entries in the order they were added.
    this.#variants.delete(key);
    this.#variants.set(key, variants);
    if (this.#characters > this.maxCharacters) this.#evictBefore(key);
    return found;
  }

  #evictBefore(newest: string): void {
    for (const [oldest, { length }] of this.#variants) {
      if (this.#characters <= this.maxCharacters || oldest === newest) return;
      this.#characters -= oldest.length * length;
      this.#variants.delete(oldest);
    }
  }
}
