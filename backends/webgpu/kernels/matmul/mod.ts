// Chooses how to run a matrix product, and cuts it into launches.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { rowMajor, rowMajorStrides, sameShape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration } from "../../../../dispatch/plan.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import { largestOf } from "../../../../dispatch/view.ts";
import { halveToFit, narrowIteration } from "../../../../dispatch/windows.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { fitsWhole, type GpuView } from "../access.ts";
import { tilesOf } from "../reduce/mod.ts";
import { withWorkspace, type Workspace } from "../workspace.ts";
import {
  type Finish,
  finishStored,
  launch,
  sharesThatFit,
  storing,
  sumLastAxis,
  walked,
  walkedFinish,
} from "./launch.ts";
import { chooseSchedule, type Schedule, sumTypeOf, type Tile, TILES } from "./tiles.ts";

/** A matrix of at most this many results would leave nearly all of the smallest tile idle. */
const TINY_RESULTS = 16;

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
  const step = Math.min(maxDepth, sharesThatFit(gpu, results, type) * schedule.share);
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
