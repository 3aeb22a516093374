import { forRange } from "../../../compiler/ir/control.ts";
import type { Node } from "../../../compiler/ir/nodes.ts";
import { constant } from "../../../compiler/ir/value.ts";
import { definePass, type Pass, type Walk } from "../../../compiler/passes/rewrite.ts";

/** Copies a `repeat` as a loop whose length the driver cannot see. */
export function copyRolled(node: Extract<Node, { kind: "repeat" }>, walk: Walk): "done" {
  forRange(0, constant("uint32", node.count).pin(), 1, (index) => {
    walk.bind(node.index, index);
    walk.copy(node.body);
  });
  return "done";
}

/**
 * Hides the length of a `repeat` from a software adapter, which would else unroll it and then take longer to
 * compile the copies than to run the loop.
 */
export const keepRolled: Pass = definePass({
  node: (node, _, walk) => node.kind === "repeat" ? copyRolled(node, walk) : undefined,
});
