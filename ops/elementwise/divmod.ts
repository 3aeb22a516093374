import type { DType } from "../../dispatch/dtype.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import type { Tensor } from "../core/tensor.ts";
import type { BinaryResult, Second, Within } from "../types/dtype_checks.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { METHOD } from "../types/signatures.ts";
import { floorDivide, remainder } from "./arithmetic.ts";

/**
 * A quotient and a remainder.
 * @internal
 */
export type Division<D extends DType> = [
  quotient: Tensor<D>,
  remainder: Tensor<D>,
];

/** @internal */
export interface Divmod {
  <
    A extends TensorLike,
    B extends TensorLike,
    X extends DType = never,
    Y extends DType = never,
  >(a: A & Within<X>, b: Second<"numeric", A, B, X, Y>): Division<BinaryResult<"numeric", A, B, X, Y>>;
  readonly [METHOD]?: {
    <A extends Tensor, B extends TensorLike, X extends DType = DType, Y extends DType = never>(
      this: A & Within<X>,
      b: Second<"numeric", A, B, X, Y>,
    ): Division<BinaryResult<"numeric", A, B, X, Y>>;
  };
}

/**
 * The quotient and what is left over: `[floorDivide(a, b), remainder(a, b)]`.
 *
 * ```ts
 * const [minutes, seconds] = divmod(tensor(135n), 60);
 * [await minutes.item(), await seconds.item()]; // [2n, 15n]
 * ```
 */
export const divmod: Divmod = defineOp(
  "divmod",
  (a: TensorLike, b: TensorLike) => composite(() => [floorDivide(a, b), remainder(a, b)]),
  { surplus: "refused" },
);
