import type { Backend } from "../../../dispatch/backend.ts";
import type { Fuser } from "../../../dispatch/graph/run.ts";
import { IdleWatch } from "../../../dispatch/idle.ts";
import type { Kernel } from "../../../compiler/ir/nodes.ts";
import type { Abilities, Stats } from "./abilities.ts";
import type { OpenDevice } from "./adapter.ts";
import { BufferPool, type GpuMemory, type Slab } from "./buffers.ts";
import { type FaultRecord, SOUND, watch } from "./faults.ts";
import { Flags } from "./flags.ts";
import { PipelineCache } from "./pipelines.ts";
import { Queue } from "./queue.ts";
import { Reader } from "./reader.ts";
import type { Launch, Recorder } from "./replay.ts";

/** A loss is announced a turn of the event loop after the calls that meet it. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

export type GpuFuser = Required<Omit<Fuser, "repeatable">>;

/** What the registry's entries pass their calls on to. */
interface Code {
  readonly kernels: Readonly<Record<string, (work: never) => void>>;
  readonly fuser: GpuFuser;
}

/** The WebGPU backend: one device, with its memory, pipelines and queue. */
export class Gpu implements Backend<GpuMemory> {
  readonly device = "webgpu";
  readonly description: string;
  readonly stats: Stats = { pipelines: 0, dispatches: 0, buffers: 0, bindGroups: 0, submits: 0 };
  readonly pipelines: PipelineCache;
  readonly queue: Queue;
  readonly reader: Reader;
  readonly pool: BufferPool;
  readonly flags: Flags;
  /** Told of each launch while a fused call is being explained. */
  onLaunch: ((kernel: Kernel) => void) | undefined;
  onWrittenLaunch: ((name: string, wgsl: string) => void) | undefined;
  /** Set during the run of a graph that is to be replayed. */
  recorder: Recorder | undefined;
  readonly #idle = new IdleWatch(() => this.pool.makeRoom());
  #abilities: Abilities;
  #loss: Error | undefined;

  constructor({ device, description, abilities }: OpenDevice, readonly code: Code) {
    this.description = description;
    this.#abilities = abilities;
    this.pipelines = new PipelineCache(device, this.stats);
    this.queue = new Queue(device, abilities.maxWorkgroups, this.stats);
    this.reader = new Reader(this.queue, {
      device,
      earlyErrors: abilities.earlyErrors,
      makeRoom: () => this.pool.makeRoom(),
    });
    this.pool = new BufferPool(device, abilities, {
      created: (slab) => {
        this.stats.buffers++;
        this.queue.pressure.add(slab.size);
        this.queue.account(slab.size);
      },
      retired: (slab) => this.queue.destroy(slab),
      exhausted: () => {
        this.queue.flush();
        this.queue.bindGroups.clear();
        this.reader.trim();
        // Deno frees a destroyed buffer only once it has seen the work that used it end.
        this.queue.drain();
      },
    });
    this.flags = new Flags(this.pool, this.queue, this.reader);
    device.lost.then(({ reason, message }) => {
      this.#loss = new Error(`The GPU was lost (${message || reason}); call init again to get a working one`);
      this.#idle.cancel();
      this.pool.trim(0);
      this.queue.bindGroups.clear();
      this.pipelines.clear();
    });
  }

  get abilities(): Abilities {
    return this.#abilities;
  }

  /** Gives up abilities that failed their self-test. */
  withdraw(abilities: Partial<Abilities>): void {
    this.#abilities = { ...this.#abilities, ...abilities };
    this.pipelines.clear();
  }

  get maxBytes(): number {
    return this.#abilities.maxBufferBytes;
  }

  get pooledBytes(): number {
    return this.pool.bytes;
  }

  get lost(): boolean {
    return this.#loss !== undefined;
  }

  /** Deno notices a loss only when a call meets it, so this makes one. */
  async noticeLoss(): Promise<void> {
    const { device } = this.queue, usage = GPUBufferUsage.COPY_DST;
    await watch(device, "answer", () => device.createBuffer({ size: 4, usage }).destroy()).settled;
    await nextTurn();
  }

  /** It gives the checks of the launch itself. */
  launch(launch: Launch): FaultRecord {
    this.recorder?.launches.push(launch);
    return this.queue.launch(launch.pipeline, launch.bindings, launch.uniforms, launch.workgroups);
  }

  allocate(byteLength: number): GpuMemory {
    const memory = this.memoryOver(byteLength > 0 ? this.pool.take(byteLength) : undefined);
    this.recorder?.allocated(memory);
    return memory;
  }

  /** New memory in a slab from the pool. */
  memoryOver(slab: Slab | undefined): GpuMemory {
    if (!this.#loss) this.#idle.touch();
    return { slab, faults: !slab || slab.allocation.fault === null ? SOUND : [slab.allocation] };
  }

  write(memory: GpuMemory, bytes: Uint8Array): void {
    this.queue.upload(memory, bytes);
  }

  writePart(memory: GpuMemory, byteOffset: number, bytes: Uint8Array<ArrayBuffer>): void {
    if (byteOffset === 0) return this.write(memory, bytes);
    this.queue.upload(memory, bytes, byteOffset);
    this.queue.flush();
    // The wait frees this part's staging memory before the next takes its own.
    this.queue.drain();
  }

  async read(memory: GpuMemory, byteOffset: number, byteLength: number): Promise<Uint8Array<ArrayBuffer>> {
    if (this.#loss) throw this.#loss;
    this.#idle.touch();
    try {
      this.flags.collect();
      return await this.reader.read(memory, byteOffset, byteLength);
    } catch (error) {
      await nextTurn();
      throw this.#loss ?? error;
    }
  }

  tryReadNow(memory: GpuMemory, byteOffset: number, byteLength: number): Uint8Array<ArrayBuffer> | undefined {
    return this.#loss ? undefined : this.reader.readNow(memory, byteOffset, byteLength);
  }

  free(memory: GpuMemory): void {
    const { slab } = memory;
    this.recorder?.freed(memory);
    if (this.#loss || slab?.borrowed) return;
    this.#idle.touch();
    if (slab) this.pool.give(slab);
  }
}
