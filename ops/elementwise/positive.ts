import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { defineOp } from "../core/define_op.ts";
import { alias } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { Checked } from "../types/dtype_checks.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";

/** @internal */
export interface Positive {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Checked<"numeric", X> & Given<_>,
  ): Tensor<Called<D, _>>;
  readonly [METHOD]?: {
    <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
      this: Tensor<D> & Checked<"numeric", X>,
    ): Tensor<Called<D, _>>;
  };
}

/**
 * `+t`: a further tensor over the same elements. As in NumPy, bool is a `TypeError`.
 *
 * ```ts
 * await positive(tensor([-1, 2])).toArray(); // [-1, 2]
 * ```
 */
export const positive: Positive = defineOp("positive", (t) => {
  if (viewOf(t).dtype === "bool") throw typeError("it is not defined for bool");
  return alias(t);
}, { surplus: "refused" });
