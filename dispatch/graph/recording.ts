// While a fused function runs, stub calls are gathered here instead of being run.
import { currentContext, withRecording } from "../context.ts";
import { typeError } from "../errors.ts";
import type { Storage } from "../storage.ts";
import type { Graph, GraphNode } from "./graph.ts";
import { runGraph, type RunOptions } from "./run.ts";
import { widenHalves } from "./widen_halves.ts";

export interface RecordOptions extends RunOptions {
  readonly wideHalves?: boolean;
}

export interface Recording {
  readonly nodes: GraphNode[];
  /** The recording that its nodes will join. */
  readonly outer?: Recording;
  /** The inputs that have memory. The function may dispose them before the graph runs. */
  readonly held: Set<Storage>;
  /** Whether the calls from now on repeat earlier ones on purpose. */
  repeats?: boolean;
}

export function isRecording(): boolean {
  return currentContext().recording !== undefined;
}

export function addNode({ nodes, held, repeats }: Recording, node: GraphNode): void {
  nodes.push(repeats ? { ...node, repeats } : node);
  for (const input of node.inputs) {
    if (input.kind === "scalar" || input.storage.pending || held.has(input.storage)) continue;
    input.storage.retain();
    held.add(input.storage);
  }
}

/** Runs `fn`, whose calls must not share the results of earlier ones: those would then have to be kept. */
export function recordingApart<R>(fn: () => R): R {
  const { recording } = currentContext();
  if (!recording || recording.repeats) return fn();
  recording.repeats = true;
  try {
    return fn();
  } finally {
    recording.repeats = false;
  }
}

/** For the ops that need values on the host. */
export function refuseWhileRecording(): void {
  if (!isRecording()) return;
  const why = "a fused function only describes work, so its tensors have no values yet";
  throw typeError(`${why}; return the tensor and read it outside fuse`);
}

/**
 * Records the calls that `fn` makes, and computes those of their results that are still held when it returns.
 * Within another recording they join that one.
 */
export function record<R>(fn: () => R, options: RecordOptions = {}): R {
  const outer = currentContext().recording;
  if (outer && !options.wideHalves) return fn();
  const { result, nodes, release } = recordOnly(fn, options, outer);
  try {
    if (!outer) runGraph(nodes, options);
    else for (const node of nodes) addNode(outer, node);
    return result;
  } finally {
    release();
  }
}

/** Records the calls that `fn` makes, and runs none. The inputs that have memory are held until `release`. */
export function recordOnly<R>(
  fn: () => R,
  { wideHalves }: RecordOptions = {},
  outer?: Recording,
): { result: R; nodes: Graph; release(): void } {
  const own: Recording = { nodes: [], held: new Set(), outer };
  const release = (): void => own.held.forEach((storage) => storage.release());
  try {
    const result = withRecording(own, fn);
    return { result, nodes: wideHalves ? widenHalves(own.nodes) : own.nodes, release };
  } catch (error) {
    release();
    throw error;
  }
}
