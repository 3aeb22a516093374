// Decides, for each input of each node, whether it is computed in the same kernel or loaded from memory.
// Nodes are taken in order, and a decision never changes an earlier one.
import { layoutKey } from "../../dispatch/graph/graph.ts";
import type { Outline, OutlineNode, ViewSlot } from "../../dispatch/graph/outline.ts";
import { type Layout, sameShape, sizeOf } from "../../dispatch/layout.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import type { Cost } from "../ir/measure.ts";
import { Program } from "../program.ts";
import { COSTLY_WORK, type Domain, type Target } from "../target.ts";
import { isSkewed, plainLayout, pushThrough, stretchResults } from "./compose.ts";
import { Draft, type Item, type NodePlan } from "./draft.ts";
import { addToProgram, domainOf, isFusible, isPairing } from "./ops.ts";

/** Up to this many items, computing a value again is cheaper than storing and loading it. */
const CHEAP_WEIGHT = 4;

/** A smaller kernel takes less time than the launch of another. */
const LARGE_READER = 2 ** 15;

/** A broadcast operand costs next to no traffic. */
function isRepeatedLoad({ kind, layout: { shape, strides } }: Item): boolean {
  return kind === "load" && shape.some((length, axis) => length > 1 && strides[axis] === 0);
}

function costOfNode(node: OutlineNode, target: Target): Cost {
  if (!isFusible(node, target)) return { size: 0, usual: 0, rounds: 0 };
  const program = new Program();
  // No rule chooses its formula by a scalar's value.
  const args = node.inputs.map(({ kind, dtype }) =>
    kind === "scalar" ? scalarOperand(dtype, 1) : program.input(dtype)
  );
  addToProgram(program, node, args, target);
  return target.costOf(program.steps);
}

function sameDomain(a: Domain, b: Domain): boolean {
  return sameShape(a.shape, b.shape) && sameShape(a.axes, b.axes);
}

/** A node's output as a kernel over `domain` sees it: one value for each result, or one for each element. */
function placeIn({ outputs: [output] }: OutlineNode, { shape, axes }: Domain): Layout | undefined {
  return stretchResults(output, shape, axes) ??
    (sameShape(output.shape, shape) ? plainLayout(output) : undefined);
}

/** An empty kernel that the node could be stored from. */
export function draftFor({ node, domain }: NodePlan): Draft {
  return domain ? new Draft(domain.shape, domain.axes) : new Draft(node.outputs[0].shape);
}

export function storeIn(draft: Draft, plan: NodePlan): boolean {
  return draft.store(
    plan,
    plan.domain ? placeIn(plan.node, plan.domain)! : plainLayout(plan.node.outputs[0]),
  );
}

/**
 * The elementwise work under a sum along diagonals, as in the gradient of sliding windows. It is far larger than what
 * it reads, so it loads a reduction's results: in that reduction's kernel it would have to be stored.
 */
function streamedOf(plans: readonly NodePlan[], target: Target): Set<NodePlan> {
  const streamed = new Set<NodePlan>();
  for (const plan of plans.toReversed()) {
    const { node, sources } = plan, reduces = domainOf(node) !== undefined;
    if (!reduces && !streamed.has(plan)) continue;
    sources.forEach((source, i) => {
      if (!source || source.node.isResult || !isFusible(source.node, target) || domainOf(source.node)) return;
      const [output] = source.node.outputs;
      const isUnder = reduces
        ? isSkewed(node.inputs[i] as ViewSlot, output)
        : sizeOf(output.shape) >= sizeOf(node.outputs[0].shape);
      if (isUnder) streamed.add(source);
    });
  }
  return streamed;
}

class Inliner {
  readonly #resident = new WeakSet<Domain>();

  constructor(
    readonly target: Target,
    readonly readersOf: (plan: NodePlan) => readonly NodePlan[],
    readonly streamed: ReadonlySet<NodePlan>,
  ) {}

  #isShared(plan: NodePlan): boolean {
    return this.readersOf(plan).length > 1 || plan.node.isResult;
  }

  /** A reader repeats a value that it broadcasts, or one that is stored anyway and that it cannot store itself. */
  #isCostlyToRepeat(source: NodePlan, { node }: NodePlan): boolean {
    const domain = domainOf(node), size = sizeOf(domain?.shape ?? node.outputs[0].shape), { target } = this;
    if (source.domain || size < LARGE_READER || source.work < COSTLY_WORK && source.weight <= CHEAP_WEIGHT) {
      return false;
    }
    if (size >= 2 * sizeOf(source.node.outputs[0].shape)) return true;
    return domain !== undefined && !target.canRevisit(node.inputs[0] as ViewSlot, domain) &&
      (source.node.isResult || this.readersOf(source).some((reader) => !isFusible(reader.node, target)));
  }

  /** Whether a node takes, from a source with reductions in it, just the values that its thread would hold. */
  #linesUp({ node }: NodePlan, input: number, source: NodePlan): boolean {
    const domain = source.domain!, own = domainOf(node), view = node.inputs[input] as ViewSlot;
    const perResult = !own && stretchResults(node.outputs[0], domain.shape, domain.axes) !== undefined;
    if ((own && !sameDomain(own, domain)) || (!perResult && !this.#resident.has(domain))) return false;
    const place = placeIn(node, domain),
      read = own ? plainLayout(view) : place && pushThrough(place, node.outputs[0], view);
    return read !== undefined && layoutKey(read) === layoutKey(placeIn(source.node, domain)!);
  }

  /** Works out the stage and the domain from the decisions so far. */
  #update(plan: NodePlan): void {
    const { node, sources, inlined } = plan;
    plan.stage = sources.reduce(
      (last, source, i) => Math.max(last, source ? source.stage + Number(!inlined[i]) : 0),
      0,
    );
    const own = isFusible(node, this.target) ? domainOf(node) : undefined;
    if (own && this.target.canRevisit(node.inputs[0] as ViewSlot, own)) this.#resident.add(own);
    plan.domain = own ?? sources.find((source, i) => inlined[i] && source!.domain)?.domain;
  }

  /** A kernel has one domain. That of the latest source is kept, since loading the others costs no stage. */
  #chooseDomain(plan: NodePlan): void {
    const { sources, inlined } = plan;
    let latest: NodePlan | undefined;
    sources.forEach((source, i) => {
      if (!inlined[i] || !source!.domain) return;
      inlined[i] = this.#linesUp(plan, i, source!);
      if (inlined[i] && source!.stage >= (latest?.stage ?? 0)) latest = source;
    });
    sources.forEach((source, i) =>
      inlined[i] &&= !source!.domain || sameDomain(source!.domain, latest!.domain!)
    );
  }

  decide(plan: NodePlan): void {
    const { sources, inlined } = plan;
    const pairs = isPairing(plan.node);
    if (!pairs && !isFusible(plan.node, this.target)) return this.#update(plan);
    sources.forEach((source, i) =>
      inlined[i] = source !== undefined && isFusible(source.node, this.target) &&
        !this.#isCostlyToRepeat(source, plan) && !(source.domain && (pairs || this.streamed.has(plan)))
    );
    this.#chooseDomain(plan);
    this.#update(plan);
    // A costly value that an earlier stage computes for others is stored there.
    sources.forEach((source, i) => {
      if (!inlined[i] || source!.stage === plan.stage || !this.#isShared(source!)) return;
      if (this.streamed.has(source!)) return;
      if (source!.domain || source!.weight > CHEAP_WEIGHT) inlined[i] = false;
    });
    // Then inputs are loaded, the heaviest first, until the node's kernel can be built.
    for (;;) {
      this.#update(plan);
      const draft = draftFor(plan), stored = storeIn(draft, plan);
      plan.weight = draft.items.filter((item) => !isRepeatedLoad(item)).length;
      plan.work = draft.demand().usual;
      if ((stored && draft.fits(this.target)) || !inlined.includes(true)) return;
      const weights = sources.map((source, i) => inlined[i] ? source!.weight : -1);
      inlined[
        !stored && inlined[draft.failedInput!] ? draft.failedInput! : weights.indexOf(Math.max(...weights))
      ] = false;
    }
  }
}

/** A pairing is planned as an elementwise op, with one element for each pair. */
function overPairs(node: OutlineNode): OutlineNode {
  const { shape, strides } = node.inputs[0] as ViewSlot;
  return { ...node, outputs: [{ ...node.outputs[0], shape, strides }] };
}

export function planInlining(outline: Outline, target: Target): NodePlan[] {
  const producers = new Map<number, NodePlan>(), readers = new Map<NodePlan, NodePlan[]>();
  const plans = outline.map((node, index): NodePlan => {
    const sources = node.inputs.map((input) =>
      input.kind === "view" ? producers.get(input.storage) : undefined
    );
    const inlined = sources.map(() => false);
    const plan = {
      node: isPairing(node) ? overPairs(node) : node,
      index,
      cost: costOfNode(node, target),
      sources,
      inlined,
      stage: 0,
      weight: 0,
      work: 0,
    };
    for (const { storage } of node.outputs) producers.set(storage, plan);
    for (const source of new Set(sources)) if (source) readers.get(source)!.push(plan);
    readers.set(plan, []);
    return plan;
  });
  const inliner = new Inliner(target, (plan) => readers.get(plan)!, streamedOf(plans, target));
  for (const plan of plans) inliner.decide(plan);
  return plans;
}
