// Ops that add things up by index.
import type { Backend } from "../../dispatch/backend.ts";
import { dispatch } from "../../dispatch/call.ts";
import { type DType, DTYPES, isFloat, isInteger } from "../../dispatch/dtype.ts";
import { indexError, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { isScalar, scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkAxis, checkInteger, checkOptions, checkShape } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { IntegerTensor, Second, Within } from "../types/dtype_checks.ts";
import { joinDevice } from "../core/join_device.ts";
import { gatherOperands, promoteInputs, runElementwise } from "../core/operands.ts";
import type { SumOf } from "../reduce/reductions.ts";
import type { Common, TensorLike } from "../types/result_types.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** Options of `bincount`. */
export interface BincountOptions {
  /** The number of bins. An id that is negative, or not below this, is an error. */
  readonly length: number;
}

/** Options of `bincount` that make it sum. */
export interface WeightedBincountOptions<W extends DType = DType> extends BincountOptions {
  /** What each id adds to its bin. It broadcasts to the shape of the ids. */
  readonly weights: Tensor<W>;
}

/** Options of `scatterAdd`. */
export interface ScatterOptions {
  /** The axis that the indices count along. The default is 0. */
  readonly axis?: number;
}

/** The dtype of 32 or 64 bits in which terms of `dtype` are added. */
function totalDType(dtype: DType): DType {
  return DTYPES[dtype].bytes === 8 ? dtype : isFloat(dtype) ? "float32" : "int32";
}

/** Totals of `shape`, which is [outer, length, inner]. The terms hold an [outer, inner] block for each index. */
function sumByIndex(
  op: "bincount" | "scatterAdd",
  backend: Backend,
  indices: Tensor,
  terms: Tensor | undefined,
  dtype: DType,
  shape: Shape,
): Tensor {
  const [outer, length, inner] = shape, { size } = indices;
  if (!isInteger(indices.dtype)) throw typeError(op, `the indices must be integers, not ${indices.dtype}`);
  if (length === 0 && size > 0) throw indexError(op, length);
  const operands = [joinDevice(op, backend, indices).reshape([size])];
  if (terms) operands.push(terms.reshape([outer, size, inner]));
  const inputs = operands.map((operand) => viewOf(op, operand)),
    attributes = { op, wraps: op === "scatterAdd" };
  return wrap(
    dispatch({ op, stub: stubs.sumByIndex, backend, inputs, outputs: [{ dtype, shape }], attributes })[0],
  );
}

/**
 * The sum of the weights of each id from 0 to below `length`, in the dtype that `sum` gives.
 *
 * ```ts
 * await bincount(tensor([0n, 2n, 2n]), { length: 3, weights: tensor([1, 2, 4]) }).toArray(); // [1, 0, 6]
 * ```
 */
export function bincount<W extends DType, X extends DType = DType>(
  ids: IntegerTensor<X>,
  options: WeightedBincountOptions<W>,
): Tensor<SumOf<W>>;
/**
 * How often each id from 0 to below `length` occurs. The ids may have any shape and integer dtype.
 *
 * ```ts
 * await bincount(tensor([0n, 2n, 2n]), { length: 4 }).toArray(); // [1, 0, 2, 0]
 * ```
 */
export function bincount<X extends DType = DType>(
  ids: IntegerTensor<X>,
  options: BincountOptions,
): Tensor<"int32">;
export function bincount(ids: Tensor, options: BincountOptions): Tensor {
  const op = "bincount", given = checkOptions(op, options, ["length", "weights"]);
  const weights = given.weights as Tensor | undefined,
    operands = weights === undefined ? [ids] : [ids, weights];
  for (const operand of operands) viewOf(op, operand);
  if (given.length === undefined) throw typeError(op, "the length option is required");
  const [length] = checkShape(op, [checkInteger(op, "the length", given.length)]), shape = [1, length, 1];
  const { backend } = gatherOperands(op, operands);
  return composite(op, () => {
    if (!weights) return sumByIndex(op, backend, ids, undefined, "int32", shape).reshape([length]);
    const dtype = sumDType(weights.dtype), terms = joinDevice(op, backend, weights).broadcastTo(ids.shape);
    const totals = sumByIndex(op, backend, ids, terms, totalDType(dtype), shape).reshape([length]);
    // An empty bin comes as -0.
    return isFloat(dtype) ? totals.add(0).astype(dtype) : totals;
  });
}

/**
 * `t` with `updates[i]` added at `indices[i]` along an axis, repeated indices included. Negative indices count
 * from the end. The updates broadcast to the shape that `take` would give, and promote with `t` as in `add`.
 *
 * ```ts
 * await scatterAdd(zeros(3), tensor([0n, 2n, 2n]), 5).toArray(); // [5, 0, 10]
 * ```
 */
export function scatterAdd<
  T extends Tensor,
  U extends TensorLike,
  I extends DType = DType,
  X extends DType = DType,
  Y extends DType = never,
>(
  t: T & Within<X>,
  indices: IntegerTensor<I>,
  updates: Second<"same", T, U, X, Y>,
  options?: ScatterOptions,
): Tensor<Common<T, U>> {
  const op = "scatterAdd", { shape } = viewOf(op, t), picked = viewOf(op, indices).shape;
  const given = checkOptions(op, options, ["axis"]),
    axis = checkAxis(op, given.axis === undefined ? 0 : given.axis, shape.length);
  const { backend, inputs } = gatherOperands(op, [t, updates, indices]),
    dtype = promoteInputs(op, inputs.slice(0, 2));
  const before = shape.slice(0, axis), after = shape.slice(axis + 1), total = totalDType(dtype);
  return composite(op, () => {
    const values = isScalar(updates)
      ? wrap(
        runElementwise(
          op,
          stubs.astype,
          backend,
          [scalarOperand(dtype, toElement(op, updates, dtype))],
          dtype,
        ),
      )
      : joinDevice(op, backend, updates).astype(dtype);
    const terms = values.broadcastTo([...before, ...picked, ...after]);
    const totals = sumByIndex(op, backend, indices, terms, total, [
      sizeOf(before),
      shape[axis],
      sizeOf(after),
    ]);
    return t.astype(dtype).astype(total).add(totals.reshape(shape)).astype(dtype);
  }) as Tensor<Common<T, U>>;
}

/** The sums by index as methods. */
export interface TallyMethods {
  /** The sum of the weights of each id from 0 to below `length`. */
  bincount<W extends DType, X extends DType = DType>(
    this: IntegerTensor<X>,
    options: WeightedBincountOptions<W>,
  ): Tensor<SumOf<W>>;
  /** How often each id from 0 to below `length` occurs. */
  bincount<X extends DType = DType>(this: IntegerTensor<X>, options: BincountOptions): Tensor<"int32">;
  /** The tensor with `updates[i]` added at `indices[i]` along an axis. */
  scatterAdd<
    T extends Tensor,
    U extends TensorLike,
    I extends DType = DType,
    X extends DType = DType,
    Y extends DType = never,
  >(
    this: T & Within<X>,
    indices: IntegerTensor<I>,
    updates: Second<"same", T, U, X, Y>,
    options?: ScatterOptions,
  ): Tensor<Common<T, U>>;
}
