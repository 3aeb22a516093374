// Lets an elementwise kernel take the results of the op before it as they are made.
import type { Step } from "../../dispatch/graph/executable.ts";
import { type Frame, type OutputSlot, viewIn } from "../../dispatch/graph/outline.ts";
import { isRowMajor, sizeOf } from "../../dispatch/layout.ts";
import type { Epilogue } from "../target.ts";
import { countReaders, isCallOf, isElementwise, jointly, type KernelStep, type OwnStep } from "./steps.ts";

/** An op with a kernel of its own, and its first reader, which loads each of its results once and in order. */
export interface Pair {
  readonly maker: OwnStep;
  readonly after: KernelStep;
  /** Whether the op's results must be stored too. */
  readonly keeps: boolean;
  /** The steps that the op would have to wait for, because the reader loads what the last of them makes. */
  readonly between: readonly Step[];
}

function readsInOrder({ loads, kernel }: KernelStep, made: OutputSlot): boolean {
  const own = loads.filter(({ storage }) => storage === made.storage);
  return own.length === 1 && isRowMajor(own[0]) && sizeOf(kernel.shape) === sizeOf(made.shape);
}

/** Its views have the reader's shape, and a kept result its own. */
export function epilogueIn(frame: Frame, { maker, after, keeps }: Pair): Epilogue {
  const [made] = maker.node.outputs, at = after.reads.indexOf(made.storage);
  return {
    inputs: after.inputsIn(frame).toSpliced(at, 1),
    outputs: [...after.outputsIn(frame), ...keeps ? [viewIn(frame, made)] : []],
    append: (program, term) => [
      ...after.append(program, frame, (load) => load === at ? term : undefined),
      ...keeps ? [term] : [],
    ],
  };
}

/** Errors name the op, since its reader has none to report. */
function pairStep({ maker, after, keeps }: Pair, launch: Step["launch"]): Step {
  const writes = keeps ? [...after.writes, ...maker.writes] : after.writes;
  return { ...jointly([maker, after]), call: maker.call, writes, launch };
}

/**
 * Makes one step of each pair with a call of `stub` for which `launcherOf` has a way to run. The step stands where
 * the last of its inputs is made.
 */
export function joinEpilogues(
  steps: readonly Step[],
  stub: string,
  launcherOf: (pair: Pair) => Step["launch"] | undefined,
): readonly Step[] {
  const places = steps.map((step) => [step]), readers = countReaders(steps);
  const madeAt = new Map<number, number>(), read = new Set<number>();

  /** It gives the place of the joined step. */
  function join(after: KernelStep): number | undefined {
    const sources = [...new Set(after.reads.flatMap((storage) => madeAt.get(storage) ?? []))];
    const [latest] = sources.sort((a, b) => b - a);
    for (const at of sources) {
      const [maker] = places[at];
      if (!isCallOf(stub, maker) || read.has(maker.writes[0])) continue;
      if (!readsInOrder(after, maker.node.outputs[0])) continue;
      const keeps = maker.node.isResult || readers.get(maker.writes[0])! > 1;
      const pair = { maker, after, keeps, between: places.slice(at, latest + 1).flat().slice(1) };
      const launch = launcherOf(pair);
      if (!launch) continue;
      places[at].shift();
      places[latest].push(pairStep(pair, launch));
      return latest;
    }
  }

  steps.forEach((step, i) => {
    // The outputs of an epilogue each have a storage of their own.
    const place = isElementwise(step) && step.writes.length === step.kernel.stores.length
      ? join(step)
      : undefined;
    if (place !== undefined) places[i] = [];
    for (const storage of step.reads) read.add(storage);
    for (const storage of step.writes) madeAt.set(storage, place ?? i);
  });
  return places.flat();
}
