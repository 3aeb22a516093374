// Gathers small kernels that do the same to different tensors, as an optimiser's do, so that they share a launch.
import type { Step } from "../../dispatch/graph/executable.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import type { Target } from "../target.ts";
import { isElementwise, jointly, type KernelStep } from "./steps.ts";

/** A larger kernel takes longer than its launch. */
const MAX_SIZE = 2 ** 20;
/** This bounds the memory that waiting kernels keep alive. */
const MAX_MEMBERS = 16;

interface Bundle {
  readonly members: KernelStep[];
  /** It runs where its last member stood. */
  at: number;
  isOpen: boolean;
}

function workOf({ kernel, outline, loads }: KernelStep): string {
  const ops = kernel.items.map((item) =>
    item.kind === "load" ? "" : `${outline[item.node].stub}(${item.args})`
  );
  return `${loads.map(({ dtype }) => dtype)} ${ops}`;
}

export function bundle(steps: readonly Step[], { runTogether }: Target): readonly Step[] {
  if (!runTogether) return steps;
  const placed: (Step | Bundle | undefined)[] = [...steps], byWork = new Map<string, Bundle>();
  const writers = new Map<number, Bundle>(), readers = new Map<number, Bundle[]>();
  steps.forEach((step, at) => {
    // A bundle cannot wait past a step that needs its results, or that would overwrite what it reads.
    const due = [
      ...step.reads.map((storage) => writers.get(storage)),
      ...readers.get(step.overwrites?.storage ?? -1) ?? [],
    ];
    for (const own of due) if (own) own.isOpen = false;
    if (!isElementwise(step) || sizeOf(step.kernel.shape) > MAX_SIZE) return;

    const work = workOf(step);
    if (!byWork.get(work)?.isOpen) byWork.set(work, { members: [], at, isOpen: true });
    const own = byWork.get(work)!;
    placed[own.at] = undefined;
    placed[own.at = at] = own;
    own.isOpen = own.members.push(step) < MAX_MEMBERS;
    for (const storage of step.writes) writers.set(storage, own);
    for (const storage of step.reads) {
      (readers.get(storage) ?? readers.set(storage, []).get(storage)!).push(own);
    }
  });
  return placed.filter((entry) => entry !== undefined).map((entry): Step => {
    if (!("members" in entry)) return entry;
    const { members } = entry;
    if (members.length === 1) return members[0];
    return { ...jointly(members), launch: (frame) => runTogether(members.map((step) => step.jobIn(frame))) };
  });
}
