import { assert } from "../../../dispatch/errors.ts";
import { LAUNCH_WORDS } from "../wgsl/module.ts";
import type { Stats } from "./abilities.ts";
import { CollectionPressure, SUBMIT_BYTES } from "./ballast.ts";
import { BindGroupCache } from "./bind_groups.ts";
import type { Binding, GpuMemory, Slab } from "./buffers.ts";
import { Check, type FaultRecord, hasFailed, inherit, shorten, watch } from "./faults.ts";
import type { Pipeline } from "./pipelines.ts";

/** The size of the largest uniform block. */
export const MAX_UNIFORM_WORDS = 2048;
/** Dynamic offsets are multiples of 256 bytes. */
const UNIFORM_STEP_WORDS = 64;
/** A batch is submitted when its uniform blocks fill this much, which makes at most 256 dispatches. */
const RING_WORDS = 256 * UNIFORM_STEP_WORDS;
/**
 * It is also submitted when its kernels bind this much, so that an idle GPU starts on long work early. Each
 * submit leaves a gap on the GPU, so the amount doubles a few times while the GPU has work ahead.
 */
const BATCH_BYTES = 2 ** 31;
const BATCH_DOUBLINGS = 4;
/** After a wait the GPU is idle, so `feed` sends it this many batches of this many dispatches. */
const FED_BATCHES = 8, FED_DISPATCHES = 48;

const UPLOAD_CHUNK_BYTES = 8 * 2 ** 20;
/** Each write has a staging buffer of its own, so a small one counts as this much. */
const MIN_UPLOAD_BYTES = 2 ** 14;

/** The host waits for the GPU after this much new memory or this many submits, so it cannot run far ahead. */
const DRAIN_BYTES = 2 ** 27;
const DRAIN_SUBMITS = 64;

interface Command {
  readonly pipeline: Pipeline;
  readonly bindings: readonly Binding[];
  readonly uniformOffset: number;
  readonly columns: number;
  readonly rows: number;
}

interface Batch {
  readonly commands: Command[];
  /** Destroying a buffer before the submit that uses it would drop the whole submit. */
  readonly doomed: Slab[];
  readonly check: Check;
  readonly settle: (outcome: Promise<Error | null>) => void;
  bytes: number;
}

/** Gathers dispatches into batches, each of which is one compute pass and one submit. */
export class Queue {
  readonly #ring: GPUBuffer;
  readonly #ringWords = new Uint32Array(RING_WORDS + MAX_UNIFORM_WORDS);
  #ringUsed = 0;
  readonly bindGroups: BindGroupCache;
  readonly #dynamicOffset = new Uint32Array(1);
  readonly pressure = new CollectionPressure();
  #open: Batch | undefined;
  /** The number of the open batch. */
  #serial = 1;
  #undrainedBytes = 0;
  #undrainedSubmits = 0;

  constructor(readonly device: GPUDevice, readonly maxWorkgroups: number, readonly stats: Stats) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
    this.#ring = device.createBuffer({ size: this.#ringWords.byteLength, usage });
    this.bindGroups = new BindGroupCache(device, { buffer: this.#ring, size: MAX_UNIFORM_WORDS * 4 }, stats);
  }

  /**
   * Runs a kernel, and gives the checks of the kernel and its batches. What it writes inherits those, and the
   * faults of all that it binds.
   */
  launch(
    pipeline: Pipeline,
    bindings: readonly Binding[],
    uniforms: readonly number[],
    workgroups: number,
  ): FaultRecord {
    assert(LAUNCH_WORDS.length + uniforms.length <= MAX_UNIFORM_WORDS, "the uniforms to fit their block");
    const own: Check[] = pipeline.compilation.fault === null ? [] : [pipeline.compilation], record = [...own];
    for (const { memory } of bindings) inherit(record, memory.faults);
    // The user may write or destroy a borrowed buffer at any time, so work on one goes alone and at once.
    // So does a user's shader that is not yet known to compile, which would take a whole batch down.
    const goesAlone = pipeline.isWritten && own.length > 0 ||
      bindings.some(({ memory }) => memory.slab!.borrowed);
    if (goesAlone) this.flush();
    // Work that is known to be doomed stays out of the batch, which it would take down.
    const most = this.maxWorkgroups ** 2;
    for (let first = 0; first < workgroups && !hasFailed(record); first += most) {
      const check = this.#enqueue(pipeline, bindings, uniforms, first, Math.min(first + most, workgroups));
      if (!record.includes(check)) record.push(check);
      own.push(check);
    }
    if (goesAlone) this.flush();
    const faults = shorten(record);
    bindings.forEach(({ memory }, i) => pipeline.signature.writes[i] && (memory.faults = faults));
    return own;
  }

  #enqueue(
    pipeline: Pipeline,
    bindings: readonly Binding[],
    uniforms: readonly number[],
    first: number,
    end: number,
  ): Check {
    const batch = this.#batch(), words = this.#ringWords, at = this.#ringUsed;
    words[at] = words[at + 1] = 0;
    words[at + 2] = first;
    words[at + 3] = end;
    for (let i = 0; i < uniforms.length; i++) words[at + LAUNCH_WORDS.length + i] = uniforms[i];
    this.#ringUsed += Math.ceil((LAUNCH_WORDS.length + uniforms.length) / UNIFORM_STEP_WORDS) *
      UNIFORM_STEP_WORDS;
    const rows = Math.ceil((end - first) / this.maxWorkgroups), columns = Math.ceil((end - first) / rows);
    batch.commands.push({ pipeline, bindings, uniformOffset: at * 4, columns, rows });
    for (const { memory, byteLength } of bindings) {
      memory.slab!.batch = this.#serial;
      batch.bytes += byteLength;
    }
    this.stats.dispatches++;
    const enough = BATCH_BYTES * 2 ** Math.min(this.#undrainedSubmits, BATCH_DOUBLINGS);
    if (this.#ringUsed >= RING_WORDS || batch.bytes >= enough) this.flush();
    return batch.check;
  }

  /** Within a run of `length` kernels: if it is long, lets the GPU start on them while the host goes on. */
  feed(length: number): void {
    const ready = Math.min(length, this.#open?.commands.length ?? 0);
    if (this.#undrainedSubmits < FED_BATCHES && ready >= FED_DISPATCHES) this.flush();
  }

  #batch(): Batch {
    if (!this.#open) {
      const { promise, resolve } = Promise.withResolvers<Error | null>();
      const batch = this.#open = {
        commands: [],
        doomed: [],
        check: new Check(promise),
        settle: resolve,
        bytes: 0,
      };
      // Work starts when the program next waits, if nothing has sent it off by then.
      const serial = this.#serial;
      queueMicrotask(() => serial === this.#serial && this.flush());
      return batch;
    }
    return this.#open;
  }

  /** Copies host bytes into a memory, from `byteOffset` on. */
  upload(memory: GpuMemory, bytes: Uint8Array, byteOffset = 0): void {
    const slab = memory.slab!, { queue } = this.device, record = [...memory.faults];
    if (hasFailed(record)) return;
    // A write overtakes the open batch, which may still use the slab for its former owner.
    if (slab.batch === this.#serial) this.flush();
    for (let start = 0; start < bytes.length; start += UPLOAD_CHUNK_BYTES) {
      const chunk = wholeWords(bytes.subarray(start, start + UPLOAD_CHUNK_BYTES));
      record.push(
        watch(this.device, `upload ${bytes.length} bytes`, () => {
          queue.writeBuffer(slab.buffer, byteOffset + start, chunk);
          // A submit lets the driver reuse the chunk's staging memory.
          if (chunk.length === UPLOAD_CHUNK_BYTES) queue.submit([]);
        }),
      );
      // A write holds its staging memory until a submit, which an open batch is sure to get.
      this.#batch();
      this.account(Math.max(chunk.length, MIN_UPLOAD_BYTES));
    }
    memory.faults = shorten(record);
  }

  /**
   * Submits the open batch and then a copy to `staging`, from byte 8 on. The number that it returns stands in
   * the first word of `staging` if, and only if, the copy ran.
   */
  copyOut(
    slab: Slab,
    byteOffset: number,
    byteLength: number,
    staging: GPUBuffer,
  ): { serial: number; check: Check } {
    const { check } = this.#batch(), serial = this.#serial >>> 0, at = this.#ringUsed++;
    this.#ringWords[at] = serial;
    this.flush((encoder) => {
      encoder.copyBufferToBuffer(this.#ring, at * 4, staging, 0, 4);
      encoder.copyBufferToBuffer(slab.buffer, byteOffset, staging, 8, byteLength);
    });
    // The caller now waits for the GPU.
    this.#undrainedBytes = this.#undrainedSubmits = 0;
    return { serial, check };
  }

  /** Destroys a slab as soon as no unsubmitted work uses it. */
  destroy(slab: Slab): void {
    if (slab.batch === this.#serial) return void this.#batch().doomed.push(slab);
    slab.buffer?.destroy();
  }

  /** Counts memory that was taken and that only the GPU's progress can give back. */
  account(bytes: number): void {
    this.#undrainedBytes += bytes;
    if (this.#undrainedBytes < DRAIN_BYTES) return;
    this.flush();
    this.drain();
  }

  flush(finish?: (encoder: GPUCommandEncoder) => void): void {
    const batch = this.#open, { device } = this;
    if (!batch) return;
    const run = watch(device, "run a batch of kernels", () => {
      const encoder = device.createCommandEncoder();
      if (batch.commands.length > 0) this.#encode(encoder.beginComputePass(), batch.commands);
      finish?.(encoder);
      if (this.#ringUsed > 0) {
        device.queue.writeBuffer(this.#ring, 0, this.#ringWords.subarray(0, this.#ringUsed));
      }
      device.queue.submit([encoder.finish()]);
    });
    batch.settle(run.settled);
    batch.check.evidence = run.evidence;
    batch.check.settled.then(this.#afterBatch);
    this.#open = undefined;
    this.#ringUsed = 0;
    this.#serial++;
    this.stats.submits++;
    this.pressure.add(SUBMIT_BYTES);
    for (const slab of batch.doomed) this.destroy(slab);
    if (++this.#undrainedSubmits >= DRAIN_SUBMITS && !finish) this.drain();
  }

  /**
   * A bind group that was made for a failed batch may be invalid. A closure made in `flush` would hold the
   * batch, and so all its buffers, until the program next waits.
   */
  readonly #afterBatch = (fault: Error | null): void => {
    if (fault) this.bindGroups.clear();
  };

  #encode(pass: GPUComputePassEncoder, commands: readonly Command[]): void {
    let current: Pipeline | undefined;
    for (const { pipeline, bindings, uniformOffset, columns, rows } of commands) {
      if (pipeline !== current) pass.setPipeline((current = pipeline).pipeline);
      this.#dynamicOffset[0] = uniformOffset;
      pass.setBindGroup(0, this.bindGroups.get(pipeline.signature, bindings), this.#dynamicOffset, 0, 1);
      pass.dispatchWorkgroups(columns, rows);
    }
    pass.end();
  }

  /**
   * In Deno this call blocks until the queue is idle, so it works in a synchronous loop. WebGPU allows the call but
   * does not promise that, so only the bound on memory may depend on it, never a value. `portable` makes it too.
   */
  drain(): void {
    this.#undrainedBytes = this.#undrainedSubmits = 0;
    this.device.queue.onSubmittedWorkDone().catch(() => {});
  }
}

/** `writeBuffer` takes only whole words, from a plain buffer. */
function wholeWords(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const { buffer } = bytes;
  if (bytes.length % 4 === 0 && buffer instanceof ArrayBuffer && !buffer.resizable) {
    return bytes as Uint8Array<ArrayBuffer>;
  }
  const padded = new Uint8Array(Math.ceil(bytes.length / 4) * 4);
  padded.set(bytes);
  return padded;
}
