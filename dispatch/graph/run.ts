// Runs a graph: it finds or makes the executable, and gives that the graph's frame.
import type { Backend } from "../backend.ts";
import type { Storage } from "../storage.ts";
import { type Operand, readScalar } from "../view.ts";
import { ExecutableCache } from "./cache.ts";
import { Executable, type Step, stepFor } from "./executable.ts";
import { type Graph, type GraphNode, storagesOf } from "./graph.ts";
import { type Frame, type Outline, splitGraph } from "./outline.ts";
import { simplify } from "./simplify.ts";

/** One kernel that a fused call ran. */
export interface KernelReport {
  /** The ops in it, and a dtype. */
  readonly name: string;
  /** Where it ran. */
  readonly device: string;
  /** Its code before any lowering. Only the library's own GPU kernels have this. */
  readonly ir?: string;
  /** The shader. Only a GPU kernel has this. */
  readonly wgsl?: string;
}

export interface RunOptions {
  /** Gets an entry for each kernel that is run. */
  readonly report?: KernelReport[];
}

/** How a device turns graphs into fewer kernels. Without one, each node runs its own. */
export interface Fuser {
  /** No node of the outline is dead. */
  plan(backend: Backend, outline: Outline): readonly Step[];
  /** Calls `run` and reports its kernels. Without this, each step counts as one. */
  watch?(backend: Backend, report: KernelReport[], run: () => void): void;
  /** Calls `run`, which fills `outputs` from `inputs` and constants, and gives a quicker way to do that again. */
  memorize?(
    backend: Backend,
    inputs: readonly Storage[],
    outputs: readonly Storage[],
    run: () => void,
  ): Replay;
  /** Or else, a quicker way to launch one step again and again, on frames that differ only in their storages. */
  repeatable?(backend: Backend, step: Step): Step["launch"];
}

/** The storages are of the same sizes as the first time. It gives false if it has done nothing. */
export type Replay = (inputs: readonly Storage[], outputs: readonly Storage[]) => boolean;

const fusers = new Map<string, Fuser>(), caches = new WeakMap<Backend, ExecutableCache>();

export function registerFuser(device: string, fuser: Fuser): void {
  fusers.set(device, fuser);
}

export function canFuse({ device }: Backend): boolean {
  return fusers.has(device);
}

export function fuserOf({ device }: Backend): Fuser | undefined {
  return fusers.get(device);
}

function cacheOf(backend: Backend, fuser: Fuser): ExecutableCache {
  if (!caches.has(backend)) {
    caches.set(
      backend,
      new ExecutableCache((outline) => fuser.plan(backend, outline)),
    );
  }
  return caches.get(backend)!;
}

export function executableFor(backend: Backend, outline: Outline, frame: Frame): Executable {
  const fuser = fuserOf(backend);
  return fuser
    ? cacheOf(backend, fuser).get(outline, frame)
    : new Executable(outline.map((_, call) => stepFor(outline, call)), frame.offsets);
}

function runOn(backend: Backend, graph: Graph, { report }: RunOptions): void {
  const { device } = backend, fuser = fuserOf(backend), { outline, frame } = splitGraph(backend, graph);
  const executable = executableFor(backend, outline, frame);
  if (report && fuser?.watch) return fuser.watch(backend, report, () => executable.run(frame));
  executable.run(frame);
  for (const step of report ? executable.steps : []) report!.push({ name: step.name(frame), device });
}

/** A 0-d CPU tensor that joins another backend's op, and that the graph has yet to compute. */
export function isGuest(node: GraphNode, input: Operand): boolean {
  return input.kind === "view" && input.storage.backend !== node.backend;
}

export function guestsOf(graph: Graph): Storage[] {
  return graph.flatMap((node) => storagesOf(node.inputs.filter((input) => isGuest(node, input))));
}

/** In the order that they run in: that of the guests comes first. */
export function backendsOf(graph: Graph, guests: readonly Storage[]): Backend[] {
  return [...new Set([...guests, ...graph].map((item) => item.backend))];
}

function runOnSeveral(graph: Graph, options: RunOptions): void {
  const guests = guestsOf(graph);
  for (const storage of guests) storage.retain();
  try {
    for (const backend of backendsOf(graph, guests)) {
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
  const graph = simplify(recorded);
  if (graph.length === 0) return;
  const [{ backend }] = graph;
  if (graph.every((node) => node.backend === backend)) runOn(backend, graph, options);
  else runOnSeveral(graph, options);
}
