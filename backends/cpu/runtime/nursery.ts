// The part of the arena for small blocks. When it is full they all move out, and those still in use come back.
import { ALIGNMENT, type Block } from "./block.ts";
import { NURSERY, NURSERY_BYTES } from "./layout.ts";

/** Up to this size, copying a forgotten block out costs less than asking the collector about it. */
export const MAX_SMALL_BYTES = 4096;

const slotOf = (address: number): number => (address - NURSERY) / ALIGNMENT;

export class Nursery {
  /** By address. */
  readonly #blocks = new Array<Block | undefined>(NURSERY_BYTES / ALIGNMENT).fill(undefined);
  /** Freed addresses, by size. */
  #free: number[][] = [];
  #top = NURSERY;

  take(block: Block): number | undefined {
    const { size } = block;
    let address = this.#free[size / ALIGNMENT]?.pop();
    if (address === undefined) {
      if (this.#top + size > NURSERY + NURSERY_BYTES) return undefined;
      address = this.#top;
      this.#top += size;
    }
    this.#blocks[slotOf(address)] = block;
    return address;
  }

  give({ address, size }: Block): void {
    this.#blocks[slotOf(address)] = undefined;
    (this.#free[size / ALIGNMENT] ??= []).push(address);
  }

  /** `moveOut` must give each block back. */
  empty(moveOut: (block: Block) => void): void {
    for (let slot = slotOf(this.#top) - 1; slot >= 0; slot--) {
      const block = this.#blocks[slot];
      if (block) moveOut(block);
    }
    this.#free = [];
    this.#top = NURSERY;
  }
}
