// Turns an outline into the steps of an executable: a few fused kernels, and the nodes that keep their own.
import { type Step, stepFor } from "../../dispatch/graph/executable.ts";
import {
  type Frame,
  type Outline,
  type ScalarSlot,
  viewIn,
  type ViewSlot,
} from "../../dispatch/graph/outline.ts";
import { isRowMajor, sameShape } from "../../dispatch/layout.ts";
import type { View } from "../../dispatch/view.ts";
import { describeSteps, Program, type Term } from "../program.ts";
import type { Target } from "../target.ts";
import { addToProgram } from "./ops.ts";
import { relocate } from "./relocate.ts";
import { type FusedKernel, schedule } from "./schedule.ts";

function fusedStep(kernel: FusedKernel, outline: Outline, target: Target): Step {
  const { shape, axes, items, stores } = kernel, domain = axes && { shape, axes };
  const loaded = items.map((item) =>
    item.kind === "load" ? outline[item.node].inputs[item.input] as ViewSlot : undefined
  );

  /** The program is built anew for each frame, because a rule prepares the frame's scalars. */
  function programFor({ scalars }: Frame): { program: Program; terms: Term[] } {
    const program = new Program(), terms: Term[] = [];
    items.forEach((item, i) => {
      if (item.kind === "load") return terms.push(program.input(loaded[i]!.dtype));
      const node = outline[item.node];
      const args = item.args.map((arg, k) =>
        arg === undefined ? scalars[(node.inputs[k] as ScalarSlot).scalar] : terms[arg]
      );
      terms.push(addToProgram(program, node, args, target));
    });
    return { program, terms };
  }

  return {
    name: (frame) => describeSteps(programFor(frame).program.steps),
    call: stores[0].node,
    reads: loaded.flatMap((slot) => slot?.storage ?? []),
    writes: stores.map(({ node }) => outline[node].outputs[0].storage),
    suits: (offsets) => relocate(kernel, outline, offsets) !== undefined,
    launch(frame) {
      const { program, terms } = programFor(frame), layouts = relocate(kernel, outline, frame.offsets)!;
      const inputs: View[] = [];
      loaded.forEach((slot, i) => slot && inputs.push(viewIn(frame, slot, layouts[i])));
      const outputs = stores.map(({ node, layout }) => viewIn(frame, outline[node].outputs[0], layout));
      target.run(program, inputs, stores.map(({ item }) => terms[item]), outputs, domain);
    },
  };
}

/** These stubs copy their first input, and change a part. Given it as their output too, they only change the part. */
const UPDATING = ["assemble", "withFrom"];

function ownStep(outline: Outline, call: number): Step {
  const step = stepFor(outline, call), { stub, inputs: [first], outputs: [output] } = outline[call];
  const updates = UPDATING.includes(stub!) && first.kind === "view" && first.dtype === output.dtype &&
    sameShape(first.shape, output.shape) && isRowMajor(first) && step.reads.lastIndexOf(first.storage) === 0;
  return updates ? { ...step, overwrites: first } : step;
}

export function planFusion(outline: Outline, target: Target): Step[] {
  return schedule(outline, target).map((entry) =>
    typeof entry === "number" ? ownStep(outline, entry) : fusedStep(entry, outline, target)
  );
}
