import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkAxes, checkCopy, checkOptions, checkShape, checkShapeOfSize } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { COPY } from "../core/kernel_primitives.ts";
import { withTemporaries } from "../core/ownership.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { BROADCAST, PERMUTE, RESHAPE, SLICE } from "../core/view_primitives.ts";
import type { CopyOptions } from "../elementwise/cast.ts";
import type { Op } from "../types/signatures.ts";
import { readWindow } from "./positions.ts";
import { resolveSlice, type SliceSpec, type SliceWindow } from "./slice_specs.ts";
import { pickByTensors } from "./tensor_specs.ts";

/**
 * The same elements, in row-major order, in another shape. One length may be -1. It copies only if it must,
 * unless `copy` says otherwise.
 *
 * ```ts
 * await reshape(tensor([1, 2, 3, 4]), [2, -1]).toArray(); // [[1, 2], [3, 4]]
 * ```
 */
export const reshape: Op<[shape: Shape, options?: CopyOptions], "same"> = defineOp(
  "reshape",
  (t, given, options) => {
    const view = viewOf(t), shape = checkShapeOfSize(given, sizeOf(view.shape));
    const copy = checkCopy(checkOptions(options, ["copy"]).copy);
    if (copy) return withTemporaries(() => apply(RESHAPE, apply(COPY, [t], undefined), { shape })[0]);
    if (copy === false && !RESHAPE.layouts(view, { shape })) {
      throw rangeError(
        `copy is false, but this view of shape ${show(view.shape)} needs one to become ${show(shape)}`,
      );
    }
    return apply(RESHAPE, [t], { shape })[0];
  },
  { surplus: "refusedLast" },
);

/**
 * A view with its axes in the order given, or reversed.
 *
 * ```ts
 * await transpose(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 3], [2, 4]]
 * ```
 */
export const transpose: Op<[axes?: readonly number[]], "same"> = defineOp("transpose", (t, axes) => {
  const view = viewOf(t), rank = view.shape.length;
  const order = axes === undefined ? view.shape.map((_, i) => rank - 1 - i) : checkAxes(axes, rank);
  if (order.length !== rank) {
    if (Array.isArray(axes)) throw rangeError(`axes ${show(axes)} do not name all ${rank} axes`);
    throw typeError(`the axes must be an array of all ${rank}, not ${show(axes)}; swapaxes swaps two`);
  }
  return apply(PERMUTE, [t], { axes: order })[0];
}, { surplus: "refusedLast" });

/**
 * A view that repeats `t` along new leading axes and along its axes of length 1.
 *
 * ```ts
 * await broadcastTo(tensor([1, 2]), [2, 2]).toArray(); // [[1, 2], [1, 2]]
 * ```
 */
export const broadcastTo: Op<[shape: Shape], "same"> = defineOp("broadcastTo", (t, shape) => {
  const view = viewOf(t), target = checkShape(shape);
  const added = target.length - view.shape.length;
  if (added < 0 || view.shape.some((length, axis) => length !== 1 && length !== target[axis + added])) {
    throw rangeError(`shape ${show(view.shape)} does not broadcast to ${show(target)}`);
  }
  return apply(BROADCAST, [t], { shape: target })[0];
}, { surplus: "refusedLast" });

/**
 * A view of a part, as Python's `t[…]`: `slice(t, 0, "1:", "::-1")` is `t[0, 1:, ::-1]`. In the spec
 * `{ start, length }` the start may be a 0-d integer tensor, and the result is then a copy. So it is where specs are
 * integer tensors, which broadcast together and pick elements as in NumPy.
 *
 * ```ts
 * await slice(tensor([[1, 2], [3, 4]]), 0, "::-1").toArray(); // [2, 1]
 * await slice(tensor([[1, 2], [3, 4]]), tensor([0n, 1n]), tensor([1n, 0n])).toArray(); // [2, 3]
 * ```
 */
export const slice: Op<[...specs: (SliceSpec | SliceWindow | Tensor)[]], "same"> = defineOp(
  "slice",
  (t, ...specs) => {
    if (specs.some(isTensor)) return pickByTensors(t, specs);
    const selection = resolveSlice(viewOf(t).shape, specs), { cuts, starts } = selection;
    return starts.length > 0 ? readWindow(t, selection) : apply(SLICE, [t], { cuts })[0];
  },
  { surplus: "variadic" },
);
