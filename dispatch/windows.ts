import { assert } from "./errors.ts";
import type { Shape } from "./layout.ts";
import type { Iteration, Walk } from "./plan.ts";

/** A range of a storage that a device can bind, and the first element's place within it. */
export interface Window {
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly offset: number;
}

/** Windows start and end at multiples of this many bytes. It suits every WebGPU device. */
export const WINDOW_ALIGNMENT = 256;

/** Cutting at multiples of this keeps each piece of a dense output on whole words and vectors. */
const CUT_ALIGNMENT = 16;

/** The lowest and the highest place that `walk` visits. */
export function endsOf(shape: Shape, walk: Walk): [first: number, last: number] {
  let first = walk.offset, last = walk.offset;
  for (let axis = 0; axis < shape.length; axis++) {
    const reach = (shape[axis] - 1) * walk.strides[axis];
    if (reach < 0) first += reach;
    else last += reach;
  }
  return [first, last];
}

/** The smallest window that holds all that `walk` visits. */
export function windowOf(shape: Shape, walk: Walk, elementBytes: number): Window {
  const [first, last] = endsOf(shape, walk);
  const start = Math.floor(first * elementBytes / WINDOW_ALIGNMENT) * WINDOW_ALIGNMENT;
  const end = Math.ceil((last + 1) * elementBytes / WINDOW_ALIGNMENT) * WINDOW_ALIGNMENT;
  return { byteOffset: start, byteLength: end - start, offset: walk.offset - start / elementBytes };
}

/** The part of an iteration in which `axis` runs from `start` for `length` steps. */
export function narrowIteration(
  { shape, walks }: Iteration,
  axis: number,
  start: number,
  length: number,
): Iteration {
  return {
    shape: shape.with(axis, length),
    walks: walks.map(({ offset, strides }) => ({ offset: offset + start * strides[axis], strides })),
  };
}

/** Where to cut an iteration in two, so that the window of `walk` shrinks most. Only `axes` axes may be cut. */
function chooseCut(shape: Shape, walk: Walk, axes: number): { axis: number; cut: number } {
  const reaches = shape.slice(0, axes).map((length, axis) => (length - 1) * Math.abs(walk.strides[axis]));
  const axis = reaches.indexOf(Math.max(...reaches));
  assert(reaches[axis] > 0, "the smallest box to fit a window");
  const half = Math.ceil(shape[axis] / 2);
  return { axis, cut: shape[axis] > CUT_ALIGNMENT ? Math.ceil(half / CUT_ALIGNMENT) * CUT_ALIGNMENT : half };
}

/** Cuts an iteration into boxes in which each operand's window is at most `maxBytes` long. */
export function splitToFit(
  iteration: Iteration,
  elementBytes: readonly number[],
  maxBytes: number,
): Iteration[] {
  const { shape, walks } = iteration;
  const tooLong = walks.find((walk, i) => windowOf(shape, walk, elementBytes[i]).byteLength > maxBytes);
  if (!tooLong) return [iteration];
  const { axis, cut } = chooseCut(shape, tooLong, shape.length);
  return [narrowIteration(iteration, axis, 0, cut), narrowIteration(iteration, axis, cut, shape[axis] - cut)]
    .flatMap((piece) => splitToFit(piece, elementBytes, maxBytes));
}

/** Whether a walk's window is at most `maxBytes` long wherever the walk starts. */
export function fitsAnywhere(
  shape: Shape,
  { strides }: Pick<Walk, "strides">,
  elementBytes: number,
  maxBytes: number,
): boolean {
  const reach = shape.reduce((sum, length, axis) => sum + (length - 1) * Math.abs(strides[axis]), 0);
  return reach * elementBytes + WINDOW_ALIGNMENT <= maxBytes;
}

/** The shape of a tile whose windows fit wherever it lies in the iteration. Only the first `axes` axes are cut. */
export function halveToFit(
  { shape, walks }: Iteration,
  elementBytes: readonly number[],
  maxBytes: number,
  axes: number,
): Shape {
  let tile = shape;
  walks.forEach((walk, i) => {
    while (!fitsAnywhere(tile, walk, elementBytes[i], maxBytes)) {
      const { axis, cut } = chooseCut(tile, walk, axes);
      tile = tile.with(axis, cut);
    }
  });
  return tile;
}
