// The launches that a product is made of: tiles, a sum along the last axis, and an epilogue by itself.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Walk } from "../../../../dispatch/plan.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { WINDOW_ALIGNMENT } from "../../../../dispatch/windows.ts";
import type { Reducer } from "../../../../compiler/folds.ts";
import { type Formula, Program, type Term } from "../../../../compiler/program.ts";
import { sum } from "../../../../compiler/reducers.ts";
import { astype } from "../../../../compiler/rules/arithmetic.ts";
import type { Epilogue } from "../../../../compiler/target.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { type Access, accessOf, type GpuView, hasAlignedLines, VECTOR_BYTES } from "../access.ts";
import { runProgram } from "../map.ts";
import { runReduceProgram } from "../reduce/mod.ts";
import { times } from "./accumulate.ts";
import { launchTiled } from "./kernel.ts";
import { type Reading, runLength } from "./panel.ts";
import { readingOfPatches } from "./patches.ts";
import { edgeOf, lanesOf, type Schedule, sumTypeOf, type Tile } from "./tiles.ts";

const PRODUCT: Formula = { name: "matmul", build: ([x, y], type) => times(x.cast(type), y.cast(type)) };

/** A product may err as a plain loop does, and a short one would spend most of its time on compensation. */
const PLAIN_SUM: Reducer = { name: "plainSum", over: (dtype) => sum.over(dtype).shallow ?? sum.over(dtype) };

export function walked({ storage, dtype }: GpuView, shape: Shape, { offset, strides }: Walk): GpuView {
  return viewOver(storage, dtype, { shape, offset, strides });
}

export type Finish = Epilogue<GpuView>;

/** The epilogue that stores the product as it is. */
export function storing(output: GpuView): Finish {
  return { inputs: [], outputs: [output], append: (_, product) => [product] };
}

/** An epilogue's views over `shape`, given the walks of its outputs and then its inputs. */
export function walkedFinish(
  { inputs, outputs, append }: Finish,
  shape: Shape,
  walks: readonly Walk[],
): Finish {
  const views = [...outputs, ...inputs].map((view, i) => walked(view, shape, walks[i]));
  return { outputs: views.splice(0, outputs.length), inputs: views, append };
}

/** Sums one view, or the product of two, over the last axis. All views have the same shape. */
export function sumLastAxis(
  factors: readonly GpuView[],
  dtype: DType,
  { inputs, outputs, append }: Finish,
): void {
  const program = new Program(), { shape } = factors[0];
  const terms = factors.map((input) => program.input(input.dtype));
  const term = terms.length === 1 ? terms[0] : program.apply(PRODUCT, terms, sumTypeOf(dtype));
  const results = append(program, program.reduce(PLAIN_SUM, term, dtype));
  const domain = { shape, axes: [shape.length - 1] };
  runReduceProgram(program, domain, [...factors, ...inputs], results, outputs, { tailored: true });
}

/** The program that rounds a sum of type `from` to `dtype`, and goes on with the epilogue. */
function programAfter(from: DType, dtype: DType, { append }: Finish): { program: Program; results: Term[] } {
  const program = new Program(), total = program.input(from);
  return { program, results: append(program, from === dtype ? total : astype(program, [total], dtype)) };
}

/** Runs an epilogue on whole sums that are in memory. */
export function finishStored(sums: GpuView, dtype: DType, finish: Finish): void {
  const { program, results } = programAfter(sums.dtype, dtype, finish);
  runProgram(program, [sums, ...finish.inputs], results, finish.outputs);
}

/** How many shares of the inner axis have room for their sums in one binding. The caller has seen that one has. */
export function sharesThatFit({ abilities }: Gpu, results: number, type: DType): number {
  return Math.max(
    1,
    Math.floor((abilities.maxBindingBytes - WINDOW_ALIGNMENT) / (results * DTYPES[type].bytes)),
  );
}

export function readingOf(shape: Shape, walk: Walk, side: number, tile: Tile, dtype: DType): Reading {
  const edge = shape.length - 3 + side, depth = shape.length - 1;
  const along = Math.abs(walk.strides[edge]) <= Math.abs(walk.strides[depth]) ? "edge" : "depth";
  const length = runLength(tile, side, dtype, along);
  return { along, aligned: hasAlignedLines(shape, walk, along === "edge" ? edge : depth, length) };
}

/**
 * The epilogue takes sums of type `taken`. The last axis of its views counts the shares of the operands' last axis.
 * A convolution has `images` in place of the second view.
 */
export function launch(
  gpu: Gpu,
  { tile, share }: Schedule,
  views: readonly GpuView[],
  taken: DType,
  finish: Finish,
  images?: { readonly access: Access; readonly patches: Patches },
): void {
  const { shape, dtype } = views[0], rank = shape.length, lanes = lanesOf(dtype);
  const [operands, inputs, outputs] = [views, finish.inputs, finish.outputs].map((list) =>
    list.map((view) => accessOf(gpu, view, view.shape, view))
  );
  const steps = [edgeOf(tile, 0, dtype), edgeOf(tile, 1, dtype), share];
  const grid = shape.map((length, axis) => Math.ceil(length / (steps[axis - rank + 3] ?? 1)));
  const readings = operands.map((walk, side) => readingOf(shape, walk, side, tile, dtype));
  const { patches } = images ?? {};
  if (images) {
    operands.push(images.access);
    readings.push(readingOfPatches(images.patches));
  }
  const wholeVectors = !images && shape[rank - 2] % lanes === 0 &&
    finish.outputs.every((view, i) =>
      DTYPES[view.dtype].bytes * lanes === VECTOR_BYTES &&
      hasAlignedLines(view.shape, outputs[i], rank - 2, lanes)
    );
  const { program, results } = programAfter(sumTypeOf(dtype), taken, finish);
  const ending = { key: program.key, steps: program.steps, results: results.map(({ step }) => step) };
  const args = { shape, operands, inputs, outputs, scalars: program.scalars, share, grid, patches };
  const ranks = patches && { columns: patches.columns.shape.length, steps: patches.steps.shape.length };
  launchTiled(gpu, { dtype, tile, rank, readings, ending, wholeVectors, patches: ranks }, args, sizeOf(grid));
}

/** Adds up the parts along the first axis of `sums`, whose others are the output's. */
export function addParts(sums: GpuView, output: GpuView): void {
  const [parts, ...kept] = sums.shape, [step, ...strides] = sums.strides, shape = [...kept, parts];
  const stretched = walked(output, shape, { offset: output.offset, strides: [...output.strides, 0] });
  sumLastAxis(
    [walked(sums, shape, { offset: 0, strides: [...strides, step] })],
    output.dtype,
    storing(stretched),
  );
}
