import type { Backend, InitOptions } from "../../../dispatch/backend.ts";
import { findCollector } from "../../../dispatch/collector.ts";
import { messageFor } from "../../../dispatch/context.ts";
import { IdleWatch } from "../../../dispatch/idle.ts";
import { abilities } from "./abilities.ts";
import { Arena, MAX_HEAP_BYTES } from "./arena.ts";
import { Block, OUTSIDE } from "./block.ts";
import { CONTROL, MAX_THREADS } from "./layout.ts";
import { MAX_SMALL_BYTES } from "./nursery.ts";
import type { Recorder } from "./recorder.ts";
import { Scouting } from "./scouting.ts";
import { type Binary, type Run, ThreadFault, Threads } from "./threads.ts";
import { canStartThreads } from "./worker.ts";

export interface Compiled extends Binary {
  readonly module: WebAssembly.Module;
  /** How many words its parameters take, and which of those hold the address of each view. */
  readonly parameterWords: number;
  readonly addressWords: readonly number[];
  readonly hasScouts: boolean;
}

/** For tests: they reach the rare paths with small tensors and short waits. */
export interface Settings {
  readonly heapBytes?: number;
  readonly patienceMs?: number;
}

/** An arena, with all that is bound to its memory. */
interface Machine {
  readonly arena: Arena;
  readonly threads: Threads;
  readonly runs: WeakMap<Compiled, Run>;
}

/** Dropped memory goes back to the system only in a full collection. One is asked for after this much. */
const MAX_DROPPED_BYTES = 2 ** 25;
/** Less is not worth a timer, which `deno test --sanitize-ops` takes for a leak. */
const MIN_RETURNED_BYTES = 2 ** 20;
/** The threads hold the memory until they have ended. */
const THREADS_END_MS = 250;

/** The CPU backend. There is one instance whatever the options, so that all its tensors mix. */
export class Cpu implements Backend<Block> {
  readonly device = "cpu";
  /** Set while a compiled step first runs. */
  recorder: Recorder | undefined;
  #portable = false;
  #maxThreads = 1;
  /** It is null where there can be none. */
  #machine: Machine | null | undefined;
  #launches = 0;
  #droppedBytes = 0;
  readonly #scouting = new Scouting();
  readonly #idle = new IdleWatch(() => this.rest());
  readonly #dropped = new IdleWatch(() => findCollector()?.major(), THREADS_END_MS);

  constructor(readonly settings: Settings = {}) {
    this.configure({});
  }

  configure({ portable = false, threads = Infinity }: InitOptions): void {
    const cores = globalThis.navigator?.hardwareConcurrency ?? 1;
    this.#portable = portable;
    this.#maxThreads = portable || !canStartThreads() ? 1 : Math.min(threads, cores, MAX_THREADS);
    this.#machine?.arena.heap.allowCollecting(!portable);
  }

  get maxThreads(): number {
    return this.#maxThreads;
  }

  /** Whether kernels may use relaxed SIMD, which rounds a fast product and the sum after it as one. */
  get relaxed(): boolean {
    return !this.#portable && abilities().relaxed;
  }

  get description(): string {
    if (this.#machine === null || !abilities().wasm) {
      return "CPU (JavaScript, one thread: WebAssembly is not available)";
    }
    const most = this.#maxThreads, used = Math.min(this.#machine?.threads.used ?? 1, most);
    return `CPU (WebAssembly with SIMD, ${most === 1 ? "one thread" : `${used} of ${most} threads in use`})`;
  }

  /** It is opened when first needed. Without one, no kernel of this backend can run. */
  get arena(): Arena | undefined {
    if (this.#machine === undefined) {
      const { heapBytes = MAX_HEAP_BYTES, patienceMs } = this.settings;
      const arena = abilities().wasm ? Arena.open(heapBytes) : undefined;
      this.#machine = arena ? { arena, threads: new Threads(arena, patienceMs), runs: new WeakMap() } : null;
      arena?.heap.allowCollecting(!this.#portable);
      if (!arena && abilities().wasm) this.#idle.touch();
    }
    return this.#machine?.arena;
  }

  get pooledBytes(): number {
    const heap = this.#machine?.arena.heap;
    return heap ? heap.touched - heap.held : 0;
  }

  allocate(byteLength: number): Block {
    const block = new Block(byteLength);
    this.recorder?.temporaries.add(block);
    return block;
  }

  write(block: Block, bytes: Uint8Array): void {
    if (block.size > MAX_SMALL_BYTES) this.admit([block]);
    this.bytesOf(block).set(bytes);
  }

  writePart(block: Block, byteOffset: number, bytes: Uint8Array): void {
    // Pushing others out of the arena would hold their bytes twice.
    const moveIn = byteOffset === 0 && block.size > MAX_SMALL_BYTES && this.arena?.heap.hasRoom(block.size);
    if (moveIn) this.admit([block]);
    this.bytesOf(block).set(bytes, byteOffset);
  }

  read(block: Block, byteOffset: number, byteLength: number): Promise<Uint8Array<ArrayBuffer>> {
    return Promise.resolve(this.readNow(block, byteOffset, byteLength));
  }

  readNow(block: Block, byteOffset: number, byteLength: number): Uint8Array<ArrayBuffer> {
    return this.bytesOf(block).slice(byteOffset, byteOffset + byteLength);
  }

  free(block: Block): void {
    if (block.tenancy) this.#noteWork();
    if (block.address !== OUTSIDE) this.#machine!.arena.release(block);
    block.buffer = undefined;
  }

  /** A block's bytes wherever they lie, until the next launch. */
  bytesOf(block: Block): Uint8Array {
    this.#spoil();
    return block.address === OUTSIDE
      ? new Uint8Array(this.bufferOf(block))
      : this.#machine!.arena.bytesAt(block.address, block.size);
  }

  /** Moves a block out of the arena. */
  bufferOf(block: Block): ArrayBuffer {
    this.#spoil();
    if (block.address !== OUTSIDE) this.#machine!.arena.moveOut(block);
    return block.buffer ??= new ArrayBuffer(block.bufferSize);
  }

  /** The same for a block that is only read. If that happens again and again, it keeps a copy in both places. */
  lend(block: Block): ArrayBuffer {
    this.#spoil();
    if (block.buffer) return block.buffer;
    block.loans++;
    return this.bufferOf(block);
  }

  /** Gives the blocks of one launch their addresses, unless they cannot all be in the arena at once. */
  admit(blocks: readonly Block[]): boolean {
    const { arena } = this;
    if (!arena?.admit(blocks, ++this.#launches)) return false;
    if (arena.heap.held > 0) this.#noteWork();
    return true;
  }

  #spoil(): void {
    if (this.recorder) this.recorder.isSpoilt = true;
  }

  #noteWork(): void {
    if (this.#machine!.arena.heap.touched >= MIN_RETURNED_BYTES) this.#idle.touch();
  }

  /** Runs a kernel whose blocks have been admitted, and whose parameters have been written. It gives the flag. */
  run(kernel: Compiled, tasks: number): boolean {
    const { arena: { memory, words }, threads, runs } = this.#machine!;
    let run = runs.get(kernel);
    if (!run) {
      runs.set(kernel, run = new WebAssembly.Instance(kernel.module, { env: { memory } }).exports.run as Run);
    }
    words[CONTROL.flag] = 0;
    try {
      const launch = (run: Run): void => threads.run(kernel, run, tasks, this.#maxThreads);
      if (kernel.hasScouts) this.#scouting.run(words, tasks / this.#maxThreads, run, launch);
      else launch(run);
    } catch (error) {
      if (!(error instanceof ThreadFault)) throw error;
      // The thread may yet write, so the tensors leave its memory.
      this.#drop();
      throw new Error(
        messageFor(`${error.message}; the other tensors are unharmed, and the op can be tried again`),
      );
    }
    if (words[CONTROL.flag] === 0) return false;
    this.#spoil();
    return true;
  }

  /** Ends the threads and, since an arena cannot shrink, leaves one that is partly unused. */
  rest(): void {
    // An arena that could not be had may be there now.
    if (!this.#machine) return void (this.#machine = undefined);
    const { arena: { heap }, threads } = this.#machine;
    threads.stop();
    if (heap.held > MAX_DROPPED_BYTES) heap.collect();
    // Moving the tensors out and in again must be worth it.
    if (heap.held > MAX_DROPPED_BYTES && heap.touched < 1.25 * heap.held && heap.collects) return;
    try {
      this.#drop();
    } catch {
      // There is no memory to move the tensors to, so they stay. An error in a timer would end the program.
    }
  }

  #drop(): void {
    const { arena, threads } = this.#machine!;
    threads.stop();
    arena.empty();
    this.#machine = undefined;
    this.#droppedBytes += arena.heap.touched;
    if (this.#portable || this.#droppedBytes < MAX_DROPPED_BYTES) return;
    this.#droppedBytes = 0;
    this.#dropped.touch();
  }
}
