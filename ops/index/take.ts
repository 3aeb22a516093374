// Picks elements by index.
import { type DType, isInteger } from "../../dispatch/dtype.ts";
import { indexError, rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { encodeValues } from "../core/host_values.ts";
import { joinDevice } from "../core/join_device.ts";
import { GATHER } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import type { TensorValues } from "../create/from_values.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { reshape } from "../shape/views.ts";
import type { IntegerTensor } from "../types/dtype_checks.ts";
import type { METHOD } from "../types/signatures.ts";

/** A tensor of any integer dtype, or whole numbers: one, nested arrays or a typed array. */
export type Indices<X extends DType = DType> = IntegerTensor<X> | TensorValues;

function hasBooleans(values: unknown): boolean {
  return typeof values === "boolean" || Array.isArray(values) && values.some(hasBooleans);
}

/** The indices as a tensor beside `t`. Those from the host are checked at once, on every device. */
function indicesFor(t: Tensor, axis: number, indices: Indices): Tensor {
  const { backend } = viewOf(t).storage, length = t.shape[axis];
  if (isTensor(indices)) {
    const { dtype } = viewOf(indices);
    if (!isInteger(dtype)) throw typeError(`the indices must be integers, not ${dtype}`);
    return joinDevice(commonBackend([t, indices]), indices);
  }
  const host = encodeValues(indices, "int32"), { buffer, byteOffset, length: bytes } = host.bytes;
  if (hasBooleans(indices)) throw typeError("the indices must be integers, not booleans");
  const stray = new Int32Array(buffer, byteOffset, bytes / 4).find((i) => i < -length || i >= length);
  if (stray !== undefined) throw indexError(length, stray);
  return upload(backend, host);
}

/** @internal */
export interface Take {
  <D extends DType, X extends DType = DType>(
    t: Tensor<D>,
    indices: Indices<X>,
    options?: AxisOption,
  ): Tensor<D>;
  readonly [METHOD]?: <D extends DType, X extends DType = DType>(
    this: Tensor<D>,
    indices: Indices<X>,
    options?: AxisOption,
  ) => Tensor<D>;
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
  const view = viewOf(t), { axis: asked = -1 } = checkAxisOptions(options);
  const axis = checkAxis(asked, view.shape.length);
  return composite(() => {
    const picks = indicesFor(t, axis, indices);
    const clashes = (length: number, i: number): boolean =>
      i !== axis && length !== 1 && view.shape[i] !== 1 && length !== view.shape[i];
    if (picks.ndim !== t.ndim || picks.shape.some(clashes)) {
      const shapes = `indices of shape ${show(picks.shape)} do not suit shape ${show(view.shape)}`;
      throw rangeError(`${shapes}: they need as many axes, and to broadcast along all but axis ${axis}`);
    }
    return apply(GATHER, [t, picks], { axis })[0];
  });
});
