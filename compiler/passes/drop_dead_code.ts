import type { Block, Func, Kernel, Node, Ref } from "../ir/nodes.ts";

const PURE: ReadonlySet<Node["kind"]> = new Set(["primitive", "call", "builtin", "load"]);

const swept = new WeakMap<Func, Func>();

function sweepFunction(func: Func): Func {
  if (!swept.has(func)) swept.set(func, { ...func, body: sweep(func.body, new Set()) });
  return swept.get(func)!;
}

/** Goes backwards, so that each use is seen before its definition. */
function sweep(block: Block, used: Set<Ref>): Block {
  const kept: Node[] = [];
  for (const node of block.toReversed()) {
    if (PURE.has(node.kind) && "result" in node && !used.has(node.result)) continue;
    for (const arg of node.args) used.add(arg);
    kept.push({
      ...node,
      ...("callee" in node && { callee: sweepFunction(node.callee) }),
      ...("body" in node && { body: sweep(node.body, used) }),
      ...("otherwise" in node && { otherwise: sweep(node.otherwise, used) }),
    });
  }
  return kept.reverse();
}

/** Drops the values that nothing uses. */
export function dropDeadCode(kernel: Kernel): Kernel {
  return { ...kernel, body: sweep(kernel.body, new Set()) };
}
