// Small formulas on stacks of matrices, which the ops and their gradients share.
import { apply } from "../core/apply.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { DIAGONAL } from "../core/view_primitives.ts";
import { diagonals } from "../create/grids.ts";

/** The triangle that stands for a matrix. */
export type Triangle = "lower" | "upper";

/** The conjugate transpose. */
export function adjoint(a: Tensor): Tensor {
  return a.matrixTranspose().conj();
}

export function hermitianPart(a: Tensor): Tensor {
  return a.add(adjoint(a)).mul(0.5);
}

export function triangleOf(a: Tensor, triangle: Triangle | undefined): Tensor {
  return triangle === "lower" ? a.tril() : triangle === "upper" ? a.triu() : a;
}

/** The number of the diagonal of each element of an n × n matrix, on the device of `like`. */
export function diagonalNumbers(like: Tensor, n = like.shape.at(-1)!): Tensor {
  return diagonals(viewOf(like).storage.backend, n, n);
}

/** The n × n identity, with the dtype and the batch of `like`. */
export function identityLike(like: Tensor, n = like.shape.at(-1)!): Tensor {
  return diagonalNumbers(like, n).eq(0).astype(like.dtype).broadcastTo([...like.shape.slice(0, -2), n, n]);
}

/** A view of the diagonal that is `offset` above the main one. */
export function diagonalOf(a: Tensor, offset = 0): Tensor {
  const starts = [Math.max(-offset, 0), Math.max(offset, 0)];
  const length = Math.max(0, Math.min(...starts.map((start, i) => a.shape.at(i - 2)! - start)));
  const square = a.slice("...", ...starts.map((start) => ({ start, stop: start + length })));
  return apply(DIAGONAL, [square], { axes: [a.ndim - 2, a.ndim - 1] })[0];
}

/** The columns from `start` on, up to `stop` or the end. */
export function columnsOf(a: Tensor, start: number, stop?: number): Tensor {
  return a.slice("...", { start, stop });
}

export function rowsOf(a: Tensor, start: number, stop?: number): Tensor {
  return a.slice("...", { start, stop }, ":");
}

/** Each vector as one row, which scales the columns of a matrix, or as one column, which scales its rows. */
export const asRow = (v: Tensor): Tensor => v.expandDims(-2),
  asColumn = (v: Tensor): Tensor => v.expandDims(-1);

/** Each number as a 1 × 1 matrix. */
export function asMatrix(t: Tensor): Tensor {
  return t.slice("...", null, null);
}
