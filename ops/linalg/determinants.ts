// Determinants, from the pivots of an LU.
import { defineOp } from "../core/define_op.ts";
import { onSquare } from "./operands.ts";
import { DET, SLOGDET } from "./primitives.ts";
import type { MatrixOp } from "./signatures.ts";

/**
 * The determinant of each matrix. The product of its pivots overflows only if the result does.
 *
 * ```ts
 * await linalg.det(tensor([[1, 2], [4, 4]])).item(); // -4
 * ```
 */
export const det: MatrixOp<"float"> = defineOp<typeof det>(
  "linalg.det",
  (a) => onSquare(DET, a, undefined)[0],
);

/**
 * The sign of each determinant and the logarithm of its magnitude. For a singular matrix they are 0 and -Infinity.
 *
 * ```ts
 * const { sign, logabsdet } = linalg.slogdet(tensor([[0, 1], [1, 0]]));
 * [await sign.item(), await logabsdet.item()]; // [-1, 0]
 * ```
 */
export const slogdet: MatrixOp<"slogdet"> = defineOp<typeof slogdet>("linalg.slogdet", (a) => {
  const [sign, logabsdet] = onSquare(SLOGDET, a, undefined);
  return { sign, logabsdet };
});
