// Brings values to the form that other code expects: a tensor, a dtype, a common shape.
import type { DType } from "../dispatch/dtype.ts";
import { typeError } from "../dispatch/errors.ts";
import { broadcastShapes as broadcastPair, type Shape } from "../dispatch/layout.ts";
import { checkNoOptions, checkOptions, checkShape } from "./core/arguments.ts";
import { astype } from "./elementwise/cast.ts";
import { composite } from "./core/composite.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "./create/filled.ts";
import type { Checked } from "./types/dtype_checks.ts";
import { type InferredDType, tensor, type TensorValues } from "./create/from_values.ts";
import { isTensor, share, type Tensor, viewOf } from "./core/tensor.ts";
import { broadcastTo } from "./shape/views.ts";

/**
 * `tensor(values)`, or for a tensor a further one over its elements, cast if `dtype` differs.
 *
 * ```ts
 * asarray(tensor([1, 2]), { dtype: "int8" }).dtype; // "int8"
 * ```
 */
export function asarray<
  V extends Tensor | TensorValues,
  D extends DType = V extends Tensor ? V["dtype"] : InferredDType<V>,
>(values: V, options?: CreationOptions<D>): Tensor<NoInfer<D>>;
export function asarray(values: Tensor | TensorValues, options?: CreationOptions): Tensor {
  const op = "asarray", given = checkOptions(op, options, CREATION_KEYS);
  if (!isTensor(values)) return composite(op, () => tensor(values, options));
  const { dtype, backend } = targetOf(op, given, values.dtype, viewOf(op, values).storage.backend);
  if (backend.device !== values.device) {
    throw typeError(op, `the tensor is on ${values.device}; move it with await t.to(device)`);
  }
  return astype(values, dtype);
}

/**
 * `+t`: a further tensor over the same elements. As in NumPy, bool is a `TypeError`.
 *
 * ```ts
 * await positive(tensor([-1, 2])).toArray(); // [-1, 2]
 * ```
 */
export function positive<D extends DType, X extends DType = DType>(
  t: Tensor<D> & Checked<"numeric", X>,
): Tensor<D> {
  const view = viewOf("positive", t);
  checkNoOptions("positive", arguments[1]);
  if (view.dtype === "bool") throw typeError("positive", "it is not defined for bool");
  return share(view);
}

function commonShape(op: string, shapes: readonly Shape[]): Shape {
  return shapes.reduce((a, b) => broadcastPair(op, a, b), []);
}

/**
 * The shape that all of `shapes` broadcast to.
 *
 * ```ts
 * broadcastShapes([2, 1], [3]); // [2, 3]
 * ```
 */
export function broadcastShapes(...shapes: Shape[]): Shape {
  return commonShape("broadcastShapes", shapes.map((shape) => checkShape("broadcastShapes", shape)));
}

/**
 * A view of each tensor in the shape that they all broadcast to.
 *
 * ```ts
 * broadcastArrays(zeros([2, 1]), zeros([3])).map((t) => t.shape); // [[2, 3], [2, 3]]
 * ```
 */
export function broadcastArrays<List extends Tensor[]>(...tensors: List): List {
  const op = "broadcastArrays", shape = commonShape(op, tensors.map((t) => viewOf(op, t).shape));
  return tensors.map((t) => broadcastTo(t, shape)) as List;
}

/** `positive` as a method. */
export interface PositiveMethod {
  /** A further tensor over the same elements. */
  positive<D extends DType, X extends DType = DType>(this: Tensor<D> & Checked<"numeric", X>): Tensor<D>;
}
