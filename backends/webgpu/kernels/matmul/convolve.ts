// Runs a convolution as a tiled product, in pieces where an operand is past the binding limit.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { rangeError } from "../../../../dispatch/errors.ts";
import { type Layout, rowMajorStrides, sizeOf } from "../../../../dispatch/layout.ts";
import { planConvolution } from "../../../../dispatch/plan_convolution.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { ConvolveAttributes } from "../../../../dispatch/stubs.ts";
import { fitsAnywhere } from "../../../../dispatch/windows.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { accessOf, type GpuView } from "../access.ts";
import { halves } from "../pieces.ts";
import { copyInto, withWorkspace, type Workspace } from "../workspace.ts";
import { addParts, launch, sharesThatFit, storing, walked } from "./launch.ts";
import { chooseSchedule, sumTypeOf, TILES } from "./tiles.ts";

function partOf(sums: GpuView, index: number): GpuView {
  return walked(sums, sums.shape.slice(1), {
    offset: index * sums.strides[0],
    strides: sums.strides.slice(1),
  });
}

function runWhole(
  space: Workspace,
  [output, weights, images]: readonly GpuView[],
  attributes: ConvolveAttributes,
): void {
  const { gpu } = space,
    { iteration: { shape, walks }, patches } = planConvolution(output, weights, images, attributes);
  const type = sumTypeOf(weights.dtype),
    kept = shape.slice(0, -1),
    depth = shape.at(-1)!,
    results = sizeOf(kept);
  const chosen = chooseSchedule(shape, weights.dtype, gpu.abilities, TILES);
  const shares = Math.min(sharesThatFit(gpu, results, type), Math.ceil(depth / chosen.share));
  const schedule = { ...chosen, share: Math.ceil(depth / shares / chosen.tile.depth) * chosen.tile.depth };
  const count = Math.ceil(depth / schedule.share);
  // Narrow results go through a temporary, so that no two threads share a word.
  const sums = count > 1 || output.dtype !== type
    ? space.allocate(type, [count, ...output.shape])
    : undefined;
  const into = walked(
    sums ?? output,
    [...kept, count],
    sums ? { offset: 0, strides: [...rowMajorStrides(kept), results] } : walks[0],
  );
  const access = { ...accessOf(gpu, images, images.shape, images), strides: walks[2].strides };
  launch(gpu, schedule, [walked(weights, shape, walks[1])], type, storing(into), { access, patches });
  if (sums && count > 1) addParts(sums, output);
  else if (sums) copyInto(partOf(sums, 0), output);
}

/** The views are the output, the weights and the images. */
function run(gpu: Gpu, views: readonly GpuView[], attributes: ConvolveAttributes): void {
  const [output, weights] = views, rank = weights.shape.length - 2, limit = gpu.abilities.maxBindingBytes;
  const widths = [sumTypeOf(output.dtype), weights.dtype, weights.dtype].map((dtype) => DTYPES[dtype].bytes);
  const tooLong = views.findIndex((view, i) => !fitsAnywhere(view.shape, view, widths[i], limit));
  if (tooLong < 0) return withWorkspace(gpu, (space) => runWhole(space, views, attributes));

  // Each view's axis for a batch axis, the filters, the images and the channels, or -1.
  const ways = [
    ...Array.from({ length: rank }, (_, axis) => [axis, axis, axis]),
    [rank, rank, -1],
    [rank + 1, -1, rank],
    [-1, rank + 1, rank + 1],
  ];
  const units = (way: number[]): number[] => [1, way[0] < 0 ? sizeOf(attributes.window) : 1, 1];
  const { shape, strides }: Layout = views[tooLong];
  const reaches = ways.map((way) =>
    way[tooLong] < 0 ? 0 : (shape[way[tooLong]] - units(way)[tooLong]) * Math.abs(strides[way[tooLong]])
  );
  if (Math.max(...reaches) === 0) {
    throw rangeError(`one channel of one image needs more than this GPU's binding limit of ${limit} bytes`);
  }
  const way = ways[reaches.indexOf(Math.max(...reaches))];
  withWorkspace(gpu, (space) => {
    const sums = way[0] < 0 ? space.allocate(sumTypeOf(output.dtype), [2, ...output.shape]) : undefined;
    const pieces = views.map((view, i) => halves(view, way[i], units(way)[i]));
    for (const half of [0, 1]) {
      const own = pieces.map((pair) => pair[half]);
      run(gpu, sums ? own.with(0, partOf(sums, half)) : own, attributes);
    }
    if (sums) addParts(sums, output);
  });
}

export const convolve: Kernel<ConvolveAttributes, GpuMemory> = ({ backend, inputs, outputs, attributes }) =>
  run(backend as Gpu, [...outputs, ...inputs as GpuView[]], attributes);
