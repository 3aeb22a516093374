// A graph's kernels and memory plan. It holds no tensor, and runs on any frame that suits it.
import { runAs } from "../context.ts";
import { findKernel } from "../registry.ts";
import type { Storage } from "../storage.ts";
import { type Frame, operandIn, type Outline, viewIn } from "./outline.ts";

/** Work that fills some of a frame's storages. */
export interface Step {
  /** The ops in it, and a dtype. */
  name(frame: Frame): string;
  /** The call that errors name. */
  readonly call: number;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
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
  /** For each step, the storages that the executable has filled and needs no more after it. */
  readonly #spent: number[][];
  readonly #offsets: readonly number[];

  /** `offsets` are those that the steps were planned with. */
  constructor(readonly steps: readonly Step[], offsets: readonly number[]) {
    const lastUse = new Map<number, number>();
    steps.forEach(({ reads, writes }, i) => {
      for (const storage of writes) lastUse.set(storage, i);
      for (const storage of reads) if (lastUse.has(storage)) lastUse.set(storage, i);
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

  /** An intermediate gets its memory just in time, and loses it after its last use. */
  run(frame: Frame): void {
    const { steps } = this, { storages, calls } = frame, holding = new Set<Storage>();
    try {
      for (let i = 0; i < steps.length; i++) {
        runAs(calls[steps[i].call].op, () => {
          for (const slot of steps[i].writes) {
            storages[slot].retain();
            holding.add(storages[slot]);
            storages[slot].allocate();
          }
          steps[i].launch(frame);
        });
        for (const slot of this.#spent[i]) if (holding.delete(storages[slot])) storages[slot].release();
      }
    } finally {
      for (const storage of holding) storage.release();
    }
  }
}
