import { rangeError, show } from "../../dispatch/errors.ts";
import { checkLimits, wholeCuts } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkInteger, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { ZERO } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import { plannedComposite } from "../core/planned.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { DIAGONAL } from "../core/view_primitives.ts";
import type { DiagonalOptions } from "../create/grids.ts";
import type { Op } from "../types/signatures.ts";
import { assemble } from "./assemble.ts";

const planned = plannedComposite();

function diagonalOf(matrix: Tensor, row: number, column: number): Tensor {
  const length = Math.max(0, Math.min(matrix.shape[0] - row, matrix.shape[1] - column));
  const square = matrix.slice(...[row, column].map((start) => ({ start, stop: start + length })));
  return apply(DIAGONAL, [square], { axes: [0, 1] })[0];
}

function matrixWith(vector: Tensor, row: number, column: number): Tensor {
  const count = vector.size, side = count + row + column, shape = [side * side];
  checkLimits([side, side]);
  const diagonal = { start: count && row * side + column, count, step: side + 1 };
  const assembly = { shape, places: [wholeCuts(shape), [diagonal]], replaces: true };
  return planned(
    vector,
    `${row} ${column}`,
    (own) => assemble([ZERO, own], assembly).reshape([side, side]),
  )[0];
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
  const { shape } = viewOf(t);
  const { k: asked = 0 } = typeof options === "number" ? { k: options } : checkOptions(options, ["k"]);
  const k = checkInteger("k", asked), make = [undefined, matrixWith, diagonalOf][shape.length];
  if (!make) throw rangeError(`expected a vector or a matrix, not shape ${show(shape)}`);
  return withTemporaries(() => make(t, Math.max(-k, 0), Math.max(k, 0)));
});
