import {
  type Block,
  eachNode,
  type Func,
  type Kernel,
  type Node,
  type Place,
  type Ref,
} from "../ir/nodes.ts";

const PURE: ReadonlySet<Node["kind"]> = new Set(["primitive", "call", "builtin", "load"]);

const swept = new WeakMap<Func, Func>();

function sweepFunction(func: Func): Func {
  if (!swept.has(func)) swept.set(func, { ...func, body: sweepBody(func.body) });
  return swept.get(func)!;
}

function isDead(node: Node, used: ReadonlySet<Ref | Place>): boolean {
  if (node.kind === "store" || node.kind === "declare") {
    return node.place.space === "local" && !used.has(node.place);
  }
  return PURE.has(node.kind) && "result" in node && !used.has(node.result);
}

/** Goes backwards, so that each use is seen before its definition. */
function sweep(block: Block, used: Set<Ref | Place>): Block {
  const kept: Node[] = [];
  for (const node of block.toReversed()) {
    if (isDead(node, used)) continue;
    for (const arg of node.args) used.add(arg);
    if (node.kind === "call") kept.push({ ...node, callee: sweepFunction(node.callee) });
    else if (node.kind === "if") {
      kept.push({ ...node, body: sweep(node.body, used), otherwise: sweep(node.otherwise, used) });
    } else kept.push("body" in node ? { ...node, body: sweep(node.body, used) } : node);
  }
  return kept.reverse();
}

function sweepBody(body: Block): Block {
  const read = new Set<Ref | Place>();
  eachNode(body, (node) => {
    if (node.kind === "load") read.add(node.place);
    if ("lanes" in node) read.add(node.lanes);
  });
  return sweep(body, read);
}

/** Drops the values that nothing uses, and the local memory that nothing reads. */
export function dropDeadCode(kernel: Kernel): Kernel {
  return { ...kernel, body: sweepBody(kernel.body) };
}
