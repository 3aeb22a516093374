// Notes the dispatches of one run of a graph, and makes them again on other memory. No kernel's planning depends on
// values, so they stay right.
import type { Storage } from "../../../dispatch/storage.ts";
import type { Binding, GpuMemory, Slab } from "./buffers.ts";
import { type Flag, isFlag } from "./flags.ts";
import type { Gpu } from "./gpu.ts";
import type { Pipeline } from "./pipelines.ts";

export interface Launch {
  readonly pipeline: Pipeline;
  readonly bindings: readonly Binding[];
  readonly uniforms: number[];
  readonly workgroups: number;
  /** Which of the uniforms tells the kernel its flag. */
  readonly flagWord: number;
}

/** A range of the memory with this number, or of a constant's. Or else the way to a new flag. */
type Bound = (Omit<Binding, "memory"> & { readonly memory: number | GpuMemory }) | Flag["again"];

/** A slab that each call takes from the pool. It asks for those that it has had, so that its bind groups last. */
interface Seat {
  readonly size: number;
  readonly former: number[];
  readonly isResult: boolean;
}

/** A result is often still in use during the next call, as its argument or beside it. */
const FORMER_SLABS = 3;

/** What happens while a graph runs. Memories are numbered as they appear, from the inputs' on. */
export class Recorder {
  readonly numbers = new Map<GpuMemory, number>();
  readonly launches: Launch[] = [];
  /** Each memory that was allocated, and then again when it was freed. */
  readonly events: GpuMemory[] = [];

  readonly #inputs: number;

  constructor(inputs: readonly Storage<GpuMemory>[]) {
    this.#inputs = inputs.length;
    for (const { memory } of inputs) this.numbers.set(memory, this.numbers.size);
  }

  allocated(memory: GpuMemory): void {
    this.numbers.set(memory, this.numbers.size);
    this.events.push(memory);
  }

  /** A donated input's memory is not used again within a call, or slabs would wander from result to result. */
  freed(memory: GpuMemory): void {
    if (this.numbers.get(memory)! >= this.#inputs) this.events.push(memory);
  }
}

class Replay {
  readonly #launches: (Omit<Launch, "bindings"> & { readonly bindings: readonly Bound[] })[];
  readonly #seats: Seat[] = [];
  /** For each memory after the inputs' its seat, and for each output its memory. */
  readonly #seatOf: number[] = [];
  readonly #outputs: readonly number[];

  constructor(
    readonly gpu: Gpu,
    { numbers, launches, events }: Recorder,
    outputs: readonly Storage<GpuMemory>[],
  ) {
    this.#outputs = outputs.map(({ memory }) => numbers.get(memory)!);
    this.#launches = launches.map((launch) => ({
      ...launch,
      bindings: launch.bindings.map((binding) => {
        const { memory, byteOffset, byteLength } = binding;
        return isFlag(binding)
          ? binding.again
          : { memory: numbers.get(memory) ?? memory, byteOffset, byteLength };
      }),
    }));
    this.#plan(events, numbers);
  }

  /** Intermediates whose lives do not overlap share a seat. */
  #plan(events: readonly GpuMemory[], numbers: ReadonlyMap<GpuMemory, number>): void {
    const taken = new Map<GpuMemory, number>(), free: number[] = [];
    const results = new Set(this.#outputs);
    for (const memory of events) {
      if (taken.has(memory)) {
        free.push(taken.get(memory)!);
        continue;
      }
      const size = memory.slab?.size ?? 0, isResult = results.has(numbers.get(memory)!);
      const at = isResult ? -1 : free.findLastIndex((seat) => this.#seats[seat].size === size);
      const seat = at < 0 ? this.#seats.push({ size, former: [], isResult }) - 1 : free.splice(at, 1)[0];
      taken.set(memory, seat);
      this.#seatOf.push(seat);
    }
  }

  /** First all that are free of the slabs that the seats know, so that no seat takes another's. */
  #takeSlabs(): (Slab | undefined)[] {
    const { pool } = this.gpu;
    return this.#seats.map(({ size, former }) => pool.takeKnown(size, former)).map((known, i) => {
      const { size, former } = this.#seats[i];
      if (known || size === 0) return known;
      const slab = pool.take(size);
      if (former.unshift(slab.id) > FORMER_SLABS) former.pop();
      return slab;
    });
  }

  /** It gives false, and does nothing, if a kernel has failed to compile and should get another try. */
  run(inputs: readonly Storage<GpuMemory>[], outputs: readonly Storage<GpuMemory>[]): boolean {
    const { gpu } = this;
    if (this.#launches.some(({ pipeline }) => pipeline.compilation.failed)) return false;
    const slabs = this.#takeSlabs(), memories = inputs.map(({ memory }) => memory);
    for (const seat of this.#seatOf) memories.push(gpu.memoryOver(slabs[seat]));
    for (const { pipeline, bindings, uniforms, workgroups, flagWord } of this.#launches) {
      const bound = new Array<Binding>(bindings.length);
      for (let i = 0; i < bound.length; i++) {
        const own = bindings[i];
        if (typeof own === "function") uniforms[flagWord] = (bound[i] = own()).word;
        else {
          const { memory, byteOffset, byteLength } = own;
          bound[i] = {
            memory: typeof memory === "number" ? memories[memory] : memory,
            byteOffset,
            byteLength,
          };
        }
      }
      gpu.queue.launch(pipeline, bound, uniforms, workgroups);
      gpu.queue.feed(this.#launches.length);
    }
    this.#outputs.forEach((number, i) => {
      if (number >= inputs.length) return outputs[i].adopt(memories[number]);
      outputs[i].takeOver(inputs[number]);
      if (memories[number].slab) memories[number].slab.recycled = true;
    });
    slabs.forEach((slab, i) => slab && !this.#seats[i].isResult && gpu.pool.give(slab, { last: true }));
    return true;
  }
}

/** Calls `run`, and gives a way to do the same again. */
export function memorize(
  gpu: Gpu,
  inputs: readonly Storage<GpuMemory>[],
  outputs: readonly Storage<GpuMemory>[],
  run: () => void,
): Replay["run"] {
  const recorder = gpu.recorder = new Recorder(inputs);
  try {
    run();
  } finally {
    gpu.recorder = undefined;
  }
  const replay = new Replay(gpu, recorder, outputs);
  return replay.run.bind(replay);
}
