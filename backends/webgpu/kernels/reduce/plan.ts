// Chooses a reduction kernel's form from the layouts of its operands.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { largestOf } from "../../../../dispatch/view.ts";
import { type Iteration, planReduction, runsAcross } from "../../../../dispatch/plan.ts";
import { type GpuView, hasWholeVectors, lanesFor } from "../access.ts";
import type { Abilities } from "../../runtime/abilities.ts";
import { costOf } from "../cost.ts";
import { WORKGROUP_SIZE } from "../define.ts";
import type { Program } from "../../../../compiler/program.ts";
import type { Domain } from "../../../../compiler/target.ts";
import { perResultSteps, phasesOf } from "../../../../compiler/phases.ts";
import type { Movement, ReduceForm } from "./form.ts";
import { holding, SMALL_SIZE } from "./geometry.ts";

/** A thread folds at most this many elements between two merges, and loads at most this many runs. */
const ROUND_ELEMENTS = 16, ROUND_RUNS = 4;
/** Each lane of a column kernel has a state of its own, so it has few. */
const COLUMN_LANES = 4;
/** Over sliding windows a round has this many runs. They are all written out, so their code must be short. */
const SLIDING_RUNS = 32, MAX_SLIDING_SIZE = 50;

export interface ReducePlan {
  readonly form: ReduceForm;
  /** Over the kept axes, then the reduced ones. Its walks are the outputs', then the inputs'. */
  readonly iteration: Iteration;
}

/** All views have the domain's shape. An output with one value for each result has no stride on its axes. */
export function planReduce(
  program: Program,
  { shape, axes }: Domain,
  inputs: readonly GpuView[],
  results: readonly number[],
  outputs: readonly GpuView[],
  abilities: Abilities,
): ReducePlan {
  const { key, steps } = program, views = [...outputs, ...inputs];
  const largest = largestOf(views);
  const { iteration, keptRank } = planReduction(shape, axes, views, largest);
  const reducedRank = iteration.shape.length - keptRank;
  const still = (i: number, start: number, end?: number): boolean =>
    iteration.walks[i].strides.slice(start, end).every((s) => s === 0);

  const resident = phasesOf(steps).length > 1 || outputs.some((_, i) => !still(i, keptRank));
  const columns = !resident && runsAcross(largest, axes);
  const movements = views.map((_, i): Movement =>
    still(i, keptRank) ? "perResult" : columns && still(i, 0, keptRank) ? "fixed" : "strided"
  );
  const ofInputs = movements.slice(outputs.length),
    perResult = perResultSteps(steps, (input) => ofInputs[input] === "perResult");
  const perElement = steps.filter((_, i) => !perResult[i]);
  const most = lanesFor(perElement, views.filter((_, i) => movements[i] !== "perResult"));
  const lanes = columns ? Math.min(most, COLUMN_LANES) : most;
  const codeSize = (): number => costOf(steps, abilities, perElement).size;
  const { held, threads } = resident
    ? holding(sizeOf(shape), sizeOf(iteration.shape.slice(keptRank)), codeSize, abilities.maxThreads)
    : { held: Math.min(ROUND_RUNS * lanes, ROUND_ELEMENTS), threads: WORKGROUP_SIZE };
  const overlaps = (movement: Movement, i: number): boolean => {
    const { strides } = iteration.walks[outputs.length + i];
    return movement !== "strided" || strides[0] === strides[1];
  };
  const sliding = columns && iteration.shape.length === 2 && ofInputs.includes("strided") &&
    ofInputs.every(overlaps) && codeSize() <= MAX_SLIDING_SIZE;
  const runs = sliding ? SLIDING_RUNS : Math.ceil(held / lanes);
  const moving = ofInputs.map((movement) => sliding && movement === "strided" ? "sliding" : movement);

  const ofOutputs = outputs.map((_, i): Movement => {
    const whole = iteration.shape.at(-1)! % lanes === 0 &&
      hasWholeVectors(iteration.shape, iteration.walks[i], lanes);
    return movements[i] === "strided" && whole ? "vectors" : movements[i];
  });
  const form = { key, steps, results, columns, resident, lanes, runs, threads, keptRank, reducedRank };
  const small = resident && sizeOf(shape) <= SMALL_SIZE;
  return {
    form: { ...form, small, wholeRuns: false, alone: undefined, inputs: moving, outputs: ofOutputs },
    iteration,
  };
}
