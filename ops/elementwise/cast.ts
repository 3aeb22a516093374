import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { apply } from "../core/apply.ts";
import { checkAnyDType, checkFlag, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { CAST, COPY } from "../core/kernel_primitives.ts";
import { alias, withTemporaries } from "../core/ownership.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { MOVE } from "../create/move.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";

/** Options of the ops that may share their operand's memory. */
export interface CopyOptions {
  /**
   * With true the result has memory of its own. With false, a call that needs a copy is an error, except in
   * `astype`. By default memory is shared where it can be.
   */
  readonly copy?: boolean;
}

/** Options of `astype`. */
export interface AstypeOptions extends CopyOptions {
  /** Where the result lives, by default with the operand. A move off a GPU needs `await t.to(device)` instead. */
  readonly device?: string;
}

/** @internal */
export interface Astype {
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<AnyDType> & Given<_>,
    dtype: D & Given<_, DType>,
    options?: AstypeOptions,
  ): Tensor<Called<D, _>>;
  readonly [METHOD]?: {
    <D extends AnyDType = DType, _ extends Asked = undefined>(
      dtype: D,
      options?: AstypeOptions,
    ): Tensor<Called<D, _>>;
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
export const astype: Astype = defineOp("astype", (t, dtype, options) => {
  const isSame = viewOf(t).dtype === checkAnyDType(dtype);
  const { copy, device } = checkOptions(options, ["copy", "device"]), copies = checkFlag("copy", copy);
  if (device !== undefined && device !== t.device) {
    return withTemporaries(() => astype(apply(MOVE, [t], { device })[0], dtype));
  }
  if (!isSame) return apply(CAST, [t], { dtype })[0];
  return copies ? apply(COPY, [t], undefined)[0] : alias(t);
}, { surplus: "refused" });
