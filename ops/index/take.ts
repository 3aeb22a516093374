// Picks elements by index, and replaces slices.
import { dispatch } from "../../dispatch/call.ts";
import { type DType, isInteger } from "../../dispatch/dtype.ts";
import { indexError, rangeError, show, typeError } from "../../dispatch/errors.ts";
import {
  broadcastLayout,
  broadcastShapes,
  checkLimits,
  rowMajor,
  sameShape,
  sizeOf,
} from "../../dispatch/layout.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkAxis, checkAxisOptions, checkNoOptions } from "../core/arguments.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { composite } from "../core/composite.ts";
import type { IntegerTensor } from "../types/dtype_checks.ts";
import type { TensorValues } from "../create/from_values.ts";
import { encodeValues } from "../core/host_values.ts";
import { joinDevice } from "../core/join_device.ts";
import { assemble } from "../shape/joining.ts";
import { gatherOperands } from "../core/operands.ts";
import type { TensorLike } from "../types/result_types.ts";
import { sliceLayout, type SliceSpec } from "../shape/slice_specs.ts";
import { isTensor, type Tensor, viewOf, wrap } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import { reshape } from "../shape/views.ts";

/** A tensor of any integer dtype, or whole numbers: one, nested arrays or a typed array. */
export type Indices<X extends DType = DType> = IntegerTensor<X> | TensorValues;

function hasBooleans(values: unknown): boolean {
  return typeof values === "boolean" || Array.isArray(values) && values.some(hasBooleans);
}

/** The indices as a tensor beside `t`. Those from the host are checked at once, on every device. */
function indicesFor(op: string, t: Tensor, axis: number, indices: Indices): Tensor {
  const { backend } = viewOf(op, t).storage, length = t.shape[axis];
  if (isTensor(indices)) {
    const { dtype } = viewOf(op, indices);
    if (!isInteger(dtype)) throw typeError(op, `the indices must be integers, not ${dtype}`);
    return joinDevice(op, gatherOperands(op, [t, indices]).backend, indices);
  }
  const host = encodeValues(indices, "int32"), { buffer, byteOffset, length: bytes } = host.bytes;
  if (hasBooleans(indices)) throw typeError(op, "the indices must be integers, not booleans");
  const stray = new Int32Array(buffer, byteOffset, bytes / 4).find((i) => i < -length || i >= length);
  if (stray !== undefined) throw indexError(op, length, stray);
  return wrap(upload(op, backend, host));
}

/** `indices` has the rank of `t`, and the two broadcast along all other axes. */
function gather<D extends DType>(op: string, t: Tensor<D>, indices: Tensor, axis: number): Tensor<D> {
  const source = viewOf(op, t), picks = viewOf(op, indices), { dtype, storage: { backend } } = source;
  const shape = broadcastShapes(op, source.shape.with(axis, 1), picks.shape);
  if (source.shape[axis] === 0 && sizeOf(shape) > 0) throw indexError(op, 0);
  const inputs = [source, picks], outputs = [{ dtype, shape }];
  return wrap(dispatch({ op, stub: stubs.gather, backend, inputs, outputs, attributes: { op, axis } })[0]);
}

/** `take` from a vector by a vector of indices, for an op whose name a fault should carry. */
export function takeFor(op: string, vector: Tensor, indices: Tensor): Tensor {
  return gather(op, vector, indicesFor(op, vector, 0, indices), 0);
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
export function take<D extends DType, X extends DType = DType>(
  t: Tensor<D>,
  indices: Indices<X>,
  options?: AxisOption,
): Tensor<D> {
  const op = "take", { axis: asked } = checkAxisOptions(op, options);
  viewOf(op, t);
  return composite(op, () => {
    const own = isTensor(indices) ? joinDevice(op, gatherOperands(op, [t, indices]).backend, t) : t;
    const source = asked === undefined ? flatten(own) : own, view = viewOf(op, source);
    const axis = checkAxis(op, asked === undefined ? 0 : asked, view.shape.length);
    const picks = indicesFor(op, source, axis, indices),
      shape = view.shape.toSpliced(axis, 1, ...picks.shape);
    checkLimits(op, shape);
    const line = reshape(picks, view.shape.map((_, i) => i === axis ? picks.size : 1));
    return reshape(gather(op, source, line, axis), shape);
  });
}

/**
 * An element of `t` for each of `indices`, which gives its place along an axis, the last by default. The two have
 * the same number of axes, and broadcast along the others. Indices are read as in `take`.
 *
 * ```ts
 * await takeAlongAxis(tensor([[1, 2], [3, 4]]), [[1], [0]]).toArray(); // [[2], [3]]
 * ```
 */
export function takeAlongAxis<D extends DType, X extends DType = DType>(
  t: Tensor<D>,
  indices: Indices<X>,
  options?: AxisOption,
): Tensor<D> {
  const op = "takeAlongAxis", view = viewOf(op, t), { axis: asked = -1 } = checkAxisOptions(op, options);
  const axis = checkAxis(op, asked, view.shape.length);
  return composite(op, () => {
    const picks = indicesFor(op, t, axis, indices);
    const clashes = (length: number, i: number): boolean =>
      i !== axis && length !== 1 && view.shape[i] !== 1 && length !== view.shape[i];
    if (picks.ndim !== t.ndim || picks.shape.some(clashes)) {
      const shapes = `indices of shape ${show(picks.shape)} do not suit shape ${show(view.shape)}`;
      throw rangeError(op, `${shapes}: they need as many axes, and to broadcast along all but axis ${axis}`);
    }
    return gather(op, t, picks, axis);
  });
}

/**
 * A copy of `t` in which the part that `slice(t, ...specs)` would show is `value`, broadcast and cast to the
 * dtype of `t`. A scalar must fit that dtype.
 *
 * ```ts
 * await tensor([1, 2, 3]).with("1:", 0).toArray(); // [1, 0, 0]
 * ```
 */
function withSlice<D extends DType>(
  t: Tensor<D>,
  specs: SliceSpec | readonly SliceSpec[],
  value: TensorLike,
): Tensor<D> {
  const op = "with", { dtype, shape } = viewOf(op, t), whole = rowMajor(shape);
  const place = sliceLayout(op, whole, Array.isArray(specs) ? specs : [specs]);
  checkNoOptions(op, arguments[3]);
  const own = isTensor(value) ? viewOf(op, value).shape : [];
  // As in NumPy, the value may have further axes of length 1 in front.
  const extra = Array<number>(Math.max(0, own.length - place.shape.length)).fill(1);
  const padded = broadcastLayout(place, [...extra, ...place.shape]);
  if (!sameShape(broadcastShapes(op, own, place.shape), padded.shape)) {
    throw rangeError(op, `shape ${show(own)} does not broadcast to ${show(place.shape)}`);
  }
  return assemble(op, [t, value], [whole, padded], shape, dtype);
}

export { withSlice as with };

/** Indexing as methods. */
export interface IndexingMethods {
  /** The slices at `indices` along an axis, or the elements of the flattened tensor. */
  take<D extends DType, X extends DType = DType>(
    this: Tensor<D>,
    indices: Indices<X>,
    options?: AxisOption,
  ): Tensor<D>;
  /** An element for each of `indices`, which gives its place along an axis, the last by default. */
  takeAlongAxis<D extends DType, X extends DType = DType>(
    this: Tensor<D>,
    indices: Indices<X>,
    options?: AxisOption,
  ): Tensor<D>;
  /** A copy with a slice replaced: `t.with([0, "1:"], 5)` is `t` after Python's `t[0, 1:] = 5`. */
  with<D extends DType>(
    this: Tensor<D>,
    specs: SliceSpec | readonly SliceSpec[],
    value: TensorLike,
  ): Tensor<D>;
}

export const indexingMethods = { take, takeAlongAxis, with: withSlice };
