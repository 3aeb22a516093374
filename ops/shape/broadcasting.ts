// Broadcasts several shapes, or tensors, to one another.
import type { AnyDType } from "../../dispatch/dtype.ts";
import { broadcastShapes as broadcastPair, type Shape } from "../../dispatch/layout.ts";
import { checkShape } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { broadcastTo } from "./views.ts";

function commonShape(shapes: readonly Shape[]): Shape {
  return shapes.reduce((a, b) => broadcastPair(a, b), []);
}

/**
 * The shape that all of `shapes` broadcast to.
 *
 * ```ts
 * broadcastShapes([2, 1], [3]); // [2, 3]
 * ```
 */
export const broadcastShapes: (...shapes: Shape[]) => Shape = defineOp(
  "broadcastShapes",
  (...shapes) => commonShape(shapes.map((shape) => checkShape(shape))),
  { surplus: "variadic" },
);

/**
 * A view of each tensor in the shape that they all broadcast to.
 *
 * ```ts
 * broadcastArrays(zeros([2, 1]), zeros([3])).map((t) => t.shape); // [[2, 3], [2, 3]]
 * ```
 */
export const broadcastArrays: <List extends Tensor<AnyDType>[]>(...tensors: List) => List = defineOp<
  typeof broadcastArrays
>(
  "broadcastArrays",
  (...tensors) => {
    const shape = commonShape(tensors.map((t) => viewOf(t).shape));
    return tensors.map((t) => broadcastTo(t, shape));
  },
  { surplus: "variadic" },
);
