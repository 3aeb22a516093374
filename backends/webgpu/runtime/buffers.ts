import { WINDOW_ALIGNMENT } from "../../../dispatch/windows.ts";
import type { Abilities } from "./abilities.ts";
import { makeBallast } from "./ballast.ts";
import { type Check, checkNow, type FaultRecord, PASSED } from "./faults.ts";

/** A `GPUBuffer` of one of the pool's sizes. Whatever holds the buffer must hold this whole object. */
export interface Slab {
  readonly id: number;
  readonly buffer: GPUBuffer;
  readonly size: number;
  /**
   * Never touched, so it takes no real memory. V8 does not know a `GPUBuffer`'s size, and without this would
   * see no reason to collect the tensors that a program forgets to dispose.
   */
  readonly ballast: ArrayBuffer | undefined;
  readonly allocation: Check;
  /** The last batch that used it. */
  batch: number;
  /** Whether it has been freed or donated before. A program that disposes nothing has no such slab. */
  recycled: boolean;
  /** Whether the buffer is the user's, and so is never written, pooled or destroyed. */
  readonly borrowed?: boolean;
}

/** The memory of one storage. An empty one has no slab. */
export interface GpuMemory {
  readonly slab: Slab | undefined;
  faults: FaultRecord;
}

/** A range of memory that a kernel sees as an array. */
export interface Binding {
  readonly memory: GpuMemory;
  readonly byteOffset: number;
  readonly byteLength: number;
}

/** The pool keeps this much, or four of its largest slab if that is more. */
const POOL_BYTES = 2 ** 30;
const POOL_SLABS = 4096;

/** Eight sizes to each doubling: little is wasted, yet tensors of nearly one size share slabs. */
function sizeClass(byteLength: number): number {
  const step = Math.max(WINDOW_ALIGNMENT, 2 ** (Math.floor(Math.log2(byteLength)) - 3));
  return Math.ceil(byteLength / step) * step;
}

/** What the pool tells its owner. */
export interface PoolEvents {
  created(slab: Slab): void;
  /** The slab has left the pool for good, and should be destroyed. */
  retired(slab: Slab): void;
  /** The pool has been emptied to make room. Whatever else can be given back should be. */
  exhausted(): void;
}

/** Keeps freed slabs for reuse. The queue runs in order, so a slab can be reused at once. */
export class BufferPool {
  bytes = 0;
  #count = 0;
  #nextId = 0;
  /** By size. The size that was least recently added to comes first. */
  readonly #free = new Map<number, Slab[]>();
  #latestSize = 0;

  constructor(readonly device: GPUDevice, readonly abilities: Abilities, readonly events: PoolEvents) {}

  take(byteLength: number): Slab {
    const size = Math.min(sizeClass(byteLength), this.abilities.maxBufferBytes), free = this.#free.get(size);
    while (free?.length) {
      const slab = this.#forget(free.pop()!);
      if (!slab.allocation.failed) return slab;
      this.events.retired(slab);
    }
    let slab = this.#create(size);
    if (slab.allocation.failed) {
      this.makeRoom();
      slab = this.#create(size);
    }
    if (slab.allocation.fault === undefined) slab.allocation.settled.then(this.#afterAllocation);
    this.events.created(slab);
    return slab;
  }

  /** One of the slabs with these numbers, if it is free. */
  takeKnown(size: number, ids: readonly number[]): Slab | undefined {
    const free = this.#free.get(size) ?? [];
    for (const id of ids) {
      const at = free.findIndex((slab) => slab.id === id && !slab.allocation.failed);
      if (at >= 0) return this.#forget(free.splice(at, 1)[0]);
    }
    return undefined;
  }

  #create(size: number): Slab {
    const { device, abilities } = this,
      usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    let buffer!: GPUBuffer;
    const allocation = checkNow(
      device,
      `allocate ${size} bytes`,
      abilities.earlyErrors,
      () => buffer = device.createBuffer({ size, usage }),
    );
    return {
      id: this.#nextId++,
      buffer,
      size,
      ballast: makeBallast(size),
      allocation,
      batch: -1,
      recycled: false,
    };
  }

  /** Gives back all the memory that is only kept for speed. */
  makeRoom(): void {
    this.trim(0);
    this.events.exhausted();
  }

  /**
   * Where a failure shows late, making room helps the user's own next try. A closure made in `take` would hold
   * the buffer until the program next waits.
   */
  readonly #afterAllocation = (fault: Error | null): void => {
    if (fault) this.makeRoom();
  };

  borrow(buffer: GPUBuffer): Slab {
    return {
      id: this.#nextId++,
      buffer,
      size: buffer.size,
      ballast: undefined,
      allocation: PASSED,
      batch: -1,
      recycled: false,
      borrowed: true,
    };
  }

  /** With `last`, others take it only when its size has no other. */
  give(slab: Slab, options?: { last: boolean }): void {
    const free = this.#free.get(slab.size) ?? [];
    if (slab.size !== this.#latestSize) this.#free.delete(slab.size);
    this.#free.set(this.#latestSize = slab.size, free);
    if (options?.last) free.unshift(slab);
    else free.push(slab);
    slab.recycled = true;
    this.bytes += slab.size;
    this.#count++;
    if (this.bytes <= POOL_BYTES && this.#count <= POOL_SLABS) return;
    let largest = 0;
    for (const [size, slabs] of this.#free) if (slabs.length > 0) largest = Math.max(largest, size);
    this.trim(Math.max(POOL_BYTES, 4 * largest));
  }

  /** Retires slabs, those of long unused sizes first, until at most `maxBytes` are left. */
  trim(maxBytes: number): void {
    for (const free of this.#free.values()) {
      while (free.length > 0 && (this.bytes > maxBytes || this.#count > POOL_SLABS)) {
        this.events.retired(this.#forget(free.shift()!));
      }
    }
  }

  #forget(slab: Slab): Slab {
    this.bytes -= slab.size;
    this.#count--;
    return slab;
  }
}
