// Chooses how to run a matrix product, and cuts it into launches.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { rowMajor, rowMajorStrides, sameShape, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration, Walk } from "../../../../dispatch/plan.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import { largestOf, viewOver } from "../../../../dispatch/view.ts";
import { halveToFit, narrowIteration, WINDOW_ALIGNMENT } from "../../../../dispatch/windows.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { accessOf, fitsWhole, type GpuView, VECTOR_BYTES } from "../access.ts";
import { type Formula, Program, type Term } from "../../../../compiler/program.ts";
import { astype } from "../../../../compiler/rules/arithmetic.ts";
import type { Epilogue } from "../../../../compiler/target.ts";
import { runProgram } from "../map.ts";
import { runReduceProgram, tilesOf } from "../reduce/mod.ts";
import type { Reducer } from "../../../../compiler/folds.ts";
import { sum } from "../../../../compiler/reducers.ts";
import { withWorkspace, type Workspace } from "../workspace.ts";
import { launchTiled, times } from "./kernel.ts";
import { type Reading, runLength } from "./panel.ts";
import { chooseSchedule, edgeOf, lanesOf, type Schedule, sumTypeOf, type Tile, TILES } from "./tiles.ts";

/** A matrix of at most this many results would leave nearly all of the smallest tile idle. */
const TINY_RESULTS = 16;

const PRODUCT: Formula = { name: "matmul", build: ([x, y], type) => times(x.cast(type), y.cast(type)) };

/** A product may err as a plain loop does, and a short one would spend most of its time on compensation. */
const PLAIN_SUM: Reducer = { name: "plainSum", over: (dtype) => sum.over(dtype).shallow ?? sum.over(dtype) };

function walked({ storage, dtype }: GpuView, shape: Shape, { offset, strides }: Walk): GpuView {
  return viewOver(storage, dtype, { shape, offset, strides });
}

type Finish = Epilogue<GpuView>;

/** The epilogue that stores the product as it is. */
function storing(output: GpuView): Finish {
  return { inputs: [], outputs: [output], append: (_, product) => [product] };
}

/** An epilogue's views over `shape`, given the walks of its outputs and then its inputs. */
function walkedFinish({ inputs, outputs, append }: Finish, shape: Shape, walks: readonly Walk[]): Finish {
  const views = [...outputs, ...inputs].map((view, i) => walked(view, shape, walks[i]));
  return { outputs: views.splice(0, outputs.length), inputs: views, append };
}

/** Sums one view, or the product of two, over the last axis. All views have the same shape. */
function sumLastAxis(factors: readonly GpuView[], dtype: DType, { inputs, outputs, append }: Finish): void {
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
function finishStored(sums: GpuView, dtype: DType, finish: Finish): void {
  const { program, results } = programAfter(sums.dtype, dtype, finish);
  runProgram(program, [sums, ...finish.inputs], results, finish.outputs);
}

/** Whether a walk steps by one along `axis`, and starts every such line on a multiple of `length`. */
function isAligned(shape: Shape, { offset, strides }: Walk, axis: number, length: number): boolean {
  return length > 0 && offset % length === 0 &&
    strides.every((stride, i) => i === axis ? stride === 1 : shape[i] === 1 || stride % length === 0);
}

function readingOf(shape: Shape, walk: Walk, side: number, tile: Tile, dtype: DType): Reading {
  const edge = shape.length - 3 + side, depth = shape.length - 1;
  const along = Math.abs(walk.strides[edge]) <= Math.abs(walk.strides[depth]) ? "edge" : "depth";
  const length = runLength(tile, side, dtype, along);
  return { along, aligned: isAligned(shape, walk, along === "edge" ? edge : depth, length) };
}

/** The epilogue takes sums of type `taken`. The last axis of its views counts the shares of the operands' last axis. */
function launch(
  gpu: Gpu,
  { tile, share }: Schedule,
  views: readonly GpuView[],
  taken: DType,
  finish: Finish,
): void {
  const { shape, dtype } = views[0], rank = shape.length, lanes = lanesOf(dtype);
  const [operands, inputs, outputs] = [views, finish.inputs, finish.outputs].map((list) =>
    list.map((view) => accessOf(gpu, view, view.shape, view))
  );
  const steps = [edgeOf(tile, 0, dtype), edgeOf(tile, 1, dtype), share];
  const grid = shape.map((length, axis) => Math.ceil(length / (steps[axis - rank + 3] ?? 1)));
  const readings = operands.map((walk, side) => readingOf(shape, walk, side, tile, dtype));
  const wholeVectors = shape[rank - 2] % lanes === 0 &&
    finish.outputs.every((view, i) =>
      DTYPES[view.dtype].bytes * lanes === VECTOR_BYTES && isAligned(view.shape, outputs[i], rank - 2, lanes)
    );
  const { program, results } = programAfter(sumTypeOf(dtype), taken, finish);
  const ending = { key: program.key, steps: program.steps, results: results.map(({ step }) => step) };
  const args = { shape, operands, inputs, outputs, scalars: program.scalars, share, grid };
  launchTiled(gpu, { dtype, tile, rank, readings, ending, wholeVectors }, args, sizeOf(grid));
}

/** Makes a box of results. At most `maxDepth` steps of the inner axis fit the operands' bindings. */
function runBand(
  space: Workspace,
  band: Iteration,
  operands: readonly GpuView[],
  epilogue: Finish,
  maxDepth: number,
  schedule: Schedule,
): void {
  const { gpu } = space, { dtype } = operands[0], type = sumTypeOf(dtype), last = band.shape.length - 1;
  const kept = band.shape.slice(0, last), results = sizeOf(kept), depth = band.shape[last];
  const sharesIn = (length: number): number => Math.ceil(length / schedule.share);
  // The shares of one launch must fit a binding too.
  const room = (gpu.abilities.maxBindingBytes - WINDOW_ALIGNMENT) / (results * DTYPES[type].bytes);
  const step = Math.min(maxDepth, Math.max(1, Math.floor(room)) * schedule.share);
  const shares = Math.floor(depth / step) * sharesIn(step) + sharesIn(depth % step);
  const factorsIn = ({ shape, walks }: Iteration): GpuView[] =>
    operands.map((operand, side) => walked(operand, shape, walks[side + 1]));

  const shape = [...kept, shares], finish = walkedFinish(epilogue, shape, band.walks.slice(3));
  // Narrow results go through a temporary, so that no two threads share a word.
  if (shares === 1 && finish.outputs.every((output) => DTYPES[output.dtype].bytes >= 4)) {
    return launch(gpu, schedule, factorsIn(band), dtype, finish);
  }
  const strides = [...rowMajorStrides(kept), results];
  const sums = walked(space.allocate(type, [shares, results]), shape, { offset: 0, strides });
  for (let start = 0, offset = 0; start < depth; start += step) {
    const length = Math.min(step, depth - start),
      own = walked(sums, [...kept, sharesIn(length)], { offset, strides });
    launch(gpu, schedule, factorsIn(narrowIteration(band, last, start, length)), type, storing(own));
    offset += sharesIn(length) * results;
  }
  if (shares > 1) sumLastAxis([sums], dtype, finish);
  else finishStored(sums, dtype, finish);
}

/** Its walks are those of a row-major result, the operands, and the epilogue's views. */
function planWith(a: GpuView, b: GpuView, { inputs, outputs }: Finish): Iteration {
  return planProduct(rowMajor(outputs[0].shape), a, b, [...outputs, ...inputs]);
}

/** With a vector no element of the matrix is used twice, and a reduction reads it at the speed of memory. */
function runsAsReduction({ shape }: Iteration): boolean {
  const [rows, columns] = shape.slice(-3);
  return rows === 1 || columns === 1 || rows * columns <= TINY_RESULTS;
}

function multiply(
  a: GpuView,
  b: GpuView,
  epilogue: Finish,
  iteration: Iteration,
  tiles: readonly Tile[],
): void {
  const gpu = a.storage.backend as Gpu, { dtype } = a;
  const { shape, walks } = iteration, last = shape.length - 1;
  if (runsAsReduction(iteration)) {
    const factors = [a, b].map((view, i) => walked(view, shape, walks[i + 1]));
    return sumLastAxis(factors, dtype, walkedFinish(epilogue, shape, walks.slice(3)));
  }
  const widths = [sumTypeOf(dtype), dtype, dtype].map((type) => DTYPES[type].bytes);
  const box = halveToFit(
    { shape, walks: walks.slice(0, 3) },
    widths,
    gpu.abilities.maxBindingBytes,
    shape.length,
  );
  const schedule = chooseSchedule(box, dtype, gpu.abilities, tiles);
  for (const band of tilesOf(iteration, box, 0, last)) {
    withWorkspace(gpu, (space) => runBand(space, band.iteration, [a, b], epilogue, box[last], schedule));
  }
}

/** `output` is row-major. Tests and tuning narrow `tiles` down to one. */
export function multiplyMatrices(
  a: GpuView,
  b: GpuView,
  output: GpuView,
  tiles: readonly Tile[] = TILES,
): void {
  multiply(a, b, storing(output), planWith(a, b, storing(output)), tiles);
}

/** A reduction follows the layout of its largest view. Below this depth, that is often no factor. */
const MIN_JOINED_DEPTH = 16;

/** An epilogue that would change the order of the sums, or that needs windows, runs after the product. */
export function multiplyThen(a: GpuView, b: GpuView, epilogue: Finish): void {
  const gpu = a.storage.backend as Gpu, { inputs, outputs } = epilogue, { shape } = outputs[0];
  const iteration = planWith(a, b, epilogue), alone = planProduct(rowMajor(shape), a, b);
  const others = [...inputs, ...outputs];
  // Factors that are broadcast or narrow may be the smaller views at any depth.
  const keepsOrder = !runsAsReduction(iteration) || [a, b].includes(largestOf([a, b, ...others]));
  const joins = sameShape(iteration.shape, alone.shape) && a.shape.at(-1)! >= MIN_JOINED_DEPTH &&
    keepsOrder && others.every((view) => fitsWhole(gpu, view));
  if (joins) return multiply(a, b, epilogue, iteration, TILES);
  withWorkspace(gpu, (space) => {
    const product = space.allocate(a.dtype, shape);
    multiplyMatrices(a, b, product);
    finishStored(product, a.dtype, epilogue);
  });
}

export const matmul: Kernel<undefined, GpuMemory> = ({ inputs: [a, b], outputs: [output] }) =>
  multiplyMatrices(a as GpuView, b as GpuView, output);
