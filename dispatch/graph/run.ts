// Runs a graph: through its backend's fuser, or else one node after another.
import type { Backend } from "../backend.ts";
import { runAs } from "../context.ts";
import { findKernel } from "../registry.ts";
import type { Storage } from "../storage.ts";
import { type Operand, readScalar } from "../view.ts";
import { type Graph, type GraphNode, storagesOf } from "./graph.ts";
import { dropDeadNodes, shareCommonNodes } from "./simplify.ts";

/** One kernel that a fused call ran. */
export interface KernelReport {
  /** The ops in it, and a dtype. */
  readonly name: string;
  /** Where it ran. */
  readonly device: string;
  /** Its code before any lowering. Only a GPU kernel has this. */
  readonly ir?: string;
  /** The shader. Only a GPU kernel has this. */
  readonly wgsl?: string;
}

export interface RunOptions {
  /** Gets an entry for each kernel that is run. */
  readonly report?: KernelReport[];
}

/** Compiles and runs a graph whose nodes are all on `backend`, and none of which is dead. */
export type Fuser = (backend: Backend, graph: Graph, options: RunOptions) => void;

const fusers = new Map<string, Fuser>();

export function registerFuser(device: string, fuser: Fuser): void {
  fusers.set(device, fuser);
}

export function canFuse({ device }: Backend): boolean {
  return fusers.has(device);
}

/** Work that fills some pending storages. */
export interface Task {
  readonly op: string;
  readonly reads: readonly Storage[];
  readonly writes: readonly Storage[];
  run(): void;
}

export function taskFor({ op, stub, backend, inputs, outputs, attributes }: GraphNode): Task {
  const run = (): void => findKernel(stub, backend.device)!({ backend, inputs, outputs, attributes });
  return { op, reads: storagesOf(inputs), writes: storagesOf(outputs), run };
}

/** Runs tasks in order. An intermediate gets its memory just in time, and loses it after its last use. */
export function runTasks(tasks: readonly Task[]): void {
  const lastUse = new Map<Storage, Task>(), holding = new Set<Storage>();
  for (const task of tasks) for (const storage of [...task.writes, ...task.reads]) lastUse.set(storage, task);
  try {
    for (const task of tasks) {
      runAs(task.op, () => {
        for (const storage of task.writes) {
          storage.retain();
          holding.add(storage);
          storage.allocate();
        }
        task.run();
      });
      for (const storage of [...task.writes, ...task.reads]) {
        if (lastUse.get(storage) === task && holding.delete(storage)) storage.release();
      }
    }
  } finally {
    for (const storage of holding) storage.release();
  }
}

const replay: Fuser = ({ device }, graph, { report }) => {
  runTasks(graph.map(taskFor));
  for (const { stub, outputs } of report ? graph : []) {
    report!.push({ name: `${stub.name}_${outputs[0].dtype}`, device });
  }
};

function runOn(backend: Backend, graph: Graph, options: RunOptions): void {
  (fusers.get(backend.device) ?? replay)(backend, graph, options);
}

/** A 0-d CPU tensor that joins another backend's op, and that the graph has yet to compute. */
function isGuest(node: GraphNode, input: Operand): boolean {
  return input.kind === "view" && input.storage.backend !== node.backend;
}

function runOnSeveral(graph: Graph, options: RunOptions): void {
  const guests = graph.flatMap((node) => storagesOf(node.inputs.filter((input) => isGuest(node, input))));
  for (const storage of guests) storage.retain();
  try {
    // The guests' own backend comes first.
    for (const backend of new Set([...guests, ...graph].map((item) => item.backend))) {
      const own = graph.filter((node) => node.backend === backend).map((node) => ({
        ...node,
        inputs: node.inputs.map((input) =>
          input.kind === "view" && isGuest(node, input) ? readScalar(input) : input
        ),
      }));
      runOn(backend, own, options);
    }
  } finally {
    for (const storage of guests) storage.release();
  }
}

/** Computes a graph's results. */
export function runGraph(recorded: Graph, options: RunOptions): void {
  const graph = dropDeadNodes(shareCommonNodes(recorded));
  if (graph.length === 0) return;
  const [{ backend }] = graph;
  if (graph.every((node) => node.backend === backend)) runOn(backend, graph, options);
  else runOnSeveral(graph, options);
}
