// Lets the only reader of a `take` pick the elements itself, so that they are never stored.
import type { Step } from "../../dispatch/graph/executable.ts";
import { operandIn } from "../../dispatch/graph/outline.ts";
import type { GatherAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import type { Target } from "../target.ts";
import { epilogueIn, joinEpilogues } from "./epilogues.ts";
import { runApart } from "./steps.ts";

export function joinTakes(steps: readonly Step[], { takes }: Target): readonly Step[] {
  if (!takes) return steps;
  return joinEpilogues(steps, "gather", (pair) => {
    const { maker, after, keeps, between } = pair, { inputs, outputs: [{ shape }] } = maker.node;
    // To wait past an update of its source would cost that update a copy.
    const blocksUpdate = between.some(({ overwrites }) => maker.reads.includes(overwrites?.storage ?? -1));
    if (keeps || blocksUpdate || !takes.fits(after.kernel.demand, shape)) return undefined;
    return (frame) => {
      const [source, indices] = inputs.map((slot) => operandIn(frame, slot) as View);
      const { axis } = frame.calls[maker.call].attributes as GatherAttributes;
      if (!takes.run({ source, indices, axis, shape }, epilogueIn(frame, pair))) {
        runApart([maker, after], frame);
      }
    };
  });
}
