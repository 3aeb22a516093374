// A kernel in the making: some nodes, written out back to the tensors that they load.
import { DTYPES } from "../../dispatch/dtype.ts";
import { layoutKey } from "../../dispatch/graph/graph.ts";
import type { OutlineNode, ViewSlot } from "../../dispatch/graph/outline.ts";
import type { Layout, Shape } from "../../dispatch/layout.ts";
import type { Cost } from "../ir/measure.ts";
import type { Demand, Domain, Target } from "../target.ts";
import { plainLayout, pushThrough } from "./compose.ts";
import { domainOf, isPairing } from "./ops.ts";

/** What the scheduler has decided about a node. */
export interface NodePlan {
  readonly node: OutlineNode;
  readonly index: number;
  readonly cost: Cost;
  /** For each input, the node that it comes from. */
  readonly sources: readonly (NodePlan | undefined)[];
  /** For each input, whether its source is computed in the same kernel. Otherwise the input is loaded. */
  readonly inlined: boolean[];
  /** A kernel loads only what kernels of earlier stages wrote. */
  stage: number;
  /** Of the reductions that its kernel would hold. */
  domain?: Domain;
  /** How many items a kernel for this node alone would have, but for loads that repeat. */
  weight: number;
  /** How many operations that kernel would usually run for an element. */
  work: number;
}

/** Items name nodes and inputs by their numbers, so that a plan serves any graph of the same structure. */
export type Item =
  /** `layout` lays the input that is loaded, or the output that is computed, over the kernel's shape. */
  & { readonly node: number; readonly layout: Layout }
  & (
    | { readonly kind: "load"; readonly input: number }
    /** An argument is an earlier item, or undefined for a scalar. */
    | { readonly kind: "compute"; readonly args: readonly (number | undefined)[] }
  );

export interface Store {
  readonly node: number;
  readonly item: number;
  readonly layout: Layout;
  /** Which of each pair of the output it fills. The layout then counts in pairs. */
  readonly part?: number;
}

/** These bound the time that a kernel takes to compile. */
const MAX_ITEMS = 256, MAX_PASSES = 4;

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
  #usual = 0;
  #rounds = 0;

  /** A kernel without reductions has no `axes`. */
  constructor(readonly shape: Shape, readonly axes?: readonly number[]) {}

  /** Adds an output. `layout` lays the node's output over the kernel's shape. */
  store(plan: NodePlan, layout: Layout): boolean {
    if (!isPairing(plan.node)) return this.#store(plan, this.#compute(plan, layout), layout);
    // A window of memory that reaches the imaginary parts covers the real ones too, so those come first.
    return [1, 0].every((part) => {
      const item = plan.inlined[part]
        ? this.#compute(plan.sources[part]!, layout)
        : this.#load(plan, part, layout);
      if (item === undefined) this.failedInput = part;
      return this.#store(plan, item, layout, part);
    });
  }

  #store(plan: NodePlan, item: number | undefined, layout: Layout, part?: number): boolean {
    if (item === undefined) return false;
    this.stores.push({ node: plan.index, item, layout, part });
    this.#operands.push({ layout, bytes: DTYPES[plan.node.outputs[0].dtype].bytes });
    return true;
  }

  #add(key: string, item: Item, depth: number): number {
    this.keys.set(key, this.items.length);
    this.#depths.push(depth);
    return this.items.push(item) - 1;
  }

  #load(plan: NodePlan, input: number, layout: Layout): number {
    const { dtype, storage } = plan.node.inputs[input] as ViewSlot;
    const key = `load ${storage} ${dtype} ${layoutKey(layout)}`;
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
      const read = reduces ? plainLayout(input) : pushThrough(layout, node.outputs[0], input);
      const arg = read &&
        (plan.inlined[i] ? this.#compute(plan.sources[i]!, read) : this.#load(plan, i, read));
      if (arg === undefined) return void (this.failedInput = i);
      args.push(arg);
    }
    this.#size += cost.size;
    this.#usual += cost.usual;
    this.#rounds += cost.rounds;
    const depth = Math.max(0, ...args.map((arg) => arg === undefined ? 0 : this.#depths[arg]));
    return this.#add(key, { kind: "compute", node: index, layout, args }, reduces ? depth + 1 : depth);
  }

  /** How often the kernel goes over its elements. */
  #passes(axes: readonly number[]): number {
    const storesElements = this.stores.some(({ layout }) => axes.some((axis) => layout.strides[axis] !== 0));
    return Math.max(...this.#depths) + Number(storesElements);
  }

  demand(): Demand {
    const { shape, axes } = this, items = this.items.length, passes = axes ? this.#passes(axes) : 1;
    const cost = { size: this.#size, usual: this.#usual, rounds: this.#rounds };
    return { shape, axes, passes, items, operands: this.#operands, ...cost };
  }

  /** Whether the kernel is within the target's limits, and ours. */
  fits(target: Target): boolean {
    const demand = this.demand();
    return demand.items <= MAX_ITEMS && demand.passes <= MAX_PASSES && target.fits(demand);
  }
}
