// Lets a kernel report bad input that only it can see, such as an index out of range.
import { currentOp, runAs } from "../../../dispatch/context.ts";
import type { Binding, BufferPool, GpuMemory } from "./buffers.ts";
import { Check } from "./faults.ts";
import type { Queue } from "./queue.ts";
import type { Reader } from "./reader.ts";

/** A word that a kernel sets on finding bad input. Whatever that kernel writes then rejects when read. */
export interface Flag extends Binding {
  readonly word: number;
  /** Takes another flag for the same error. */
  readonly again: () => Flag;
}

export function isFlag(binding: Binding): binding is Flag {
  return "again" in binding;
}

const PAGE_WORDS = 1024, PAGE_BYTES = PAGE_WORDS * 4;

interface Page {
  readonly memory: GpuMemory;
  readonly words: PromiseWithResolvers<Uint32Array>;
  used: number;
}

/** Kept apart so that the callbacks hold nothing but the error's maker, and the name of the op that is running. */
function checkOf(
  words: Promise<Uint32Array>,
  word: number,
  error: () => Error,
  evidence: () => boolean,
): Check {
  const op = currentOp();
  return new Check(
    words.then((values) => values[word] ? runAs(op, error) : null, (fault) => fault),
    evidence,
  );
}

/** Hands out flags a page at a time. A page is read back when it is full, or along with the next read. */
export class Flags {
  #page: Page | undefined;

  constructor(readonly pool: BufferPool, readonly queue: Queue, readonly reader: Reader) {}

  /** The flag must be launched with before the next one is taken. */
  take(error: () => Error): Flag {
    if (this.#page?.used === PAGE_WORDS) this.collect();
    const page = this.#page ??= this.#newPage(), word = page.used++;
    // A record of its own, or the ops that share the page would inherit each other's faults.
    const { slab, faults } = page.memory;
    const memory = {
      slab,
      faults: [...faults, checkOf(page.words.promise, word, error, this.#isClear.bind(this, page, word))],
    };
    // All of a page is bound, so that one bind group serves each of its flags.
    return {
      memory,
      byteOffset: 0,
      byteLength: PAGE_BYTES,
      word,
      again: this.#takeAs.bind(this, currentOp(), error),
    };
  }

  #takeAs(op: string, error: () => Error): Flag {
    return runAs(op, () => this.take(error));
  }

  /** Starts to read back the flags that have been taken, which settles their checks. */
  collect(): void {
    const page = this.#page;
    if (!page) return;
    this.#page = undefined;
    const read = this.reader.read(page.memory, 0, page.used * 4);
    page.words.resolve(
      read.then(({ buffer }) => new Uint32Array(buffer)).finally(() => this.pool.give(page.memory.slab!)),
    );
  }

  #isClear(page: Page, word: number): boolean {
    return page === this.#page && this.reader.readNow(page.memory, word * 4, 4)?.[0] === 0;
  }

  #newPage(): Page {
    const slab = this.pool.take(PAGE_BYTES), memory = { slab, faults: [slab.allocation] };
    this.queue.upload(memory, new Uint8Array(PAGE_BYTES));
    return { memory, words: Promise.withResolvers(), used: 0 };
  }
}
