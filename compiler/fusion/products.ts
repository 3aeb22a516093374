// Makes the elementwise kernel after a matrix product its epilogue.
import type { Step } from "../../dispatch/graph/executable.ts";
import { operandIn } from "../../dispatch/graph/outline.ts";
import { reshapeLayout } from "../../dispatch/layout.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import type { Target } from "../target.ts";
import { epilogueIn, joinEpilogues } from "./epilogues.ts";

/** A product's first reader moves up to it, if nothing else that it loads is made later. */
export function joinProducts(steps: readonly Step[], { products }: Target): readonly Step[] {
  if (!products) return steps;
  return joinEpilogues(steps, "matmul", (pair) => {
    const { inputs: factors, outputs: [{ shape }] } = pair.maker.node, { loads, kernel } = pair.after;
    const layouts = [...loads, ...kernel.stores.map(({ layout }) => layout)];
    const linesUp = layouts.every((layout) => reshapeLayout(layout, shape));
    if (pair.between.length > 0 || !linesUp || !products.fits(kernel.demand)) return undefined;
    const shaped = (view: View): View => viewOver(view.storage, view.dtype, reshapeLayout(view, shape)!);
    return (frame) => {
      const [a, b] = factors.map((slot) => operandIn(frame, slot) as View);
      const { inputs, outputs, append } = epilogueIn(frame, pair);
      products.run(a, b, { inputs: inputs.map(shaped), outputs: outputs.map(shaped), append });
    };
  });
}
