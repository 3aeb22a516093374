import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { rangeError } from "../../dispatch/errors.ts";
import { checkAnyDType, checkCopy, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { astype, type CopyOptions } from "../elementwise/cast.ts";
import type { DTypeOf } from "../types/dtype_checks.ts";
import type { Chosen } from "../types/result_types.ts";
import type { Asked, Called } from "../types/signatures.ts";
import { CREATION_KEYS, type CreationOptions } from "./filled.ts";
import { type ComplexValues, type InferredDType, tensor, type TensorValues } from "./from_values.ts";

function copyError(what: string): RangeError {
  return rangeError(`copy is false, but ${what} needs one`);
}

/**
 * `tensor(values)`, or for a tensor a further one over its elements, cast or moved as by `astype`.
 *
 * ```ts
 * asarray(tensor([1, 2]), { dtype: "int8" }).dtype; // "int8"
 * ```
 */
export const asarray: <
  V extends Tensor<AnyDType> | TensorValues | ComplexValues = Tensor | TensorValues,
  D extends AnyDType = V extends TensorValues | ComplexValues ? InferredDType<V> : DTypeOf<V>,
  _ extends Asked = undefined,
>(values: V, options?: CreationOptions<D> & CopyOptions) => Tensor<Chosen<Called<D, _>>> = defineOp<
  typeof asarray
>(
  "asarray",
  (values, options) => {
    const copy = checkCopy(checkOptions(options, [...CREATION_KEYS, "copy"]).copy);
    const { dtype: asked, device } = options ?? {};
    if (!isTensor(values)) {
      if (copy === false) throw copyError("making a tensor of JavaScript values");
      return composite(() => tensor(values as TensorValues, { dtype: asked as DType | undefined, device }));
    }
    const own = viewOf(values).dtype, dtype = asked === undefined ? own : checkAnyDType(asked);
    if (copy === false && dtype !== own) throw copyError(`a cast from ${own} to ${dtype}`);
    if (copy === false && device !== undefined && device !== values.device) {
      throw copyError(`a move off ${values.device}`);
    }
    return astype(values, dtype, { copy, device });
  },
);
