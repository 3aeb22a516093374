// The two kinds of step that a schedule has: a fused kernel, and a node that runs its stub's own.
import { type Step, stepFor } from "../../dispatch/graph/executable.ts";
import {
  type Frame,
  type Outline,
  type OutlineNode,
  type ScalarSlot,
  viewIn,
  type ViewSlot,
} from "../../dispatch/graph/outline.ts";
import { isRowMajor, sameShape } from "../../dispatch/layout.ts";
import { partLayout, type View } from "../../dispatch/view.ts";
import { describeSteps, Program, type Term } from "../program.ts";
import type { Job, Target } from "../target.ts";
import { addToProgram } from "./ops.ts";
import { relocate } from "./relocate.ts";
import type { FusedKernel } from "./schedule.ts";

export class KernelStep implements Step {
  readonly call: number;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** What it loads, laid over the kernel's shape. */
  readonly loads: readonly ViewSlot[];

  constructor(readonly kernel: FusedKernel, readonly outline: Outline, readonly target: Target) {
    this.loads = kernel.items.flatMap((item) =>
      item.kind === "load" ? { ...outline[item.node].inputs[item.input] as ViewSlot, ...item.layout } : []
    );
    this.call = kernel.stores[0].node;
    this.reads = this.loads.map(({ storage }) => storage);
    this.writes = [...new Set(kernel.stores.map(({ node }) => outline[node].outputs[0].storage))];
  }

  /**
   * Adds its ops to a program, and gives what it stores. That is done anew for each frame, because a rule prepares the
   * frame's scalars. `load` may give the term of a load, which otherwise is the program's next input.
   */
  append(program: Program, { scalars }: Frame, load?: (number: number) => Term | undefined): Term[] {
    const terms: Term[] = [];
    let loaded = 0;
    for (const item of this.kernel.items) {
      if (item.kind === "load") {
        terms.push(load?.(loaded) ?? program.input(this.loads[loaded].dtype));
        loaded++;
        continue;
      }
      const node = this.outline[item.node];
      const args = item.args.map((arg, k) =>
        arg === undefined ? scalars[(node.inputs[k] as ScalarSlot).scalar] : terms[arg]
      );
      terms.push(addToProgram(program, node, args, this.target));
    }
    return this.kernel.stores.map(({ item }) => terms[item]);
  }

  inputsIn(frame: Frame): View[] {
    const layouts = relocate(this.kernel, this.outline, frame.offsets)!, inputs: View[] = [];
    this.kernel.items.forEach(({ kind }, i) =>
      kind === "load" && inputs.push(viewIn(frame, this.loads[inputs.length], layouts[i]))
    );
    return inputs;
  }

  outputsIn(frame: Frame): View[] {
    return this.kernel.stores.map(({ node, layout, part }) =>
      viewIn(frame, this.outline[node].outputs[0], part === undefined ? layout : partLayout(layout, part))
    );
  }

  jobIn(frame: Frame): Job {
    const program = new Program(), results = this.append(program, frame);
    return { program, inputs: this.inputsIn(frame), results, outputs: this.outputsIn(frame) };
  }

  name(frame: Frame): string {
    return describeSteps(this.jobIn(frame).program.steps);
  }

  suits(offsets: readonly number[]): boolean {
    return relocate(this.kernel, this.outline, offsets) !== undefined;
  }

  launch(frame: Frame): void {
    const { shape, axes } = this.kernel, { program, inputs, results, outputs } = this.jobIn(frame);
    this.target.run(program, inputs, results, outputs, axes && { shape, axes });
  }
}

/** Whether a step is a fused kernel without reductions. */
export function isElementwise(step: Step | undefined): step is KernelStep {
  return step instanceof KernelStep && !step.kernel.axes;
}

export interface OwnStep extends Step {
  readonly node: OutlineNode;
}

/** These stubs copy their first input, and change a part. Given it as their output too, they only change the part. */
const UPDATING = ["assemble", "withFrom"];

export function ownStep(outline: Outline, call: number): OwnStep {
  const node = outline[call],
    step = stepFor(outline, call),
    { stub, inputs: [first], outputs: [output] } = node;
  const updates = UPDATING.includes(stub!) && first.kind === "view" && first.dtype === output.dtype &&
    sameShape(first.shape, output.shape) && isRowMajor(first) && step.reads.lastIndexOf(first.storage) === 0;
  return { ...step, node, overwrites: updates ? first : undefined };
}

export function isCallOf(stub: string, step: Step | undefined): step is OwnStep {
  return (step as Partial<OwnStep> | undefined)?.node?.stub === stub;
}

/** For each storage, how many steps read it. */
export function countReaders(steps: readonly Step[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { reads } of steps) {
    for (const storage of new Set(reads)) counts.set(storage, (counts.get(storage) ?? 0) + 1);
  }
  return counts;
}

/** What one step has of several that it stands for. The last gives its name to errors. */
export function jointly(steps: readonly Step[]): Omit<Step, "launch"> {
  const written = new Set(steps.flatMap(({ writes }) => writes)),
    read = new Set(steps.flatMap(({ reads }) => reads));
  return {
    name: (frame) => [...new Set(steps.map((step) => step.name(frame)))].join("_"),
    call: steps.at(-1)!.call,
    reads: [...read.difference(written)],
    writes: [...written.difference(read)],
    suits: (offsets) => steps.every((step) => step.suits?.(offsets) ?? true),
  };
}

/** Runs steps one by one, with memory for what all but the last write. */
export function runApart(steps: readonly Step[], frame: Frame): void {
  const temporaries = steps.slice(0, -1).map(({ writes: [slot] }) => frame.storages[slot]);
  for (const storage of temporaries) storage.retain();
  try {
    steps.forEach((step, i) => {
      temporaries[i]?.allocate();
      step.launch(frame);
    });
  } finally {
    for (const storage of temporaries) storage.release();
  }
}
