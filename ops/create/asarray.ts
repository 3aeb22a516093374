import type { DType } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { CREATION_KEYS, type CreationOptions, targetOf } from "./filled.ts";
import { type InferredDType, tensor, type TensorValues } from "./from_values.ts";

/**
 * `tensor(values)`, or for a tensor a further one over its elements, cast if `dtype` differs.
 *
 * ```ts
 * asarray(tensor([1, 2]), { dtype: "int8" }).dtype; // "int8"
 * ```
 */
export const asarray: <
  V extends Tensor | TensorValues,
  D extends DType = V extends Tensor ? V["dtype"] : InferredDType<V>,
>(values: V, options?: CreationOptions<D>) => Tensor<NoInfer<D>> = defineOp<typeof asarray>(
  "asarray",
  (values: Tensor | TensorValues, options?: CreationOptions) => {
    const given = checkOptions(options, CREATION_KEYS);
    if (!isTensor(values)) return composite(() => tensor(values, options));
    const { dtype, backend } = targetOf(given, values.dtype, viewOf(values).storage.backend);
    if (backend.device !== values.device) {
      throw typeError(`the tensor is on ${values.device}; move it with await t.to(device)`);
    }
    return astype(values, dtype);
  },
);
