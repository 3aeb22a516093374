import { rangeError, show } from "../../dispatch/errors.ts";
import { checkLimits, wholeCuts } from "../../dispatch/layout.ts";
import { defineOp } from "../core/define_op.ts";
import { ZERO } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import { plannedComposite } from "../core/planned.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { checkDiagonal, type DiagonalOptions } from "../create/grids.ts";
import { diagonalOf } from "../linalg/matrices.ts";
import type { Op } from "../types/signatures.ts";
import { assemble } from "./assemble.ts";

const planned = plannedComposite();

function matrixWith(vector: Tensor, k: number): Tensor {
  const row = Math.max(-k, 0), column = Math.max(k, 0);
  const count = vector.size, side = count + row + column, shape = [side * side];
  checkLimits([side, side]);
  const diagonal = { start: count && row * side + column, count, step: side + 1 };
  const assembly = { shape, places: [wholeCuts(shape), [diagonal]], replaces: true };
  return planned(vector, `${k}`, (own) => assemble([ZERO, own], assembly).reshape([side, side]))[0];
}

/**
 * Of a matrix, a view of its diagonal `k`. Of a vector, a square matrix with it on that diagonal and zeros elsewhere.
 *
 * ```ts
 * await diag(tensor([[1, 2], [3, 4]])).toArray(); // [1, 4]
 * await diag(tensor([5]), { k: 1 }).toArray(); // [[0, 5], [0, 0]]
 * ```
 */
export const diag: Op<[options?: DiagonalOptions | number], "same"> = defineOp("diag", (t, options) => {
  const { shape } = viewOf(t), k = checkDiagonal(options);
  const make = [undefined, matrixWith, diagonalOf][shape.length];
  if (!make) throw rangeError(`expected a vector or a matrix, not shape ${show(shape)}`);
  return withTemporaries(() => make(t, k));
});
