// Elementwise ops that other ops can express, and that therefore have no kernel.
import type { DType } from "../../dispatch/dtype.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { Second, Within } from "../types/dtype_checks.ts";
import type { Common, TensorLike } from "../types/result_types.ts";
import type { Tensor } from "../core/tensor.ts";
import { floorDivide, remainder } from "./arithmetic.ts";

/**
 * A quotient and a remainder.
 * @internal
 */
export type Division<D extends DType> = [
  quotient: Tensor<Exclude<D, "bool">>,
  remainder: Tensor<Exclude<D, "bool">>,
];

/**
 * The quotient and what is left over: `[floorDivide(a, b), remainder(a, b)]`.
 *
 * ```ts
 * const [minutes, seconds] = divmod(tensor(135n), 60);
 * [await minutes.item(), await seconds.item()]; // [2n, 15n]
 * ```
 */
export function divmod<
  A extends TensorLike,
  B extends TensorLike,
  X extends DType = never,
  Y extends DType = never,
>(a: A & Within<X>, b: Second<"numeric", A, B, X, Y>): Division<Common<A, B>>;
export function divmod(a: TensorLike, b: TensorLike): Division<DType> {
  checkNoOptions("divmod", arguments[2]);
  return composite("divmod", () => [floorDivide(a, b), remainder(a, b)]);
}

/** These ops as methods. */
export interface DerivedMethods {
  /** `[this.floorDivide(b), this.remainder(b)]`. */
  divmod<A extends Tensor, B extends TensorLike, X extends DType = DType, Y extends DType = never>(
    this: A & Within<X>,
    b: Second<"numeric", A, B, X, Y>,
  ): Division<Common<A, B>>;
}
