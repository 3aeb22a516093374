import type { DType } from "../../dispatch/dtype.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkDType, checkNoOptions } from "../core/arguments.ts";
import { runElementwise } from "../core/operands.ts";
import { share, type Tensor, viewOf, wrap } from "../core/tensor.ts";

/**
 * Casts to another dtype. To a float there is one rounding; between integers the value wraps; from a float
 * to an integer it goes toward zero and saturates, and NaN gives 0; to bool it is `!= 0`.
 *
 * ```ts
 * await astype(tensor([1.5, 300]), "uint8").toArray(); // [1, 255]
 * ```
 */
export function astype<D extends DType>(t: Tensor, dtype: D): Tensor<D> {
  const view = viewOf("astype", t);
  checkNoOptions("astype", arguments[2]);
  if (checkDType("astype", dtype) === view.dtype) return share(view);
  return wrap(runElementwise("astype", stubs.astype, view.storage.backend, [view], dtype));
}

/** The cast as a method. */
export interface CastMethods {
  /** Casts to another dtype. */
  astype<D extends DType>(dtype: D): Tensor<D>;
}
