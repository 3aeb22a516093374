import { type DType, partDType } from "../../dispatch/dtype.ts";
import { complexDType } from "../../dispatch/promotion.ts";
import { apply } from "../core/apply.ts";
import { refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import type { Second, Shared, Within } from "../types/dtype_checks.ts";
import type { ComplexOf, TensorLike } from "../types/result_types.ts";
import { COMPLEX } from "./primitives.ts";

/** `complex`, for the library's own code. */
export function joinParts(re: TensorLike, im: TensorLike): Tensor {
  const backend = commonBackend([re, im]);
  refuseComplex(re, im);
  const dtype = complexDType(promoteOperands([re, im])), target = { dtype: partDType(dtype), backend };
  return composite(() =>
    apply(COMPLEX, [re, im].map((part) => isTensor(part) ? part : filled([], part, target)), { dtype })[0]
  );
}

/**
 * Complex numbers from their real and imaginary parts, which broadcast. One may be a scalar. The result is complex128
 * if they meet in float64 or a 64-bit integer, and else complex64.
 *
 * ```ts
 * await complex(tensor([1, 2]), 3).toArray(); // [{ re: 1, im: 3 }, { re: 2, im: 3 }]
 * ```
 */
export const complex: <
  A extends TensorLike,
  B extends TensorLike,
  X extends DType = never,
  Y extends DType = never,
>(
  re: A & Within<X>,
  im: Second<"same", A, B, X, Y>,
) => Tensor<ComplexOf<Shared<A, B, X, Y>>> = defineOp<(re: TensorLike, im: TensorLike) => Tensor>(
  "complex",
  (re, im) => joinParts(re, im),
  { surplus: "refused" },
) as never;
