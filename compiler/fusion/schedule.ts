// Gathers the nodes whose outputs must exist in memory into kernels, and puts the kernels in order.
import type { Outline } from "../../dispatch/graph/outline.ts";
import type { Shape } from "../../dispatch/layout.ts";
import type { Demand, Target } from "../target.ts";
import type { Draft, Item, NodePlan, Store } from "./draft.ts";
import { draftFor, planInlining, storeIn } from "./inline.ts";
import { isFusible, isPairing } from "./ops.ts";

export interface FusedKernel {
  readonly shape: Shape;
  readonly axes: readonly number[] | undefined;
  readonly items: readonly Item[];
  readonly stores: readonly Store[];
  readonly demand: Demand;
}

/** Fused kernels, and the numbers of the nodes that run their own kernel. */
export type Schedule = readonly (FusedKernel | number)[];

/** The stored nodes of one kernel. A node that cannot fuse is alone, and has no draft. */
interface Group {
  readonly members: NodePlan[];
  draft: Draft | undefined;
}

function draftOf(members: readonly NodePlan[]): Draft {
  const draft = draftFor(members[0]);
  for (const plan of members) storeIn(draft, plan);
  return draft;
}

/** Names a group's items. Only kernels that go over the same shape, along the same axes, have any in common. */
function workOf({ draft }: Group): string[] {
  return draft ? Array.from(draft.keys.keys(), (key) => `${draft.shape} ${draft.axes} ${key}`) : [];
}

/** The groups of one stage. None loads what another stores, so any two may become one. */
class Stage {
  readonly groups = new Set<Group>();
  /** The latest group that has an item. Trying every such group would take quadratic time. */
  readonly #latest = new Map<string, Group>();

  /** Adds a node: to the groups that it shares work with, as far as a kernel has room. */
  add(plan: NodePlan, target: Target): void {
    const fuses = isFusible(plan.node, target) || isPairing(plan.node);
    const own: Group = { members: [plan], draft: fuses ? draftOf([plan]) : undefined };
    for (const group of new Set(workOf(own).map((key) => this.#latest.get(key)))) {
      const joined = group && draftOf([...group.members, ...own.members]);
      if (!joined?.fits(target)) continue;
      own.members.unshift(...group!.members);
      own.draft = joined;
      this.groups.delete(group!);
    }
    for (const key of workOf(own)) this.#latest.set(key, own);
    this.groups.add(own);
  }
}

/** The nodes whose outputs a group loads. */
function loadedBy({ members, draft }: Group, plans: readonly NodePlan[]): NodePlan[] {
  const sources = draft?.items.map((item) =>
    item.kind === "load" ? plans[item.node].sources[item.input] : undefined
  );
  return (sources ?? members[0].sources).filter((source) => source !== undefined);
}

/** Close to the program's own order, which keeps as few intermediates alive as it did. */
function inOrder(byStage: readonly Group[], plans: readonly NodePlan[]): Group[] {
  const neededAt = plans.map(({ index }) => index), times = new Map<Group, number>();
  for (const group of byStage.toReversed()) {
    const time = Math.min(...group.members.map(({ index }) => neededAt[index]));
    times.set(group, time);
    for (const { index } of loadedBy(group, plans)) neededAt[index] = Math.min(neededAt[index], time);
  }
  return byStage.toSorted((a, b) => times.get(a)! - times.get(b)!);
}

export function schedule(outline: Outline, target: Target): Schedule {
  const plans = planInlining(outline, target), stored = new Set(plans.filter(({ node }) => node.isResult));
  for (const { sources, inlined } of plans) {
    sources.forEach((source, i) => source && !inlined[i] && stored.add(source));
  }
  const stages: Stage[] = [];
  for (const plan of plans) if (stored.has(plan)) (stages[plan.stage] ??= new Stage()).add(plan, target);
  return inOrder(stages.flatMap(({ groups }) => [...groups]), plans).map(({ members, draft }) =>
    draft
      ? {
        shape: draft.shape,
        axes: draft.axes,
        items: draft.items,
        stores: draft.stores,
        demand: draft.demand(),
      }
      : members[0].index
  );
}
