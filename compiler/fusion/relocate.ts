// Moves a kernel's loads to the offsets of another run, so that a new slice needs no new plan.
import type { Outline, ViewSlot } from "../../dispatch/graph/outline.ts";
import type { Layout } from "../../dispatch/layout.ts";
import { pushThrough } from "./compose.ts";
import type { FusedKernel } from "./schedule.ts";

function at({ shape, strides }: Layout, offset: number): Layout {
  return { shape, strides, offset };
}

/**
 * Each item's layout where the graph's inputs start at `offsets`. It is undefined if the kernel cannot serve
 * them: an item that two ops share would be at two places, or strides can no longer follow a view.
 */
export function relocate(
  { items, stores }: FusedKernel,
  outline: Outline,
  offsets: readonly number[],
): Layout[] | undefined {
  const layouts = new Array<Layout>(items.length);
  for (const { item, layout } of stores) layouts[item] = layout;
  for (let i = items.length - 1; i >= 0; i--) {
    const item = items[i], { inputs, outputs } = outline[item.node];
    if (item.kind === "load") continue;
    for (let k = 0; k < item.args.length; k++) {
      const arg = item.args[k];
      if (arg === undefined) continue;
      const input = inputs[k] as ViewSlot, offset = offsets[input.start], planned = items[arg].layout;
      // A reduction's results are inlined whole, so its own item never moves.
      const read = layouts[i].offset !== item.layout.offset
        ? pushThrough(layouts[i], outputs[0], at(input, offset))
        : offset === input.offset
        ? planned
        : at(planned, planned.offset + offset - input.offset);
      if (!read || (layouts[arg] && layouts[arg].offset !== read.offset)) return undefined;
      layouts[arg] = read;
    }
  }
  return layouts;
}
