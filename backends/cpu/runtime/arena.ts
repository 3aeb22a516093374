// One Wasm memory, in which kernels find their operands. It works as a cache: blocks move in when a kernel needs
// them, and out to `ArrayBuffer`s when it is full.
import { PAGE_BYTES } from "../wasm/module.ts";
import { type Block, OUTSIDE } from "./block.ts";
import { Heap } from "./heap.ts";
import { CODE, END_MARGIN, HEAP } from "./layout.ts";
import { MAX_SMALL_BYTES, Nursery } from "./nursery.ts";

/** All that 32-bit addresses reach. */
export const MAX_HEAP_BYTES = 2 ** 32 - HEAP - END_MARGIN;
const MIN_HEAP_BYTES = 2 ** 27;

const litter: { last?: unknown[] } = {};

/**
 * Engines collect a step at a time, as objects are made. A loop over large tensors makes so few that a gigabyte of
 * dead buffers would wait for the last step.
 */
function keepCollectorGoing(movedBytes: number): void {
  for (let left = movedBytes; left >= 2 ** 20; left -= 2 ** 20) litter.last = new Array(2 ** 11);
}

export class Arena {
  readonly pages: number;
  readonly memory: WebAssembly.Memory;
  /** The control words and the parameters. */
  readonly words: Int32Array;
  readonly heap: Heap;
  readonly #buffer: ArrayBufferLike;
  readonly #nursery = new Nursery();

  /** As large as the system allows, up to `heapBytes`. It is undefined if that is too little to be of use. */
  static open(heapBytes: number): Arena | undefined {
    try {
      return new Arena(heapBytes);
    } catch {
      return heapBytes / 2 < MIN_HEAP_BYTES ? undefined : Arena.open(heapBytes / 2);
    }
  }

  private constructor(heapBytes: number) {
    const pages = this.pages = Math.ceil((HEAP + heapBytes + END_MARGIN) / PAGE_BYTES);
    this.memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    this.#buffer = this.memory.buffer;
    this.words = new Int32Array(this.#buffer, 0, CODE / 4);
    this.heap = new Heap(HEAP, heapBytes, this.moveOut);
  }

  bytesAt(address: number, length: number): Uint8Array {
    return new Uint8Array(this.#buffer, address, length);
  }

  /** Brings in all the blocks of one launch, unless together they are too large. */
  admit(blocks: readonly Block[], launch: number): boolean {
    let total = 0, missing = false;
    for (const block of blocks) {
      if (block.lastUse !== launch && block.size > MAX_SMALL_BYTES) total += block.size;
      block.lastUse = launch;
      missing ||= block.address === OUTSIDE;
    }
    if (!missing) return true;
    if (total > this.heap.capacity) return false;
    for (let i = 0; i < blocks.length; i++) {
      if (blocks[i].address !== OUTSIDE || this.#moveIn(blocks[i])) continue;
      // Once everything is out, the launch's own blocks lie side by side.
      if (blocks[i].size > MAX_SMALL_BYTES) this.heap.empty();
      else this.#nursery.empty(this.moveOut);
      i = -1;
    }
    return true;
  }

  #moveIn(block: Block): boolean {
    const address = (block.size > MAX_SMALL_BYTES ? this.heap : this.#nursery).take(block);
    if (address === undefined) return false;
    if (block.buffer) this.bytesAt(address, block.size).set(new Uint8Array(block.buffer));
    block.address = address;
    if (block.loans < 2) block.buffer = undefined;
    return true;
  }

  readonly moveOut = (block: Block): void => {
    if (!block.buffer) {
      const buffer = new ArrayBuffer(block.bufferSize);
      new Uint8Array(buffer).set(this.bytesAt(block.address, block.byteLength));
      block.buffer = buffer;
    }
    this.release(block);
    block.moves++;
    if (!this.heap.collects) keepCollectorGoing(block.size);
  };

  release(block: Block): void {
    if (block.tenancy) this.heap.give(block.tenancy);
    else this.#nursery.give(block);
    block.address = OUTSIDE;
    block.tenancy = undefined;
  }

  empty(): void {
    this.#nursery.empty(this.moveOut);
    this.heap.empty();
  }
}
