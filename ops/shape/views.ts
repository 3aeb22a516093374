import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import {
  broadcastLayout,
  permuteLayout,
  reshapeLayout,
  rowMajor,
  type Shape,
  sizeOf,
} from "../../dispatch/layout.ts";
import { viewOver } from "../../dispatch/view.ts";
import { checkAxes, checkNoOptions, checkShape, checkShapeOfSize } from "../core/arguments.ts";
import { copyView } from "../core/operands.ts";
import { sliceLayout, type SliceSpec } from "./slice_specs.ts";
import { relaid, type Tensor, viewOf, wrap } from "../core/tensor.ts";

/**
 * The same elements, in row-major order, in another shape. One length may be -1. It copies only if it must.
 *
 * ```ts
 * await reshape(tensor([1, 2, 3, 4]), [2, -1]).toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export function reshape<D extends DType>(t: Tensor<D>, shape: Shape): Tensor<D> {
  const view = viewOf("reshape", t);
  const checked = checkShapeOfSize("reshape", shape, sizeOf(view.shape));
  checkNoOptions("reshape", arguments[2]);
  const layout = reshapeLayout(view, checked);
  if (layout) return relaid(view, layout);
  return wrap(viewOver(copyView("reshape", view).storage, view.dtype, rowMajor(checked)));
}

/**
 * A view with its axes in the order given, or reversed.
 *
 * ```ts
 * await transpose(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 3], [2, 4]]
 * ```
 */
export function transpose<D extends DType>(t: Tensor<D>, axes?: readonly number[]): Tensor<D> {
  const view = viewOf("transpose", t), rank = view.shape.length;
  const order = axes === undefined
    ? view.shape.map((_, i) => rank - 1 - i)
    : checkAxes("transpose", axes, rank);
  if (order.length !== rank) throw rangeError("transpose", `axes ${show(axes)} do not name all ${rank} axes`);
  checkNoOptions("transpose", arguments[2]);
  return relaid(view, permuteLayout(view, order));
}

/**
 * A view that repeats `t` along new leading axes and along its axes of length 1.
 *
 * ```ts
 * await broadcastTo(tensor([1, 2]), [2, 2]).toArray(); // [[1, 2], [1, 2]]
 * ```
 */
export function broadcastTo<D extends DType>(t: Tensor<D>, shape: Shape): Tensor<D> {
  const view = viewOf("broadcastTo", t), target = checkShape("broadcastTo", shape);
  const added = target.length - view.shape.length;
  if (added < 0 || view.shape.some((length, axis) => length !== 1 && length !== target[axis + added])) {
    throw rangeError("broadcastTo", `shape ${show(view.shape)} does not broadcast to ${show(target)}`);
  }
  checkNoOptions("broadcastTo", arguments[2]);
  return relaid(view, broadcastLayout(view, target));
}

/**
 * A view of a part, as Python's `t[…]`: `slice(t, 0, "1:", "::-1")` is `t[0, 1:, ::-1]`.
 *
 * ```ts
 * await slice(tensor([[1, 2], [3, 4]]), 0, "::-1").toArray(); // [2, 1]
 * ```
 */
export function slice<D extends DType>(t: Tensor<D>, ...specs: SliceSpec[]): Tensor<D> {
  const view = viewOf("slice", t);
  return relaid(view, sliceLayout("slice", view, specs));
}

/** The views as methods. */
export interface ViewMethods {
  /** The same elements, in row-major order, in another shape. One length may be -1. */
  reshape<D extends DType>(this: Tensor<D>, shape: Shape): Tensor<D>;
  /** A view with its axes in the order given, or reversed. */
  transpose<D extends DType>(this: Tensor<D>, axes?: readonly number[]): Tensor<D>;
  /** A view that repeats the tensor along new leading axes and along its axes of length 1. */
  broadcastTo<D extends DType>(this: Tensor<D>, shape: Shape): Tensor<D>;
  /** A view of a part, as Python's `t[…]`: `t.slice(0, "1:", "::-1")` is `t[0, 1:, ::-1]`. */
  slice<D extends DType>(this: Tensor<D>, ...specs: SliceSpec[]): Tensor<D>;
}
