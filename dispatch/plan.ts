import { runOp } from "./context.ts";
import { typeError } from "./errors.ts";
import { isRowMajor, type Layout, rowMajorStrides, sameShape, type Shape, sizeOf } from "./layout.ts";

/** How one operand is walked: element `(i, j, …)` lies at `offset + i * strides[0] + j * strides[1] + …`. */
export interface Walk {
  /** The place of the first element. */
  readonly offset: number;
  /** The step along each axis of the iteration. */
  readonly strides: readonly number[];
}

/** One loop nest that visits the elements of several operands together. */
export interface Iteration {
  /** The loops' lengths, outermost first. There is at least one. */
  readonly shape: Shape;
  /** A walk for each operand, in the order given. */
  readonly walks: readonly Walk[];
}

/** `contiguous` follows the iteration's own order; `broadcast` repeats one element. */
export type WalkClass = "contiguous" | "broadcast" | "strided";

const UNIT_STRIDE = [1];

/** The stride of `layout` along an axis of a shape of `rank` axes that it broadcasts to. */
function broadcastStride(layout: Layout, rank: number, axis: number): number {
  const own = axis - rank + layout.shape.length;
  return own < 0 || layout.shape[own] === 1 ? 0 : layout.strides[own];
}

function axesByStride(layout: Layout): number[] {
  const { strides } = layout;
  return strides.map((_, axis) => axis).sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
}

/** Walks `axes` of `shape` in the order given, merging neighbours that every operand steps through evenly. */
export function mergeAxes(shape: Shape, axes: readonly number[], layouts: readonly Layout[]): Iteration {
  const merged: number[] = [];
  const walks = layouts.map(({ offset }) => ({ offset, strides: [] as number[] }));
  for (const axis of axes) {
    const length = shape[axis];
    if (length === 1) continue;
    const steps = layouts.map((layout) => broadcastStride(layout, shape.length, axis));
    const last = merged.length - 1;
    const joins = last >= 0 && walks.every((walk, i) => walk.strides[last] === steps[i] * length);
    const at = joins ? last : last + 1;
    merged[at] = joins ? merged[last] * length : length;
    walks.forEach((walk, i) => walk.strides[at] = steps[i]);
  }
  if (merged.length > 0) return { shape: merged, walks };
  return { shape: [1], walks: walks.map(({ offset }) => ({ offset, strides: UNIT_STRIDE })) };
}

/**
 * Plans an elementwise loop: broadcasts the layouts to the first one, which is the output, orders the axes
 * by its strides and merges as many as it can.
 *
 * ```ts
 * planIteration([{ shape: [2, 3], strides: [3, 1], offset: 0 }]).shape; // [6]
 * ```
 */
export function planIteration(layouts: readonly Layout[]): Iteration {
  if (!layouts?.[0]?.shape) {
    throw runOp("planIteration", () => typeError("expected an array of layouts, the output's first"));
  }
  const { shape } = layouts[0];
  if (layouts.every((layout) => sameShape(layout.shape, shape) && isRowMajor(layout))) {
    return { shape: [sizeOf(shape)], walks: layouts.map(({ offset }) => ({ offset, strides: UNIT_STRIDE })) };
  }
  return mergeAxes(shape, axesByStride(layouts[0]), layouts);
}

/** A loop nest whose first `keptRank` axes tell the results apart, and whose others are reduced. */
export interface ReductionPlan {
  readonly iteration: Iteration;
  readonly keptRank: number;
}

/**
 * Plans a reduction over `axes` of `shape`, to which the layouts broadcast. The kept and the reduced axes are
 * each ordered by the strides of `leader`, and merged. Each group keeps at least one axis. With `inOrder`
 * the reduced ones stay in their own order.
 */
export function planReduction(
  shape: Shape,
  axes: readonly number[],
  layouts: readonly Layout[],
  leader: Layout,
  { inOrder }: { readonly inOrder?: boolean } = {},
): ReductionPlan {
  const order = axesByStride(leader);
  const kept = mergeAxes(shape, order.filter((axis) => !axes.includes(axis)), layouts);
  const reduced = mergeAxes(shape, inOrder ? axes : order.filter((axis) => axes.includes(axis)), layouts);
  const stridesIn = ({ shape, walks }: Iteration, i: number): readonly number[] =>
    shape[0] === 1 ? [0] : walks[i].strides;
  const walks = layouts.map(({ offset }, i) => ({
    offset,
    strides: [...stridesIn(kept, i), ...stridesIn(reduced, i)],
  }));
  return { iteration: { shape: [...kept.shape, ...reduced.shape], walks }, keptRank: kept.shape.length };
}

/**
 * Whether the elements that lie closest together belong to different results of a reduction. Sliding
 * windows have two such axes, of which the longer counts.
 */
export function runsAcross({ shape, strides }: Layout, axes: readonly number[]): boolean {
  let closest = -1;
  strides.forEach((stride, axis) => {
    if (shape[axis] <= 1 || stride === 0) return;
    const gain = closest < 0
      ? 1
      : Math.abs(strides[closest]) - Math.abs(stride) || shape[axis] - shape[closest];
    if (gain >= 0) closest = axis;
  });
  return closest >= 0 && !axes.includes(closest);
}

export function classifyWalk(shape: Shape, { strides }: Walk): WalkClass {
  if (isRowMajor({ shape, strides })) return "contiguous";
  return strides.every((stride) => stride === 0) ? "broadcast" : "strided";
}

/** Dense strides for an elementwise result. They follow the inputs where those agree on an order of axes. */
export function resultStrides(shape: Shape, inputs: readonly Layout[]): number[] {
  if (shape.length < 2 || inputs.every(isRowMajor)) return rowMajorStrides(shape);
  const long = (axis: number): boolean => shape[axis] > 1;
  const orders = inputs
    .filter((input) =>
      sameShape(input.shape, shape) && input.strides.every((s, axis) => s !== 0 || !long(axis))
    )
    .map((input) => axesByStride(input).filter(long));
  const strides = rowMajorStrides(shape);
  if (orders.length === 0 || !orders.every((order) => sameShape(order, orders[0]))) return strides;
  const dense = rowMajorStrides(orders[0].map((axis) => shape[axis]));
  orders[0].forEach((axis, i) => strides[axis] = dense[i]);
  return strides;
}
