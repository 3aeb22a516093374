// The parts of matrices on one side of a diagonal.
import { checkMatrices } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { ZERO } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { ge, le, where } from "../elementwise/primitives.ts";
import type { Op } from "../types/signatures.ts";
import { checkDiagonal, type DiagonalOptions, diagonals } from "./grids.ts";

function triangle(t: Tensor, options: unknown, keeps: typeof le): Tensor {
  const { shape, storage: { backend } } = viewOf(t), [rows, columns] = checkMatrices(shape);
  const diagonal = checkDiagonal(options);
  return composite(() => where(keeps(diagonals(backend, rows, columns), diagonal), t, ZERO));
}

/**
 * `t` with zeros above a diagonal of its last two axes. A bare number stands for `{ k }`.
 *
 * ```ts
 * await tril(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 0], [3, 4]]
 * ```
 */
export const tril: Op<[options?: DiagonalOptions | number], "same"> = defineOp(
  "tril",
  (t, options) => triangle(t, options, le),
);

/**
 * `t` with zeros below a diagonal of its last two axes. A bare number stands for `{ k }`.
 *
 * ```ts
 * await triu(tensor([[1, 2], [3, 4]])).toArray(); // [[1, 2], [0, 4]]
 * ```
 */
export const triu: Op<[options?: DiagonalOptions | number], "same"> = defineOp(
  "triu",
  (t, options) => triangle(t, options, ge),
);
