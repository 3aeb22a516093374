import { type AnyDType, type DType, isComplex, isInexact, totalDType } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { checkInteger, checkOptions, checkShape } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { IntegerTensor } from "../types/dtype_checks.ts";
import type { SumOf } from "../types/result_types.ts";
import type { METHOD } from "../types/signatures.ts";
import { sumByIndex } from "./by_index.ts";

/** Options of `bincount`. */
export interface BincountOptions {
  /** The number of bins. An id that is negative, or not below this, is an error. */
  readonly length: number;
}

/** Options of `bincount` that make it sum. */
export interface WeightedBincountOptions<W extends AnyDType = DType> extends BincountOptions {
  /** What each id adds to its bin. It broadcasts to the shape of the ids. */
  readonly weights: Tensor<W>;
}

/** @internal */
export interface Bincount {
  <W extends AnyDType, X extends DType = DType>(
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
    <W extends AnyDType, X extends DType = DType>(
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
    const totals = sumByIndex(backend, ids, terms, { dtype: totalDType(dtype), shape, wraps: false })
      .reshape([length]);
    if (!isInexact(dtype)) return totals;
    // An empty bin comes as -0, in each part.
    return (isComplex(dtype) ? totals.add({ re: 0, im: 0 }) : totals.add(0)).astype(dtype);
  });
});
