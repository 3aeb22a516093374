// A kernel in the making: some nodes, written out back to the tensors that they load.
import { DTYPES } from "../../dispatch/dtype.ts";
import { type GraphNode, layoutKey } from "../../dispatch/graph/graph.ts";
import type { Layout, Shape } from "../../dispatch/layout.ts";
import type { View } from "../../dispatch/view.ts";
import { fitsAnywhere } from "../../dispatch/windows.ts";
import { type Cost, MAX_THREAD_ROUNDS } from "../../backends/webgpu/kernels/cost.ts";
import { HELD_ELEMENTS } from "../../backends/webgpu/kernels/reduce/geometry.ts";
import type { Domain } from "../../backends/webgpu/kernels/reduce/plan.ts";
import type { Abilities } from "../../backends/webgpu/runtime/abilities.ts";
import { MAX_UNIFORM_WORDS } from "../../backends/webgpu/runtime/queue.ts";
import { plainLayout, pushThrough } from "./compose.ts";
import { domainOf } from "./ops.ts";

/** What the scheduler has decided about a node. */
export interface NodePlan {
  readonly node: GraphNode;
  readonly index: number;
  readonly cost: Cost;
  /** For each input, the node that it comes from and the number of its storage. */
  readonly sources: readonly (NodePlan | undefined)[];
  readonly storages: readonly number[];
  /** For each input, whether its source is computed in the same kernel. Otherwise the input is loaded. */
  readonly inlined: boolean[];
  /** A kernel loads only what kernels of earlier stages wrote. */
  stage: number;
  /** Of the reductions that its kernel would hold. */
  domain?: Domain;
  /** How many items a kernel for this node alone would have. */
  weight: number;
}

/** Items name nodes and inputs by their numbers, so that a plan serves any graph of the same structure. */
export type Item =
  | { readonly kind: "load"; readonly node: number; readonly input: number; readonly layout: Layout }
  /** An argument is an earlier item, or undefined for a scalar. */
  | { readonly kind: "compute"; readonly node: number; readonly args: readonly (number | undefined)[] };

export interface Store {
  readonly node: number;
  readonly item: number;
  readonly layout: Layout;
}

/** These bound the time that a kernel takes to compile. */
const MAX_ITEMS = 256, MAX_CODE_SIZE = 16_000, MAX_PHASES = 4;
/** A thread takes at most this many elements at a time. */
const MAX_LANES = 16;
/** An item binds at most this many words of scalars. */
const ITEM_WORDS = 6;

export class Draft {
  readonly items: Item[] = [];
  readonly stores: Store[] = [];
  /** Tells the items apart. Drafts that have a key in common share work. */
  readonly keys = new Map<string, number>();
  /** After `store` has failed, the input of its node that could not be written out. */
  failedInput: number | undefined;
  /** For each item, the longest chain of reductions that ends in it. */
  readonly #depths: number[] = [];
  readonly #operands: { layout: Layout; bytes: number }[] = [];
  #size = 0;
  #rounds = 0;

  /** A kernel without reductions has no `axes`. */
  constructor(readonly shape: Shape, readonly axes?: readonly number[]) {}

  /** Adds an output. `layout` lays the node's output over the kernel's shape. */
  store(plan: NodePlan, layout: Layout): boolean {
    const item = this.#compute(plan, layout);
    if (item === undefined) return false;
    this.stores.push({ node: plan.index, item, layout });
    this.#operands.push({ layout, bytes: DTYPES[plan.node.outputs[0].dtype].bytes });
    return true;
  }

  #add(key: string, item: Item, depth: number): number {
    this.keys.set(key, this.items.length);
    this.#depths.push(depth);
    return this.items.push(item) - 1;
  }

  #load(plan: NodePlan, input: number, layout: Layout): number {
    const { dtype } = plan.node.inputs[input],
      key = `load ${plan.storages[input]} ${dtype} ${layoutKey(layout)}`;
    if (this.keys.has(key)) return this.keys.get(key)!;
    this.#operands.push({ layout, bytes: DTYPES[dtype].bytes });
    return this.#add(key, { kind: "load", node: plan.index, input, layout }, 0);
  }

  #compute(plan: NodePlan, layout: Layout): number | undefined {
    const { node, index, cost } = plan, key = `${index} ${layoutKey(layout)}`;
    if (this.keys.has(key)) return this.keys.get(key);
    // A reduction is inlined only where its input has the kernel's own shape.
    const reduces = domainOf(node) !== undefined, args: (number | undefined)[] = [];
    for (const [i, input] of node.inputs.entries()) {
      if (input.kind === "scalar") {
        args.push(undefined);
        continue;
      }
      const read = reduces ? plainLayout(input) : pushThrough(layout, node.outputs[0], input as View);
      const arg = read &&
        (plan.inlined[i] ? this.#compute(plan.sources[i]!, read) : this.#load(plan, i, read));
      if (arg === undefined) return void (this.failedInput = i);
      args.push(arg);
    }
    this.#size += cost.size;
    this.#rounds += cost.rounds;
    const depth = Math.max(0, ...args.map((arg) => arg === undefined ? 0 : this.#depths[arg]));
    return this.#add(key, { kind: "compute", node: index, args }, reduces ? depth + 1 : depth);
  }

  /** How often the kernel goes over its elements. */
  #passes(axes: readonly number[]): number {
    const storesElements = this.stores.some(({ layout }) => axes.some((axis) => layout.strides[axis] !== 0));
    return Math.max(...this.#depths) + Number(storesElements);
  }

  /** Whether the kernel is within the device's limits, and ours. */
  fits({ maxStorageBuffers, maxBindingBytes, software }: Abilities): boolean {
    const { shape, axes, items } = this, passes = axes ? this.#passes(axes) : 1, operands = this.#operands;
    const row = shape.map((length, axis) => axes?.includes(axis) ? length : 1);
    const hasWorkBuffer = axes !== undefined && passes === 1;
    const perThread = passes === 1 ? MAX_LANES : HELD_ELEMENTS;
    return items.length <= MAX_ITEMS && passes <= MAX_PHASES && this.#size * passes <= MAX_CODE_SIZE &&
      operands.length + Number(hasWorkBuffer) <= maxStorageBuffers &&
      (operands.length + 8) * (shape.length + 4) + items.length * ITEM_WORDS <= MAX_UNIFORM_WORDS &&
      (!software || perThread * this.#rounds <= MAX_THREAD_ROUNDS) &&
      (passes === 1 ||
        operands.every(({ layout, bytes }) => fitsAnywhere(row, layout, bytes, maxBindingBytes)));
  }
}
