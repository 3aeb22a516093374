import type { Backend } from "../backend.ts";
import type { Storage } from "../storage.ts";
import { stubs } from "../stubs.ts";
import { isView, type Operand, type View, viewOver } from "../view.ts";
import { type Graph, type GraphNode, isResult, layoutKey, storagesOf } from "./graph.ts";

/** Keeps the nodes that a result needs. */
export function dropDeadNodes(graph: Graph): Graph {
  const needed = new Set<Storage>(), kept: GraphNode[] = [];
  for (let i = graph.length - 1; i >= 0; i--) {
    const node = graph[i];
    if (!isResult(node) && !node.outputs.some(({ storage }) => needed.has(storage))) continue;
    for (const storage of storagesOf(node.inputs)) needed.add(storage);
    kept.push(node);
  }
  return kept.reverse();
}

function exactly(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "number" ? Object.is(value, -0) ? "-0" : `${value}` : value;
}

/** Describes nodes without scalars as text, in which a storage or a backend is known by when it was first met. */
class NodeKeys {
  readonly #numbers = new Map<Storage | Backend, number>();

  #numberOf(item: Storage | Backend): number {
    if (!this.#numbers.has(item)) this.#numbers.set(item, this.#numbers.size);
    return this.#numbers.get(item)!;
  }

  of({ stub, backend, inputs, outputs, attributes, arithmetic = "exact" }: GraphNode): string {
    let key = attributes === undefined ? stub.name : stub.name + JSON.stringify(attributes, exactly);
    // The inputs do not tell the backend: a 0-d CPU tensor may be copied both on the CPU and to another device.
    key += `@${this.#numberOf(backend)}`;
    if (arithmetic !== "exact") key += `(${arithmetic})`;
    for (const input of inputs as View[]) {
      key += ` ${input.dtype}#${this.#numberOf(input.storage)}:${layoutKey(input)}`;
    }
    for (const output of outputs) key += ` >${output.dtype}:${layoutKey(output)}`;
    return key;
  }
}

/** Past so many calls that start from one storage, comparing each pair would cost more than their keys. */
const MAX_COMPARED = 8;

/** Whether two calls of one stub read the same storages. Without that none are equal, and keys are dear to make. */
function mayHaveTwins(graph: Graph): boolean {
  const readers = new Map<Storage, GraphNode[]>();
  return graph.some((node) => {
    const { stub, inputs } = node;
    if (inputs.length === 0 || !inputs.every(isView)) return false;
    const earlier = readers.get(inputs[0].storage);
    if (!earlier) return void readers.set(inputs[0].storage, [node]);
    const isTwin = (other: GraphNode): boolean =>
      other.stub.name === stub.name &&
      inputs.every(({ storage }, i) => (other.inputs[i] as View)?.storage === storage);
    return earlier.some(isTwin) || earlier.push(node) > MAX_COMPARED;
  });
}

/**
 * Lets later nodes read the first of several equal calls. Calls with a scalar are never equal: if two were
 * merged whenever their values happened to match, new values would give a new graph and new pipelines.
 */
export function shareCommonNodes(graph: Graph): Graph {
  if (!mayHaveTwins(graph)) return graph;
  const keys = new NodeKeys(), first = new Map<string, GraphNode>(), replaced = new Map<Storage, Storage>();
  const redirect = (input: Operand): Operand =>
    input.kind === "view" && replaced.has(input.storage)
      ? viewOver(replaced.get(input.storage)!, input.dtype, input)
      : input;
  return graph.map((recorded) => {
    const node = replaced.size > 0 ? { ...recorded, inputs: recorded.inputs.map(redirect) } : recorded;
    if (
      node.foreign || node.repeats || node.inputs.length === 0 ||
      node.inputs.some(({ kind }) => kind === "scalar")
    ) {
      return node;
    }
    const key = keys.of(node), twin = first.get(key);
    if (!twin) first.set(key, node);
    else node.outputs.forEach(({ storage }, i) => replaced.set(storage, twin.outputs[i].storage));
    return node;
  });
}

/** Lets a node that reads one part of new complex numbers read what that was made from, so that the two can fuse. */
function readThroughPairs(graph: Graph): Graph {
  if (!graph.some(({ stub }) => stub === stubs.interleave)) return graph;
  const partsIn = new Map<Storage, readonly View[]>();
  const redirect = (input: Operand): Operand => {
    if (input.kind !== "view" || !partsIn.has(input.storage)) return input;
    const { shape, offset } = input, { storage, dtype } = partsIn.get(input.storage)![offset % 2];
    const strides = input.strides.map((stride, axis) => shape[axis] > 1 ? stride / 2 : 0);
    if (!strides.every(Number.isInteger)) return input;
    return viewOver(storage, dtype, { shape, strides, offset: Math.floor(offset / 2) });
  };
  return graph.map((recorded) => {
    const node = { ...recorded, inputs: recorded.inputs.map(redirect) };
    if (node.stub === stubs.interleave) partsIn.set(node.outputs[0].storage, node.inputs as View[]);
    return node;
  });
}

/** A graph with the same results, and no node that is needless. */
export function simplify(graph: Graph): Graph {
  return dropDeadNodes(shareCommonNodes(readThroughPairs(graph)));
}
