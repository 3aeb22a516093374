// The kernel that runs several maps, each on a range of the workgroups. Those of one program share its arithmetic.
import { listKey } from "../../../dispatch/keys.ts";
import { builtin, repeat, when } from "../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { describeSteps } from "../../../compiler/program.ts";
import { defineKernel, type KernelBuilder, type Launcher, WORKGROUP_SIZE } from "./define.ts";
import {
  compute,
  keyOfMap,
  loadLeaves,
  type MapArgs,
  type MapForm,
  type MapParameters,
  positionOf,
  storeResults,
  workgroupsOf,
} from "./map_kernel.ts";

export interface SharedForm {
  readonly maps: readonly MapForm[];
  /** For each map, the number of the binding of each output and then of each input. */
  readonly bindings: readonly (readonly number[])[];
}

type SharedArgs = readonly MapArgs[];

/** Equal for maps that differ only in how they load and store. */
export function workOf({ key, results, lanes }: MapForm): string {
  return `${key}${listKey(results)} ${lanes}`;
}

interface Member {
  readonly form: MapForm;
  readonly parameters: MapParameters;
  readonly isOwn: Value;
  /** It counts from the member's first workgroup. */
  readonly thread: Value;
}

function membersOf(k: KernelBuilder<SharedArgs>, { maps, bindings }: SharedForm): Member[] {
  const buffers: Memory[] = [], workgroup = builtin("workgroupIndex");
  return maps.map((form, i) => {
    const numbers = bindings[i], outputs = form.results.length;
    const parameters: MapParameters = {
      uniform: (name, type, get) => k.uniform(name, type, (args) => get(args[i])),
      index: (name, get) => k.index(name, (args) => get(args[i])),
      input: (slot, type) =>
        buffers[numbers[outputs + slot]] ??= k.input("input", type, (args) => args[i].inputs[slot]),
      output: (slot, type) =>
        buffers[numbers[slot]] ??= k.output("output", type, (args) => args[i].outputs[slot]),
    };
    const first = k.index(
      "first",
      (args) => args.slice(0, i).reduce((sum, own) => sum + workgroupsOf(own), 0),
    );
    // It wraps for an earlier workgroup.
    const own = workgroup.sub(first), isOwn = own.lt(parameters.index("workgroups", workgroupsOf));
    return { form, parameters, isOwn, thread: own.mul(WORKGROUP_SIZE).add(builtin("thread")) };
  });
}

function buildWork(members: readonly Member[]): void {
  const [{ form }] = members, { lanes } = form;
  const held = form.steps.map(({ kind, dtype }) =>
    kind === "input" || kind === "scalar" ? localArray(dtype, lanes, "held") : undefined
  );
  for (const { form, parameters, isOwn, thread } of members) {
    when(isOwn, () => {
      const leaves = loadLeaves(positionOf(parameters, form, thread), form);
      repeat(lanes, (lane) => leaves.forEach((leaf, step) => leaf && held[step]!.store(lane, leaf(lane))));
    });
  }
  const computed = compute(form, held.map((values) => values && ((lane: Value) => values.load(lane))));
  for (const { form, parameters, isOwn, thread } of members) {
    when(isOwn, () => storeResults(positionOf(parameters, form, thread), form, computed));
  }
}

export const launchShared: Launcher<SharedForm, SharedArgs> = defineKernel({
  name: ({ maps }) => describeSteps(maps[0].steps),
  key: ({ maps, bindings }) => maps.map((form, i) => `${keyOfMap(form)} ${listKey(bindings[i])}`).join(";"),
  build(k, form) {
    for (const members of Map.groupBy(membersOf(k, form), ({ form }) => workOf(form)).values()) {
      when(members.map(({ isOwn }) => isOwn).reduce((a, b) => a.or(b)), () => buildWork(members));
    }
  },
});
