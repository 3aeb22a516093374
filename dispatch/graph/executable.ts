// A graph's kernels and memory plan. It holds no tensor, and runs on any frame that suits it.
import { runAs } from "../context.ts";
import { findKernel } from "../registry.ts";
import type { Storage } from "../storage.ts";
import { type Frame, operandIn, type Outline, viewIn, type ViewSlot } from "./outline.ts";

/** Work that fills some of a frame's storages. */
export interface Step {
  /** The ops in it, and a dtype. */
  name(frame: Frame): string;
  /** The call that errors name. */
  readonly call: number;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** An input that it may turn into its one output in place, if that is a whole storage and is needed no more. */
  readonly overwrites?: ViewSlot;
  /** Whether it is right for other offsets than it was planned with. Without this, it is for any. */
  suits?(offsets: readonly number[]): boolean;
  launch(frame: Frame): void;
}

/** Runs one node with its stub's own kernel. */
export function stepFor(outline: Outline, call: number): Step {
  const { inputs, outputs } = outline[call];
  return {
    name: ({ calls }) => `${calls[call].stub.name}_${outputs[0].dtype}`,
    call,
    reads: inputs.flatMap((slot) => slot.kind === "view" ? slot.storage : []),
    writes: outputs.map(({ storage }) => storage),
    launch(frame) {
      const { backend } = frame, { stub, attributes } = frame.calls[call];
      findKernel(stub, backend.device)!({
        backend,
        inputs: inputs.map((slot) => operandIn(frame, slot)),
        outputs: outputs.map((slot) => viewIn(frame, slot)),
        attributes,
      });
    },
  };
}

export class Executable {
  /** For each step, the storages that are needed no more after it. */
  readonly #spent: number[][];
  readonly #offsets: readonly number[];

  /** `offsets` are those that the steps were planned with. */
  constructor(readonly steps: readonly Step[], offsets: readonly number[]) {
    const lastUse = new Map<number, number>();
    steps.forEach(({ reads, writes }, i) => {
      for (const storage of writes) lastUse.set(storage, i);
      for (const storage of reads) lastUse.set(storage, i);
    });
    this.#spent = steps.map(() => []);
    for (const [storage, i] of lastUse) this.#spent[i].push(storage);
    this.#offsets = offsets;
  }

  /** For a frame of an outline with the same key. */
  suits({ offsets }: Frame): boolean {
    return offsets.every((offset, i) => offset === this.#offsets[i]) ||
      this.steps.every((step) => step.suits?.(offsets) ?? true);
  }

  /**
   * An intermediate gets its memory just in time, and loses it after its last use. So do the inputs in `holding`, of
   * which the caller hands over a holder each.
   */
  run(frame: Frame, holding: Set<Storage> = new Set()): void {
    const { steps } = this, { storages, calls } = frame;
    try {
      for (let i = 0; i < steps.length; i++) {
        runAs(calls[steps[i].call].op, () => this.#runStep(i, frame, holding));
        for (const slot of this.#spent[i]) if (holding.delete(storages[slot])) storages[slot].release();
      }
    } finally {
      for (const storage of holding) storage.release();
      holding.clear();
    }
  }

  #runStep(i: number, frame: Frame, holding: Set<Storage>): void {
    const step = this.steps[i], { writes, overwrites } = step, { storages } = frame;
    for (const slot of writes) {
      storages[slot].retain();
      holding.add(storages[slot]);
    }
    const old = overwrites && storages[overwrites.storage], output = storages[writes[0]];
    const inPlace = old && holding.has(old) && old.isOwnedAlone && old.byteLength === output.byteLength &&
      this.#spent[i].includes(overwrites.storage);
    if (inPlace) {
      output.takeOver(old);
      return step.launch({ ...frame, storages: storages.with(overwrites.storage, output) });
    }
    for (const slot of writes) storages[slot].allocate();
    step.launch(frame);
  }
}
