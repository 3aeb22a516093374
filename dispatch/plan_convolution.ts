// A convolution is a matrix product whose right operand is never stored: its columns are the images' patches.
import { type Layout, rowMajorStrides, type Shape, sizeOf } from "./layout.ts";
import { type Iteration, mergeAxes } from "./plan.ts";
import type { ConvolveAttributes } from "./stubs.ts";

/** Axes that count as one, in row-major order. */
export interface Nest {
  readonly shape: Shape;
  readonly strides: readonly number[];
}

/** How far an element of the right operand lies from its batch's first: a term for its column, and one for its step. */
export interface Patches {
  readonly columns: Nest;
  readonly steps: Nest;
}

export interface ConvolutionPlan {
  /** It has the axes of `planProduct`. The images' walk moves along the batch axes alone. */
  readonly iteration: Iteration;
  readonly patches: Patches;
}

/** How many windows fit along each of the last axes of `shape`. */
export function windowCounts(shape: Shape, { window, stride, dilation }: ConvolveAttributes): number[] {
  return shape.slice(-window.length).map((length, axis) =>
    Math.floor((length - (window[axis] - 1) * dilation[axis] - 1) / stride[axis]) + 1
  );
}

function nestOf(shape: Shape, strides: readonly number[]): Nest {
  const merged = mergeAxes(shape, [...shape.keys()], [{ shape, strides, offset: 0 }]);
  return { shape: merged.shape, strides: merged.walks[0].strides };
}

/** The output's last axes, from the images' on, must be dense. */
export function planConvolution(
  output: Layout,
  weights: Layout,
  images: Layout,
  attributes: ConvolveAttributes,
): ConvolutionPlan {
  const { window, stride, dilation } = attributes, rank = weights.shape.length - 2;
  const [count, channels] = images.shape.slice(rank),
    [ofImage, ofChannel, ...spatial] = images.strides.slice(rank);
  const scaled = (factors: readonly number[]): number[] => spatial.map((step, axis) => step * factors[axis]);
  const columns = nestOf([count, ...windowCounts(images.shape, attributes)], [ofImage, ...scaled(stride)]);
  const steps = nestOf([channels, ...window], [ofChannel, ...scaled(dilation)]);

  const outer = weights.shape.slice(0, rank), [rows, depth] = weights.shape.slice(rank);
  const layouts = [output, weights, images].map((layout) => ({ ...layout, shape: outer }));
  const batch = mergeAxes(outer, [...outer.keys()], layouts), [ofRow, ofStep] = weights.strides.slice(rank);
  const inner = [[output.strides[rank], 1, 0], [ofRow, 0, ofStep], [0, 0, 0]];
  return {
    iteration: {
      shape: [...batch.shape, rows, sizeOf(columns.shape), depth],
      walks: batch.walks.map(({ offset, strides }, i) => ({ offset, strides: [...strides, ...inner[i]] })),
    },
    patches: { columns, steps },
  };
}

/** The coordinates of the `index`-th element of a shape. The first is not wrapped. */
export function coordinatesOf(index: number, shape: Shape): number[] {
  return rowMajorStrides(shape).map((step, axis) =>
    Math.floor(index / step) % (axis > 0 ? shape[axis] : Infinity)
  );
}

/** How far the `index`-th element lies from the first. */
export function placeIn({ shape, strides }: Nest, index: number): number {
  return coordinatesOf(index, shape).reduce((sum, at, axis) => sum + at * strides[axis], 0);
}
