// Copies an argument so that it lies in memory much as it did, because sums and products add in a layout's order.
import { DTYPES } from "../../dispatch/dtype.ts";
import { isRowMajor, type Layout, rowMajor, sizeOf } from "../../dispatch/layout.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { type KernelPrimitive, kernelPrimitive } from "../../ops/core/primitive.ts";

/** A gap of so many elements keeps any vector aligned. */
const MAX_GAP = 16;

/** Keeps the axes' order and direction, and which of them repeat or cannot merge. `span` counts the gaps too. */
function compacted({ shape, strides: given }: Layout): { layout: Layout; span: number } {
  if (sizeOf(shape) === 0) return { layout: rowMajor(shape), span: 0 };
  const strides = shape.map(() => 0), step = (axis: number): number => Math.abs(given[axis]);
  const moving = [...shape.keys()].filter((axis) => shape[axis] > 1 && step(axis) > 0);
  let offset = 0, span = 1, dense = 1, givenDense = 1;
  for (const axis of moving.reverse().sort((a, b) => step(a) - step(b))) {
    const stride = step(axis) === givenDense ? dense : dense + Math.min(dense & -dense, MAX_GAP);
    const reach = stride * (shape[axis] - 1);
    strides[axis] = Math.sign(given[axis]) * stride;
    if (given[axis] < 0) offset += reach;
    span += reach;
    [dense, givenDense] = [stride * shape[axis], step(axis) * shape[axis]];
  }
  return { layout: { shape, strides, offset }, span };
}

/** All memory from a layout's lowest element to its highest. */
function stretchOf({ shape, strides, offset }: Layout): Layout {
  const reaches = strides.map((stride, axis) => stride * (shape[axis] - 1));
  return {
    shape: [reaches.reduce((span, reach) => span + Math.abs(reach), 1)],
    strides: [1],
    offset: reaches.reduce((lowest, reach) => lowest + Math.min(reach, 0), offset),
  };
}

/** Whether a view is all of its storage, in row-major order, so that a copy would lie the same. */
export function isCompact(view: View): boolean {
  return view.offset === 0 && isRowMajor(view) &&
    view.storage.byteLength === sizeOf(view.shape) * DTYPES[view.dtype].bytes;
}

/** Slices of one shape give one layout, wherever they start. It has no rules, so its input must not be traced. */
export const COMPACT: KernelPrimitive<undefined> = kernelPrimitive(stubs.assemble, ([input]: View[]) => {
  const { dtype } = input, { layout, span } = compacted(input);
  const shape = input.shape.map((length, axis) => layout.strides[axis] === 0 ? Math.min(length, 1) : length);
  const covered = stretchOf(input);
  // Sliding windows overlap, so the memory under them is smaller than they are.
  if (sizeOf(shape) > 0 && covered.shape[0] < sizeOf(shape)) {
    return {
      inputs: [{ ...input, ...covered }],
      outputs: [{ dtype, shape: covered.shape }],
      attributes: { places: [rowMajor(covered.shape)] },
      layouts: [{ shape: input.shape, strides: input.strides, offset: input.offset - covered.offset }],
    };
  }
  // The places of an assembly must cover it.
  const hasGaps = span > sizeOf(shape);
  return {
    inputs: [...hasGaps ? [scalarOperand(dtype, 0)] : [], { ...input, shape }],
    outputs: [{ dtype, shape: [span] }],
    attributes: { places: [...hasGaps ? [rowMajor([span])] : [], { ...layout, shape }] },
    layouts: [layout],
  };
});
