// Chooses how to run a matrix product, and cuts it into launches.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { rowMajorStrides, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration, Walk } from "../../../../dispatch/plan.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { halveToFit, narrowIteration, WINDOW_ALIGNMENT } from "../../../../dispatch/windows.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { accessOf, type GpuView } from "../access.ts";
import { type Formula, Program } from "../../../../compiler/program.ts";
import { runReduceProgram, tilesOf } from "../reduce/mod.ts";
import { sum } from "../../../../compiler/reducers.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { launchTiled, times } from "./kernel.ts";
import { type Reading, runLength } from "./panel.ts";
import { chooseSchedule, edgeOf, lanesOf, type Schedule, sumTypeOf, type Tile, TILES } from "./tiles.ts";

/** A matrix of at most this many results would leave nearly all of the smallest tile idle. */
const TINY_RESULTS = 16;

const PRODUCT: Formula = { name: "matmul", build: ([x, y], type) => times(x.cast(type), y.cast(type)) };

function walked({ storage, dtype }: GpuView, shape: Shape, { offset, strides }: Walk): GpuView {
  return viewOver(storage, dtype, { shape, offset, strides });
}

/** Sums one view, or the product of two, over the last axis. All views have the same shape. */
function sumLastAxis(inputs: readonly GpuView[], output: GpuView): void {
  const program = new Program(), { shape, dtype } = output;
  const terms = inputs.map((input) => program.input(input.dtype));
  const term = terms.length === 1 ? terms[0] : program.apply(PRODUCT, terms, sumTypeOf(dtype));
  const domain = { shape, axes: [shape.length - 1] };
  runReduceProgram(program, domain, inputs, [program.reduce(sum, term, dtype)], [output]);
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

/** The last axis of `sums` counts the shares of the operands' last axis. */
function launch(gpu: Gpu, { tile, share }: Schedule, views: readonly GpuView[], sums: GpuView): void {
  const { shape, dtype } = views[0], rank = shape.length, lanes = lanesOf(dtype);
  const operands = views.map((view) => accessOf(gpu, view, shape, view));
  const output = accessOf(gpu, sums, sums.shape, sums);
  const steps = [edgeOf(tile, 0, dtype), edgeOf(tile, 1, dtype), share];
  const grid = shape.map((length, axis) => Math.ceil(length / (steps[axis - rank + 3] ?? 1)));
  const readings = operands.map((walk, side) => readingOf(shape, walk, side, tile, dtype));
  const wholeVectors = shape[rank - 2] % lanes === 0 && isAligned(sums.shape, output, rank - 2, lanes);
  const form = { dtype, tile, rank, readings, wholeVectors };
  launchTiled(gpu, form, { shape, operands, output, share, grid }, sizeOf(grid));
}

/** Makes a box of results. At most `maxDepth` steps of the inner axis fit the operands' bindings. */
function runBand(
  space: Workspace,
  band: Iteration,
  [output, ...operands]: readonly GpuView[],
  maxDepth: number,
  schedule: Schedule,
): void {
  const { gpu } = space, { dtype } = output, type = sumTypeOf(dtype), last = band.shape.length - 1;
  const kept = band.shape.slice(0, last), results = sizeOf(kept), depth = band.shape[last];
  const sharesIn = (length: number): number => Math.ceil(length / schedule.share);
  // The shares of one launch must fit a binding too.
  const room = (gpu.abilities.maxBindingBytes - WINDOW_ALIGNMENT) / (results * DTYPES[type].bytes);
  const step = Math.min(maxDepth, Math.max(1, Math.floor(room)) * schedule.share);
  const shares = Math.floor(depth / step) * sharesIn(step) + sharesIn(depth % step);

  // Narrow results also go through a temporary, so that no two threads share a word.
  const shape = [...kept, shares], target = walked(output, shape, band.walks[0]);
  const sums = shares === 1 && type === dtype
    ? target
    : walked(space.allocate(type, [shares, results]), shape, {
      offset: 0,
      strides: [...rowMajorStrides(kept), results],
    });
  for (let start = 0, offset = sums.offset; start < depth; start += step) {
    const length = Math.min(step, depth - start), piece = narrowIteration(band, last, start, length);
    const views = operands.map((operand, side) => walked(operand, piece.shape, piece.walks[side + 1]));
    launch(
      gpu,
      schedule,
      views,
      walked(sums, [...kept, sharesIn(length)], { offset, strides: sums.strides }),
    );
    offset += sharesIn(length) * results;
  }
  if (shares > 1) sumLastAxis([sums], target);
  else if (sums !== target) copyInto(sums, target);
}

/** `output` is row-major. Tests and tuning narrow `tiles` down to one. */
export function multiplyMatrices(
  a: GpuView,
  b: GpuView,
  output: GpuView,
  tiles: readonly Tile[] = TILES,
): void {
  const gpu = output.storage.backend as Gpu, views = [output, a, b], iteration = planProduct(output, a, b);
  const { shape, walks } = iteration, [rows, columns] = shape.slice(-3), last = shape.length - 1;
  // With a vector no element of the matrix is used twice, and a reduction reads it at the speed of memory.
  if (rows === 1 || columns === 1 || rows * columns <= TINY_RESULTS) {
    const [target, ...inputs] = views.map((view, i) => walked(view, shape, walks[i]));
    return sumLastAxis(inputs, target);
  }
  const widths = [sumTypeOf(output.dtype), a.dtype, b.dtype].map((dtype) => DTYPES[dtype].bytes);
  const box = halveToFit(iteration, widths, gpu.abilities.maxBindingBytes, shape.length);
  const schedule = chooseSchedule(box, output.dtype, gpu.abilities, tiles);
  for (const band of tilesOf(iteration, box, 0, last)) {
    withWorkspace(gpu, (space) => runBand(space, band.iteration, views, box[last], schedule));
  }
}

export const matmul: Kernel<undefined, GpuMemory> = ({ inputs: [a, b], outputs: [output] }) =>
  multiplyMatrices(a as GpuView, b as GpuView, output);
