import { Memory } from "../../../compiler/ir/memory.ts";
import { eachNode, type Kernel, type Place } from "../../../compiler/ir/nodes.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { fromWords, toWords } from "../numerics/words.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

/** These stand for a vector of shared memory, which moves in one piece. */
const vectors = new WeakSet<Place>();

function isWideArray(place: Place): boolean {
  const { space, type, length } = place;
  return space === "local" && length !== undefined && ["int64", "uint64", "float64"].includes(type) &&
    !vectors.has(place);
}

/** The low words come first, then the high ones. */
function wordsAt(index: Value, length: number): (Value | number)[] {
  return [index, index.constant === undefined ? index.add(length) : Number(index.constant) + length];
}

const split: Pass = definePass({
  place: (place) => isWideArray(place) ? { ...place, type: "uint32", length: 2 * place.length! } : place,
  node(node, args, walk) {
    if ((node.kind !== "load" && node.kind !== "store") || !isWideArray(node.place)) return undefined;
    const memory = new Memory(walk.place(node.place)), places = wordsAt(args.at(-1)!, node.place.length!);
    if (node.kind === "load") return fromWords(node.place.type, places.map((at) => memory.load(at)));
    toWords(args[0]).forEach((word, i) => memory.store(places[i], word));
    return "done";
  },
});

/**
 * Keeps a thread's arrays of 64-bit values as 32-bit words. On NVIDIA, kernels that work in such arrays
 * otherwise take up to three times as long, as if the arrays were not in registers.
 */
export function splitLocals(kernel: Kernel): Kernel {
  eachNode(kernel.body, (node) => void ("lanes" in node && vectors.add(node.lanes)));
  return split(kernel);
}
