import type { Block, Func } from "./nodes.ts";

/** What a block comes to with every call written out, as drivers do. */
export interface Cost {
  /** Its nodes. Compile time follows this. */
  readonly size: number;
  /** The nodes that usually run. */
  readonly usual: number;
  /** The most rounds that its loops make. */
  readonly rounds: number;
}

/** No loop in a formula makes more rounds than this. */
const LOOP_ROUNDS = 128;

const functions = new WeakMap<Func, Cost>();

export function measure(block: Block): Cost {
  let size = block.length, usual = block.length, rounds = 0;
  const add = (inner: Cost, runs: number, loops = 0): void => {
    size += inner.size;
    usual += inner.usual * runs;
    rounds += loops ? loops * (1 + inner.rounds) : inner.rounds;
  };
  for (const node of block) {
    if (node.kind === "call") {
      if (!functions.has(node.callee)) functions.set(node.callee, measure(node.callee.body));
      add(functions.get(node.callee)!, 1);
    }
    if (node.kind === "if") add(measure([...node.body, ...node.otherwise]), node.rare ? 0 : 1);
    if (node.kind === "loop") add(measure(node.body), 1, LOOP_ROUNDS);
    if (node.kind === "repeat") add(measure(node.body), node.count, node.count);
  }
  return { size, usual, rounds };
}
