// Picks elements by index.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { GATHER } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { reshape } from "../shape/views.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";
import { type Indices, indicesAlong, indicesFor } from "./indices.ts";

/** @internal */
export interface Take {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    indices: Indices<X>,
    options?: AxisOption,
  ): Tensor<Called<D, _>>;
  readonly [METHOD]?: <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D>,
    indices: Indices<X>,
    options?: AxisOption,
  ) => Tensor<Called<D, _>>;
}

/**
 * The slices of `t` at `indices` along an axis, which the axes of `indices` replace. Without an axis it takes
 * from the flattened tensor. A negative index counts from the end; one out of range is a `RangeError`, which on a
 * GPU rejects the reads of the result if `indices` is a tensor.
 *
 * ```ts
 * await take(tensor([10, 20, 30]), [2, 0, -1]).toArray(); // [30, 10, 30]
 * ```
 */
export const take: Take = defineOp("take", (t, indices, options) => {
  const { axis: asked } = checkAxisOptions(options);
  viewOf(t);
  return composite(() => {
    const own = isTensor(indices) ? joinDevice(commonBackend([t, indices]), t) : t;
    const source = asked === undefined ? flatten(own) : own, view = viewOf(source);
    const axis = checkAxis(asked === undefined ? 0 : asked, view.shape.length);
    const picks = indicesFor(source, axis, indices),
      shape = view.shape.toSpliced(axis, 1, ...picks.shape);
    checkLimits(shape);
    const line = reshape(picks, view.shape.map((_, i) => i === axis ? picks.size : 1));
    return reshape(apply(GATHER, [source, line], { axis })[0], shape);
  });
});

/**
 * An element of `t` for each of `indices`, which gives its place along an axis, the last by default. The two have
 * the same number of axes, and broadcast along the others. Indices are read as in `take`.
 *
 * ```ts
 * await takeAlongAxis(tensor([[1, 2], [3, 4]]), [[1], [0]]).toArray(); // [[2], [3]]
 * ```
 */
export const takeAlongAxis: Take = defineOp("takeAlongAxis", (t, indices, options) => {
  const { shape } = viewOf(t), { axis: asked = -1 } = checkAxisOptions(options);
  const axis = checkAxis(asked, shape.length);
  return composite(() => {
    const picks = indicesAlong(t, axis, indices);
    return apply(GATHER, [t, picks], { axis })[0];
  });
});
