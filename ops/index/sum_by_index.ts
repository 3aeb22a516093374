// Ops that add things up by index.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, DTYPES, isFloat, isInteger } from "../../dispatch/dtype.ts";
import { indexError, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { isScalar } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkInteger, checkOptions, checkShape } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { SUM_BY_INDEX } from "../core/kernel_primitives.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import type { IntegerTensor, Second, Shared, Within } from "../types/dtype_checks.ts";
import type { SumOf, TensorLike } from "../types/result_types.ts";
import type { METHOD } from "../types/signatures.ts";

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

/** Totals of a shape that is [outer, length, inner]. The terms hold an [outer, inner] block for each index. */
function sumByIndex(
  backend: Backend,
  indices: Tensor,
  terms: Tensor | undefined,
  attributes: { dtype: DType; shape: Shape; wraps: boolean },
): Tensor {
  const [outer, length, inner] = attributes.shape, { size } = indices;
  if (!isInteger(indices.dtype)) throw typeError(`the indices must be integers, not ${indices.dtype}`);
  if (length === 0 && size > 0) throw indexError(length);
  const operands = [joinDevice(backend, indices).reshape([size])];
  if (terms) operands.push(terms.reshape([outer, size, inner]));
  return apply(SUM_BY_INDEX, operands, attributes)[0];
}

/** @internal */
export interface Bincount {
  <W extends DType, X extends DType = DType>(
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
  <X extends DType = DType>(
    ids: IntegerTensor<X>,
    options: BincountOptions,
  ): Tensor<"int32">;
  readonly [METHOD]?: {
    <W extends DType, X extends DType = DType>(
      this: IntegerTensor<X>,
      options: WeightedBincountOptions<W>,
    ): Tensor<SumOf<W>>;
    /** How often each id from 0 to below `length` occurs. */
    <X extends DType = DType>(this: IntegerTensor<X>, options: BincountOptions): Tensor<"int32">;
  };
}

/**
 * The sum of the weights of each id from 0 to below `length`, in the dtype that `sum` gives.
 *
 * ```ts
 * await bincount(tensor([0n, 2n, 2n]), { length: 3, weights: tensor([1, 2, 4]) }).toArray(); // [1, 0, 6]
 * ```
 */
export const bincount: Bincount = defineOp("bincount", (ids: Tensor, options: BincountOptions) => {
  const given = checkOptions(options, ["length", "weights"]);
  const weights = given.weights as Tensor | undefined,
    operands = weights === undefined ? [ids] : [ids, weights];
  for (const operand of operands) viewOf(operand);
  if (given.length === undefined) throw typeError("the length option is required");
  const [length] = checkShape([checkInteger("the length", given.length)]), shape = [1, length, 1];
  const backend = commonBackend(operands);
  return composite(() => {
    if (!weights) {
      return sumByIndex(backend, ids, undefined, { dtype: "int32", shape, wraps: false }).reshape([length]);
    }
    const dtype = sumDType(weights.dtype), terms = joinDevice(backend, weights).broadcastTo(ids.shape);
    const totals = sumByIndex(backend, ids, terms, { dtype: totalDType(dtype), shape, wraps: false }).reshape(
      [length],
    );
    // An empty bin comes as -0.
    return isFloat(dtype) ? totals.add(0).astype(dtype) : totals;
  });
});

/** @internal */
export interface ScatterAdd {
  <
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
  ): Tensor<Shared<T, U, X, Y>>;
  readonly [METHOD]?: {
    <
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
    ): Tensor<Shared<T, U, X, Y>>;
  };
}

/**
 * `t` with `updates[i]` added at `indices[i]` along an axis, repeated indices included. Negative indices count
 * from the end. The updates broadcast to the shape that `take` would give, and promote with `t` as in `add`.
 *
 * ```ts
 * await scatterAdd(zeros(3), tensor([0n, 2n, 2n]), 5).toArray(); // [5, 0, 10]
 * ```
 */
export const scatterAdd: ScatterAdd = defineOp(
  "scatterAdd",
  (t: Tensor, indices: Tensor, updates: TensorLike, options) => {
    const { shape } = viewOf(t), picked = viewOf(indices).shape;
    const given = checkOptions(options, ["axis"]),
      axis = checkAxis(given.axis === undefined ? 0 : given.axis, shape.length);
    const backend = commonBackend([t, updates, indices]), dtype = promoteOperands([t, updates]);
    const before = shape.slice(0, axis), after = shape.slice(axis + 1), total = totalDType(dtype);
    return composite(() => {
      const values = isScalar(updates)
        ? filled([], updates, { dtype, backend })
        : joinDevice(backend, updates).astype(dtype);
      const terms = values.broadcastTo([...before, ...picked, ...after]);
      const totals = sumByIndex(backend, indices, terms, {
        dtype: total,
        shape: [sizeOf(before), shape[axis], sizeOf(after)],
        wraps: true,
      });
      return t.astype(dtype).astype(total).add(totals.reshape(shape)).astype(dtype);
    });
  },
);
