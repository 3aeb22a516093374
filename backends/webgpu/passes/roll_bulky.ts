import { range } from "../../../compiler/ir/control.ts";
import { measure } from "../../../compiler/ir/measure.ts";
import { Memory } from "../../../compiler/ir/memory.ts";
import { eachNode, type Kernel, type Node, type Ref } from "../../../compiler/ir/nodes.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import { copyRolled } from "./keep_rolled.ts";

/** About one exact float32 operation. Copies of less compile as soon as the loop and its selects would. */
const BULKY_NODES = 60;

/** An index that is a loop's counter, or something plus that counter. */
interface Counted {
  readonly counter: Ref;
  readonly count: number;
  readonly base?: Ref;
}

function staysRolled(node: Node): node is Extract<Node, { kind: "repeat" }> {
  return node.kind === "repeat" && node.compact && measure(node.body).size > BULKY_NODES;
}

function countedIndices(kernel: Kernel): Map<Ref, Counted> {
  const indices = new Map<Ref, Counted>();
  eachNode(kernel.body, (node) => {
    if (staysRolled(node)) indices.set(node.index, { counter: node.index, count: node.count });
    if (node.kind !== "primitive" || node.op !== "add") return;
    const [base, last] = node.args, counted = indices.get(last);
    if (counted && !counted.base) indices.set(node.result, { ...counted, base });
  });
  return indices;
}

/**
 * Keeps a compact `repeat` with much code as a loop. It reaches local arrays by selecting among the elements
 * that it might mean, since an index that varies would move the whole array out of registers.
 */
export const rollBulky: Pass = (kernel) => {
  const indices = countedIndices(kernel);
  if (indices.size === 0) return kernel;
  return definePass({
    node(node, args, walk) {
      if (node.kind === "repeat" && indices.has(node.index)) return copyRolled(node, walk);
      if (node.kind !== "load" && node.kind !== "store") return undefined;
      const counted = node.place.space === "local" && node.place.length && indices.get(node.args.at(-1)!);
      if (!counted) return undefined;
      const array = new Memory(walk.place(node.place)), counter = walk.value(counted.counter);
      const at = (i: number): Value | number => counted.base ? walk.value(counted.base).add(i) : i;
      const elements = range(counted.count).map((i) => array.load(at(i)));
      if (node.kind === "load") {
        return elements.reduce((chosen, next, i) => counter.eq(i).select(next, chosen));
      }
      elements.forEach((old, i) => array.store(at(i), counter.eq(i).select(args[0], old)));
      return "done";
    },
  })(kernel);
};
