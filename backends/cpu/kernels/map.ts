// Runs a program on each element of tensors of any layout.
import { type DType, DTYPES } from "../../../dispatch/dtype.ts";
import { isRowMajor, sizeOf } from "../../../dispatch/layout.ts";
import { type Iteration, planIteration } from "../../../dispatch/plan.ts";
import type { Operand } from "../../../dispatch/view.ts";
import { evaluator, Program, type Rule, type Step, type Term } from "../../../compiler/program.ts";
import { astype } from "../../../compiler/rules/arithmetic.ts";
import type { Block } from "../runtime/block.ts";
import type { Cpu } from "../runtime/cpu.ts";
import {
  eachVector,
  loadFixed,
  loadVector,
  MAX_LANES,
  type Movement,
  movementOf,
  type Run,
  storeVector,
} from "../vector/access.ts";
import type { Lanes } from "../vector/lanes.ts";
import type { Vector } from "../vector/vector.ts";
import { compute } from "../vector/vectorize.ts";
import { type Expression, int } from "../wasm/expression.ts";
import { local, Site } from "../wasm/function.ts";
import { HEAVY, measureSteps, nsOf } from "./cost.ts";
import { type CpuKernel, type CpuView, DECLINED, defineKernel, type KernelBuilder } from "./define.ts";
import { operandDTypes } from "./operands.ts";
import { eachPiece } from "./pieces.ts";
import { remembered, type TypedLayout } from "./plans.ts";
import { eachScoutedPiece } from "./scouts.ts";
import type { Temporary } from "./temporaries.ts";
import { eachRow, rankOf, type RowPart, tile, type Tiled, type Tiling } from "./tiles.ts";

export interface MapForm {
  readonly key: string;
  readonly program: Program;
  /** The step that each output stores. */
  readonly results: readonly Term[];
  /** Of the outputs, then the inputs. */
  readonly movements: readonly Movement[];
  readonly rank: number;
  /** Whether scouts run ahead of its dense inputs. */
  readonly hasScouts: boolean;
}

/** The values of a program's scalar slots. */
export interface WithScalars {
  readonly scalars: readonly (number | bigint)[];
}

/** A vector for each of the steps that is a scalar. */
export function declareScalars<Args extends WithScalars>(
  k: KernelBuilder<Args>,
  lanes: Lanes,
  steps: readonly Step[],
): (Vector | undefined)[] {
  return steps.map((step) =>
    step.kind === "scalar"
      ? lanes.splat(step.dtype, k.scalar(step.dtype, ({ scalars }) => scalars[step.slot]), k.entry)
      : undefined
  );
}

/** Several registers of each value keep the processor busy, and too many would not fit it. */
function lanesFor(steps: readonly Step[], movements: readonly Movement[]): number {
  const widest = Math.max(...steps.map(({ dtype }) => DTYPES[dtype].bytes));
  const lanes = (measureSteps(steps).usual < HEAVY ? 64 : 32) / widest;
  return Math.min(lanes, movements.includes("strided") ? 8 : MAX_LANES);
}

/** Between two rounds of scouts. */
const PIECE_STEPS = 8;

/**
 * Declares a program's scalars, and gives the writer of its loop over `count` elements of some runs: the outputs',
 * then the inputs'. What does not move is loaded at `row`, and a run of another dtype than its input is cast.
 */
export function declareLoop<Args extends WithScalars>(
  k: KernelBuilder<Args>,
  lanes: Lanes,
  steps: readonly Step[],
  results: readonly Term[],
): (runs: readonly Run[], count: Expression, row: Site) => void {
  const given = declareScalars(k, lanes, steps);
  const inputs = steps.flatMap(({ kind }, i) => kind === "input" ? i : []), outputs = results.length;
  return (runs, count, row) =>
    eachVector(runs, { lanes: lanes.count, count, staging: k.staging }, (moving, tail) => {
      inputs.forEach((step, i) => {
        const { dtype, address, movement } = runs[outputs + i];
        given[step] = movement === "fixed"
          ? loadFixed(dtype, address, lanes.count, row)
          : loadVector(moving[outputs + i], lanes.count, tail);
      });
      const computed = compute(lanes, (read) => {
        const valueOf = evaluator(steps, (step) => given[step] && read(given[step]).cast(steps[step].dtype));
        return results.map(({ step }) => valueOf(step));
      });
      computed.forEach((vector, i) => storeVector(moving[i], vector, tail));
    });
}

interface RowMap {
  /** Of the outputs, then the inputs. */
  readonly dtypes: readonly DType[];
  /** Writes the code for a row. */
  along(parts: readonly RowPart[], count: Expression): void;
}

export function declareMap<Args extends WithScalars>(
  k: KernelBuilder<Args>,
  { program: { steps }, results, movements, hasScouts }: MapForm,
): RowMap {
  const lanes = k.lanes(lanesFor(steps, movements)), loop = declareLoop(k, lanes, steps, results);
  const alongRow: RowMap["along"] = (parts, count) => {
    const row = new Site(), runs = parts.map((part, i) => ({ ...part, movement: movements[i] }));
    // A piece's own address is not yet known at the start of the row.
    const along = (part: readonly Run[], count: Expression): void =>
      loop(part.map((run, i) => run.movement === "fixed" ? runs[i] : run), count, row);
    if (!hasScouts) return along(runs, count);
    const scouted = movements.map((movement, i) => movement === "unit" && i >= results.length);
    eachScoutedPiece(
      k,
      runs,
      scouted,
      [int(0), local(count), PIECE_STEPS * lanes.count],
      (part, _, length) => along(part, length),
    );
  };
  return { dtypes: operandDTypes(steps, results), along: alongRow };
}

const launch = defineKernel<MapForm, Tiled & WithScalars>({
  key: ({ key }) => key,
  build(k, form) {
    const { dtypes, along } = declareMap(k, form);
    eachRow(k, form.rank, dtypes, along);
  },
});

/** With rows this long, an input comes from beyond a core's own cache. */
const MIN_SCOUTED_ROW = 2 ** 19;

/** Scouts help a map of long rows that reads at least twice what it writes. */
function paysToScout({ shape, walks }: Iteration, layouts: readonly TypedLayout[], outputs: number): boolean {
  const moved = layouts.map(({ dtype }, i) => walks[i].strides.at(-1) === 1 ? DTYPES[dtype].bytes : 0);
  const sum = (list: number[]): number => list.reduce((a, b) => a + b, 0);
  return shape.at(-1)! >= MIN_SCOUTED_ROW &&
    sum(moved.slice(outputs)) >= 2 * sum(moved.slice(0, outputs));
}

interface Plan extends Tiling {
  readonly form: MapForm;
}

function planOver(
  program: Program,
  results: readonly Term[],
  layouts: readonly TypedLayout[],
  iteration: Iteration,
): Plan {
  const tiling = tile(iteration, nsOf(program.steps)), rank = rankOf(tiling);
  const movements = tiling.iteration.walks.map(({ strides }) => movementOf(strides.at(-1)!));
  const hasScouts = paysToScout(tiling.iteration, layouts, results.length);
  const key = [program.key, results.map(({ step }) => step), movements, rank, hasScouts].join(" ");
  return { ...tiling, form: { key, program, results, movements, rank, hasScouts } };
}

const planFor = remembered((program, results, layouts) =>
  planOver(program, results, layouts, planIteration(layouts))
);

function launchPlan(cpu: Cpu, plan: Plan, views: readonly CpuView[], { scalars }: Program): void {
  const { form, iteration, tileRows, tileColumns, share } = plan;
  launch(cpu, form, { iteration, tileRows, tileColumns, share, views, scalars }, share.tasks);
}

/**
 * Stores each of `results` in its output. The outputs have one shape, which is not empty, and any strides.
 * `inputs` are the program's, and broadcast to that shape.
 */
export function runProgram(
  program: Program,
  inputs: readonly CpuView[],
  results: readonly Term[],
  outputs: readonly CpuView[],
): void {
  const cpu = outputs[0].storage.backend as Cpu, views = [...outputs, ...inputs];
  try {
    launchPlan(cpu, planFor(program, results, views, []), views, program);
  } catch (error) {
    if (error !== DECLINED || !cpu.arena) throw error;
    eachPiece(
      cpu,
      views,
      outputs.length,
      planIteration(views),
      (copies, piece) => launchPlan(cpu, planOver(program, results, copies, piece), copies, program),
    );
  }
}

function runRule(rule: Rule, inputs: readonly Operand<Block>[], output: CpuView): void {
  const program = new Program(), { args, views } = program.operands(inputs);
  runProgram(program, views, [rule(program, args, output.dtype)], [output]);
}

/** The kernel of an elementwise stub. */
export function elementwiseKernel(rule: Rule): CpuKernel {
  return ({ inputs, outputs }) => runRule(rule, inputs, outputs[0]);
}

/** Casts and broadcasts `input` into `output`, which is not empty. Both may have any strides and size. */
export function copyInto(input: Operand<Block>, output: CpuView): void {
  runRule(astype, [input], output);
}

/** The view itself if it is row-major and of this dtype, or else such a copy. */
export function dense(view: CpuView, dtype: DType, temporary: Temporary): CpuView {
  if (view.dtype === dtype && isRowMajor(view)) return view;
  const copy = temporary(dtype, view.shape);
  if (sizeOf(view.shape) > 0) copyInto(view, copy);
  return copy;
}
