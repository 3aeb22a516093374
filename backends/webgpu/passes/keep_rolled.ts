import { forRange } from "../../../compiler/ir/control.ts";
import { constant } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

/**
 * Hides the length of a `repeat` from a software adapter, which would else unroll it and then take longer to
 * compile the copies than to run the loop.
 */
export const keepRolled: Pass = definePass({
  node(node, _, walk) {
    if (node.kind !== "repeat") return undefined;
    forRange(0, constant("uint32", node.count).pin(), 1, (index) => {
      walk.bind(node.index, index);
      walk.copy(node.body);
    });
    return "done";
  },
});
