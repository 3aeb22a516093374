import { measure } from "../../../compiler/ir/measure.ts";
import { constant } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

/** A loop that does more than this gains little, and its copies would take seconds to compile. */
const MAX_USUAL_NODES = 6000;
const MAX_NODES = 40_000;

/** Writes out a `repeat`, so that local arrays have constant indices and stay in registers. */
export const unroll: Pass = definePass({
  node(node, _, walk) {
    if (node.kind !== "repeat") return undefined;
    const { usual, size } = measure(node.body);
    if (node.count * usual > MAX_USUAL_NODES || node.count * size > MAX_NODES) return undefined;
    for (let round = 0; round < node.count; round++) {
      walk.bind(node.index, constant("uint32", round));
      walk.copy(node.body);
    }
    return "done";
  },
});
