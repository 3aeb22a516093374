// Views that add, drop, move or reverse axes.
import { rangeError, show } from "../../dispatch/errors.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import {
  checkAxes,
  checkAxis,
  checkAxisOptions,
  checkIntegers,
  checkMatrices,
  checkOptions,
} from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { viewOf } from "../core/tensor.ts";
import { PERMUTE } from "../core/view_primitives.ts";
import type { Op } from "../types/signatures.ts";
import { reshape, slice, transpose } from "./views.ts";

/** One axis, bare or as `{ axis }`. A negative one counts from the back. */
export type AxisOption = number | { readonly axis?: number };

/** One axis or a list of them, bare or as `{ axis }`. */
export type AxesOption = number | readonly number[] | { readonly axis?: number | readonly number[] };

/**
 * A view without the given axes, which must have length 1, or without all that have.
 *
 * ```ts
 * squeeze(zeros([1, 3, 1])).shape; // [3]
 * ```
 */
export const squeeze: Op<[options?: AxesOption], "same"> = defineOp("squeeze", (t, options) => {
  const { shape } = viewOf(t), { axis } = checkAxisOptions(options);
  const every = [...shape.keys()];
  const dropped = axis === undefined ? every.filter((i) => shape[i] === 1) : checkAxes(axis, shape.length);
  const long = dropped.find((i) => shape[i] !== 1);
  if (long !== undefined) throw rangeError(`axis ${long} of shape ${show(shape)} does not have length 1`);
  return slice(t, ...every.map((i) => dropped.includes(i) ? 0 : ":"));
});

/**
 * A view with new axes of length 1 at the given places of the result, or at the front.
 *
 * ```ts
 * expandDims(zeros([2, 3]), 1).shape; // [2, 1, 3]
 * ```
 */
export const expandDims: Op<[options?: AxesOption], "same"> = defineOp("expandDims", (t, options) => {
  const view = viewOf(t), { axis = 0 } = checkAxisOptions(options);
  const rank = view.shape.length + (Array.isArray(axis) ? axis.length : 1), added = checkAxes(axis, rank);
  const specs = Array.from({ length: rank }, (_, i) => added.includes(i) ? null : ":");
  return slice(t, ...specs);
});

/**
 * The elements in row-major order along one axis. It copies only if it must.
 *
 * ```ts
 * await flatten(tensor([[1, 2], [3, 4]])).toArray(); // [1, 2, 3, 4]
 * ```
 */
export const flatten: Op<[], "same"> = defineOp("flatten", (t, options?: unknown) => {
  const shape = [sizeOf(viewOf(t).shape)];
  checkOptions(options, []);
  return composite(() => reshape(t, shape));
});

/**
 * A view that is reversed along the given axes, or along all.
 *
 * ```ts
 * await flip(tensor([1, 2, 3])).toArray(); // [3, 2, 1]
 * ```
 */
export const flip: Op<[options?: AxesOption], "same"> = defineOp("flip", (t, options) => {
  const view = viewOf(t), { axis = [...view.shape.keys()] } = checkAxisOptions(options);
  const axes = checkAxes(axis, view.shape.length);
  return slice(t, ...view.shape.map((_, i) => axes.includes(i) ? "::-1" : ":"));
});

/**
 * A view with the axes `source` at the places `destination`. The others keep their order.
 *
 * ```ts
 * moveaxis(zeros([2, 3, 4]), 0, -1).shape; // [3, 4, 2]
 * ```
 */
export const moveaxis: Op<
  [source: number | readonly number[], destination: number | readonly number[]],
  "same"
> = defineOp("moveaxis", (t, source, destination) => {
  const every = [...viewOf(t).shape.keys()];
  const from = checkAxes(source, every.length), to = checkAxes(destination, every.length);
  if (from.length !== to.length) throw rangeError(`axes ${show(from)} cannot go to places ${show(to)}`);
  const others = every.filter((i) => !from.includes(i));
  return apply(PERMUTE, [t], { axes: every.map((i) => from[to.indexOf(i)] ?? others.shift()) })[0];
}, { surplus: "refusedLast" });

/**
 * A view with two axes swapped.
 *
 * ```ts
 * swapaxes(zeros([2, 3, 4]), 0, -1).shape; // [4, 3, 2]
 * ```
 */
export const swapaxes: Op<[first: number, second: number], "same"> = defineOp(
  "swapaxes",
  (t, first, second) => {
    const every = [...viewOf(t).shape.keys()],
      [a, b] = [first, second].map((axis) => checkAxis(axis, every.length));
    return apply(PERMUTE, [t], { axes: every.with(a, b).with(b, a) })[0];
  },
  { surplus: "refused" },
);

/**
 * A view with its axes in the order given: the array API standard's name for `transpose`.
 *
 * ```ts
 * permuteDims(zeros([2, 3, 4]), [2, 0, 1]).shape; // [4, 2, 3]
 * ```
 */
export const permuteDims: Op<[axes: readonly number[]], "same"> = defineOp("permuteDims", (t, axes) => {
  return transpose(t, checkIntegers("the axes", axes));
}, { surplus: "refused" });

/**
 * A view with the last two axes swapped.
 *
 * ```ts
 * await matrixTranspose(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 3], [2, 4]]
 * ```
 */
export const matrixTranspose: Op<[], "same"> = defineOp("matrixTranspose", (t) => {
  checkMatrices(viewOf(t).shape);
  return moveaxis(t, -1, -2);
}, { surplus: "refusedLast" });
