import type { DType } from "../../dispatch/dtype.ts";
import { apply } from "../core/apply.ts";
import { checkDType } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { CAST } from "../core/kernel_primitives.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { METHOD } from "../types/signatures.ts";

/** @internal */
export interface Astype {
  <D extends DType>(t: Tensor, dtype: D): Tensor<D>;
  readonly [METHOD]?: {
    <D extends DType>(dtype: D): Tensor<D>;
  };
}

/**
 * Casts to another dtype. To a float there is one rounding; between integers the value wraps; from a float
 * to an integer it goes toward zero and saturates, and NaN gives 0; to bool it is `!= 0`.
 *
 * ```ts
 * await astype(tensor([1.5, 300]), "uint8").toArray(); // [1, 255]
 * ```
 */
export const astype: Astype = defineOp("astype", (t, dtype) => {
  const isSame = viewOf(t).dtype === checkDType(dtype);
  return isSame ? alias(t) : apply(CAST, [t], { dtype })[0];
}, { surplus: "refused" });
