// Plans the launches that run a program with reductions. How the elements are split depends on shapes alone, so
// the bits do not depend on the threads.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { broadcastLayout, rowMajorStrides, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import { planReduction, runsAcross, type Walk } from "../../../../dispatch/plan.ts";
import type { ReductionAttributes } from "../../../../dispatch/stubs.ts";
import { largestOf, viewOver } from "../../../../dispatch/view.ts";
import type { Reducer } from "../../../../compiler/folds.ts";
import { foldOf, phasesOf } from "../../../../compiler/phases.ts";
import { Program, type Term } from "../../../../compiler/program.ts";
import type { Domain, Job } from "../../../../compiler/target.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { movementOf } from "../../vector/access.ts";
import { nsOf } from "../cost.ts";
import type { CpuKernel, CpuView } from "../define.ts";
import { remembered } from "../plans.ts";
import { MIN_SCOUTED_BYTES } from "../scouts.ts";
import { shareOut } from "../tasks.ts";
import { withTemporaries } from "../temporaries.ts";
import { bandFor, launchColumns } from "./columns.ts";
import { type ReduceArgs, type ReduceForm, withKey } from "./form.ts";
import { lanesFor } from "./reduction.ts";
import { launchRows } from "./rows.ts";
import { MIN_SCREENED } from "./screen.ts";

/** Fewer neighbours than this would leave most lanes idle. */
const SHORT_RUN = 8;
/** With fewer items than this the elements are split, into runs that are worth a task. */
const ENOUGH_ITEMS = 128, MIN_SPLIT_ELEMENTS = 2 ** 15;
/** Merging the lanes of a row takes about this long. */
const ROW_NS = 15;

/** Scouts need a long stretch of memory that is read in order, and a row that is worth their round. */
const MIN_STRETCH_BYTES = 2 ** 17, MIN_SCOUTED_ROW_BYTES = 512;

function paysToScout(shape: Shape, { strides }: Walk, dtype: DType): boolean {
  const { bytes } = DTYPES[dtype], dense = rowMajorStrides(shape);
  const stretch = sizeOf(shape.slice(strides.findLastIndex((stride, axis) => stride !== dense[axis]) + 1));
  return bytes * stretch >= MIN_STRETCH_BYTES && bytes * shape.at(-1)! >= MIN_SCOUTED_ROW_BYTES &&
    bytes * sizeOf(shape.filter((_, axis) => strides[axis] !== 0)) >= MIN_SCOUTED_BYTES;
}

const planFor = remembered((program, results, layouts, axes) => {
  const { steps } = program, [{ shape }] = layouts;
  const phases = phasesOf(steps), folds = phases[0].map((step) => foldOf(steps, step)), [{ inOrder }] = folds;
  const leader = largestOf(layouts);
  const { iteration, keptRank } = planReduction(shape, axes, layouts, leader, { inOrder });
  const { shape: lengths, walks } = iteration, rank = lengths.length;
  const resultCount = sizeOf(lengths.slice(0, keptRank)), count = sizeOf(lengths) / resultCount;
  const perResult = walks.map(({ strides }) =>
    strides.every((stride, axis) => axis < keptRank || stride === 0)
  );
  const revisits = phases.length > 1 || results.some((_, i) => !perResult[i]);

  const across = lengths[keptRank - 1], along = lengths[rank - 1];
  const byColumns = inOrder ||
    !revisits &&
      (runsAcross(leader, axes)
        ? across >= SHORT_RUN || across >= along
        : along < SHORT_RUN && across > along);
  const fields = folds.reduce((sum, { identity }) => sum + identity.length, 0),
    band = Math.min(across, bandFor(fields));
  const bands = resultCount / across * Math.ceil(across / band),
    [items, width] = byColumns ? [bands, band] : [resultCount, 1];
  const wanted = revisits || inOrder
    ? 1
    : Math.min(ENOUGH_ITEMS / items, count * width / MIN_SPLIT_ELEMENTS, count / 64);
  const span = wanted < 2 ? count : Math.ceil(count / wanted / 64) * 64, splits = Math.ceil(count / span);

  const formFor = (role: ReduceForm["role"], columns: boolean): ReduceForm => {
    const movements = walks.map(({ strides }) => movementOf(strides[columns ? keptRank - 1 : rank - 1]));
    const screens = !columns && span >= MIN_SCREENED && folds.some(({ loses }) => loses);
    return withKey({
      program,
      results,
      role,
      keptRank,
      reducedRank: rank - keptRank,
      movements,
      perResult,
      scouted: walks.map((walk, i) =>
        !columns && i >= results.length && paysToScout(lengths, walk, layouts[i].dtype)
      ),
      screens,
    });
  };
  const share = shareOut(items * splits, span * width * nsOf(steps) * phases.length + ROW_NS);
  const form = formFor(splits === 1 ? "whole" : "partial", byColumns);
  return {
    order: { lanes: byColumns ? 1 : lanesFor(form), span },
    sizes: { iteration, share, results: resultCount, count, splits, span },
    launch: byColumns ? launchColumns : launchRows,
    form,
    final: splits === 1
      ? undefined
      : { form: formFor("final", true), share: shareOut(bands, band * splits * fields), fields },
  };
});

/** Tells whether a fold had doubts. */
function run(program: Program, axes: readonly number[], results: readonly Term[], views: CpuView[]): boolean {
  const cpu = views[0].storage.backend as Cpu;
  const { sizes, launch, form, final } = planFor(program, results, views, axes);
  const args: ReduceArgs = { ...sizes, views, scalars: program.scalars };
  if (!final) return launch(cpu, form, args, args.share.tasks);
  return withTemporaries(cpu, (temporary) => {
    const states = temporary("uint64", [final.fields, args.splits, args.results]);
    launch(cpu, form, { ...args, states }, args.share.tasks);
    return launchColumns(cpu, final.form, { ...args, states, share: final.share }, final.share.tasks);
  });
}

/** Stores each of `results` in its output, as `Target.run` says. */
export function runReduceProgram(
  program: Program,
  { axes }: Domain,
  inputs: readonly CpuView[],
  results: readonly Term[],
  outputs: readonly CpuView[],
): void {
  const views = [...outputs, ...inputs];
  if (run(program, axes, results, views)) run(program.madeSure(), axes, results, views);
}

/** Along one axis, this decides the order of a fold: the lanes that share a result, and the length of a split. */
export interface Order {
  readonly lanes: number;
  readonly span: number;
}

export function orderOf({ program, inputs, results, outputs }: Job<CpuView>, axis: number): Order {
  return planFor(program, results, [...outputs, ...inputs], [axis]).order;
}

/** Folds `input` along `axes` into `output`, which has length 1 along them. */
export function reduceInto(reducer: Reducer, input: CpuView, axes: readonly number[], output: CpuView): void {
  const { shape } = input, program = new Program();
  const result = program.reduce(reducer, program.input(input.dtype), output.dtype);
  const stretched = viewOver(output.storage, output.dtype, broadcastLayout(output, shape));
  runReduceProgram(program, { shape, axes }, [input], [result], [stretched]);
}

/** The kernel of a reduction stub. */
export function reductionKernel(reducer: Reducer): CpuKernel<ReductionAttributes> {
  return ({ inputs, outputs, attributes }) =>
    reduceInto(reducer, inputs[0] as CpuView, attributes.axes, outputs[0]);
}
