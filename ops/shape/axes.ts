// Views that add, drop, move or reverse axes.
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { permuteLayout, sizeOf } from "../../dispatch/layout.ts";
import {
  checkAxes,
  checkAxisOptions,
  checkIntegers,
  checkNoOptions,
  checkOptions,
} from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { sliceLayout } from "./slice_specs.ts";
import { relaid, type Tensor, viewOf } from "../core/tensor.ts";
import { reshape, transpose } from "./views.ts";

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
export function squeeze<D extends DType>(t: Tensor<D>, options?: AxesOption): Tensor<D> {
  const op = "squeeze", view = viewOf(op, t), { shape } = view, { axis } = checkAxisOptions(op, options);
  const every = [...shape.keys()];
  const dropped = axis === undefined
    ? every.filter((i) => shape[i] === 1)
    : checkAxes(op, axis, shape.length);
  const long = dropped.find((i) => shape[i] !== 1);
  if (long !== undefined) throw rangeError(op, `axis ${long} of shape ${show(shape)} does not have length 1`);
  return relaid(view, permuteLayout(view, every.filter((i) => !dropped.includes(i))));
}

/**
 * A view with new axes of length 1 at the given places of the result, or at the front.
 *
 * ```ts
 * expandDims(zeros([2, 3]), 1).shape; // [2, 1, 3]
 * ```
 */
export function expandDims<D extends DType>(t: Tensor<D>, options?: AxesOption): Tensor<D> {
  const op = "expandDims", view = viewOf(op, t), { axis = 0 } = checkAxisOptions(op, options);
  const rank = view.shape.length + (Array.isArray(axis) ? axis.length : 1), added = checkAxes(op, axis, rank);
  const specs = Array.from({ length: rank }, (_, i) => added.includes(i) ? null : ":");
  return relaid(view, sliceLayout(op, view, specs));
}

/**
 * The elements in row-major order along one axis. It copies only if it must.
 *
 * ```ts
 * await flatten(tensor([[1, 2], [3, 4]])).toArray(); // [1, 2, 3, 4]
 * ```
 */
export function flatten<D extends DType>(t: Tensor<D>): Tensor<D> {
  const shape = [sizeOf(viewOf("flatten", t).shape)];
  if (arguments[1] !== undefined) checkOptions("flatten", arguments[1], []);
  return composite("flatten", () => reshape(t, shape));
}

/**
 * A view that is reversed along the given axes, or along all.
 *
 * ```ts
 * await flip(tensor([1, 2, 3])).toArray(); // [3, 2, 1]
 * ```
 */
export function flip<D extends DType>(t: Tensor<D>, options?: AxesOption): Tensor<D> {
  const op = "flip", view = viewOf(op, t), { axis = [...view.shape.keys()] } = checkAxisOptions(op, options);
  const axes = checkAxes(op, axis, view.shape.length);
  return relaid(view, sliceLayout(op, view, view.shape.map((_, i) => axes.includes(i) ? "::-1" : ":")));
}

/**
 * A view with the axes `source` at the places `destination`. The others keep their order.
 *
 * ```ts
 * moveaxis(zeros([2, 3, 4]), 0, -1).shape; // [3, 4, 2]
 * ```
 */
export function moveaxis<D extends DType>(
  t: Tensor<D>,
  source: number | readonly number[],
  destination: number | readonly number[],
): Tensor<D> {
  const op = "moveaxis", view = viewOf(op, t), every = [...view.shape.keys()];
  const from = checkAxes(op, source, every.length), to = checkAxes(op, destination, every.length);
  if (from.length !== to.length) throw rangeError(op, `axes ${show(from)} cannot go to places ${show(to)}`);
  checkNoOptions(op, arguments[3]);
  const others = every.filter((i) => !from.includes(i));
  return relaid(view, permuteLayout(view, every.map((i) => from[to.indexOf(i)] ?? others.shift())));
}

/**
 * A view with its axes in the order given: the array API standard's name for `transpose`.
 *
 * ```ts
 * permuteDims(zeros([2, 3, 4]), [2, 0, 1]).shape; // [4, 2, 3]
 * ```
 */
export function permuteDims<D extends DType>(t: Tensor<D>, axes: readonly number[]): Tensor<D> {
  checkNoOptions("permuteDims", arguments[2]);
  const order = checkIntegers("permuteDims", "the axes", axes);
  return composite("permuteDims", () => transpose(t, order));
}

/**
 * A view with the last two axes swapped.
 *
 * ```ts
 * await matrixTranspose(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 3], [2, 4]]
 * ```
 */
export function matrixTranspose<D extends DType>(t: Tensor<D>): Tensor<D> {
  checkMatrices("matrixTranspose", t);
  checkNoOptions("matrixTranspose", arguments[1]);
  return moveaxis(t, -1, -2);
}

/** The numbers of rows and columns of a matrix, or of a stack of them. */
export function checkMatrices(op: string, t: Tensor): number[] {
  const { shape } = viewOf(op, t);
  if (shape.length < 2) throw rangeError(op, `shape ${show(shape)} has fewer than two axes`);
  return shape.slice(-2);
}

/** These views as methods. */
export interface AxisMethods {
  /** A view without the given axes, which must have length 1, or without all that have. */
  squeeze<D extends DType>(this: Tensor<D>, options?: AxesOption): Tensor<D>;
  /** A view with new axes of length 1 at the given places of the result, or at the front. */
  expandDims<D extends DType>(this: Tensor<D>, options?: AxesOption): Tensor<D>;
  /** The elements in row-major order along one axis. */
  flatten<D extends DType>(this: Tensor<D>): Tensor<D>;
  /** A view that is reversed along the given axes, or along all. */
  flip<D extends DType>(this: Tensor<D>, options?: AxesOption): Tensor<D>;
  /** A view with the axes `source` at the places `destination`. */
  moveaxis<D extends DType>(
    this: Tensor<D>,
    source: number | readonly number[],
    destination: number | readonly number[],
  ): Tensor<D>;
  /** A view with its axes in the order given. */
  permuteDims<D extends DType>(this: Tensor<D>, axes: readonly number[]): Tensor<D>;
  /** A view with the last two axes swapped. */
  matrixTranspose<D extends DType>(this: Tensor<D>): Tensor<D>;
}

export const axisMethods = { squeeze, expandDims, flatten, flip, moveaxis, permuteDims, matrixTranspose };
