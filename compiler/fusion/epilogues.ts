// Lets an elementwise kernel take the results of a matrix product or a `take` as they are made.
import type { Step } from "../../dispatch/graph/executable.ts";
import { type Frame, operandIn, type OutputSlot, viewIn } from "../../dispatch/graph/outline.ts";
import { isRowMajor, reshapeLayout, sizeOf } from "../../dispatch/layout.ts";
import type { GatherAttributes } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import type { Epilogue, Target } from "../target.ts";
import {
  countReaders,
  isCallOf,
  isElementwise,
  jointly,
  type KernelStep,
  type OwnStep,
  runApart,
} from "./steps.ts";

/** An op with a kernel of its own, and its first reader, which loads each of its results once and in order. */
interface Pair {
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
function epilogueIn(frame: Frame, { maker, after, keeps }: Pair): Epilogue {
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
function joinEpilogues(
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

/** A product's first reader moves up to it, if nothing else that it loads is made later. */
export function joinProducts(steps: readonly Step[], { products }: Target): readonly Step[] {
  if (!products) return steps;
  return joinEpilogues(steps, "matmul", (pair) => {
    const { inputs: factors, outputs: [{ shape }] } = pair.maker.node, { loads, kernel } = pair.after;
    const layouts = [...loads, ...kernel.stores.map(({ layout }) => layout)];
    const linesUp = layouts.every((layout) => reshapeLayout(layout, shape));
    if (pair.between.length > 0 || !linesUp || !products.fits(kernel.demand)) return undefined;
    const shaped = (view: View): View => viewOver(view.storage, view.dtype, reshapeLayout(view, shape)!);
    return (frame) => {
      const [a, b] = factors.map((slot) => operandIn(frame, slot) as View);
      const { inputs, outputs, append } = epilogueIn(frame, pair);
      products.run(a, b, { inputs: inputs.map(shaped), outputs: outputs.map(shaped), append });
    };
  });
}

/** The only reader of a `take` picks the elements itself, so that they are never stored. */
export function joinTakes(steps: readonly Step[], { takes }: Target): readonly Step[] {
  if (!takes) return steps;
  return joinEpilogues(steps, "gather", (pair) => {
    const { maker, after, keeps, between } = pair, { inputs, outputs: [{ shape }] } = maker.node;
    // To wait past an update of its source would cost that update a copy.
    const blocksUpdate = between.some(({ overwrites }) => maker.reads.includes(overwrites?.storage ?? -1));
    if (keeps || blocksUpdate || !takes.fits(after.kernel.demand, shape)) return undefined;
    return (frame) => {
      const [source, indices] = inputs.map((slot) => operandIn(frame, slot) as View);
      const { axis } = frame.calls[maker.call].attributes as GatherAttributes;
      if (!takes.run({ source, indices, axis, shape }, epilogueIn(frame, pair))) {
        runApart([maker, after], frame);
      }
    };
  });
}
