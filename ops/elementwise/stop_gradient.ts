import { apply } from "../core/apply.ts";
import { defineOp } from "../core/define_op.ts";
import { viewOf } from "../core/tensor.ts";
import { STOP_GRADIENT } from "../core/view_primitives.ts";
import type { Op } from "../types/signatures.ts";

/**
 * The same elements, as a constant to differentiation. Nothing is copied.
 *
 * ```ts
 * await grad((x) => x.mul(stopGradient(x)))(tensor(3)).item(); // 3
 * ```
 */
export const stopGradient: Op<[], "same"> = defineOp("stopGradient", (t) => {
  viewOf(t);
  return apply(STOP_GRADIENT, [t], undefined)[0];
});
