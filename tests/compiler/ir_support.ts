// Builds small kernels for tests on IR alone.
import type { DType } from "../../dispatch/dtype.ts";
import { Memory } from "../../compiler/ir/memory.ts";
import { calledFunctions, eachNode, type Kernel, type Node } from "../../compiler/ir/nodes.ts";
import { collect, type Value } from "../../compiler/ir/value.ts";

/** A kernel that stores `compute` of two elements and a uniform. */
export function kernelOf(
  type: DType,
  compute: (x: Value, y: Value, scalar: Value) => Value,
  result = type,
): Kernel {
  const input = new Memory({ space: "input", name: "input", type });
  const output = new Memory({ space: "output", name: "output", type: result });
  const scalar = new Memory({ space: "uniform", name: "scalar", type });
  const body = collect(() => output.store(0, compute(input.load(0), input.load(1), scalar.get())));
  return {
    name: "test",
    workgroupSize: 1,
    buffers: [input.place, output.place],
    uniforms: [scalar.place],
    body,
  };
}

export function nodesOf(kernel: Kernel): Node[] {
  const nodes: Node[] = [];
  for (const { body } of [kernel, ...calledFunctions(kernel.body)]) {
    eachNode(body, (node) => nodes.push(node));
  }
  return nodes;
}

export function typesIn(kernel: Kernel): Set<string> {
  const values = nodesOf(kernel).flatMap((node) => [...node.args, ..."result" in node ? [node.result] : []]);
  return new Set([...values, ...kernel.buffers, ...kernel.uniforms].map(({ type }) => type));
}

export function countOf(kernel: Kernel, name: string): number {
  return nodesOf(kernel).filter((node) => node.kind === name || ("op" in node && node.op === name)).length;
}
