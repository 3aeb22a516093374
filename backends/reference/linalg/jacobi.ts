// Jacobi's rotations, for Hermitian eigenvalues and for singular values.
import { convergenceError } from "../../../dispatch/errors.ts";
import { assign, divide, dot, lengthOf, rotate } from "./lines.ts";
import { Matrix } from "./matrix.ts";
import { type Complex, conjugate, magnitude, real, scaled, ZERO } from "./numbers.ts";
import { triangulate } from "./reflections.ts";

const MAX_SWEEPS = 100;

/** In a matrix of about 1, this is far below what rounding has moved. */
const NEGLIGIBLE = Number.EPSILON ** 2;

/** Visits every pair of indices, again and again until `turn` has nothing to do. */
function sweep(n: number, turn: (p: number, q: number) => boolean): void {
  for (let count = 0; count < MAX_SWEEPS; count++) {
    let hasTurned = false;
    for (let p = 0; p < n; p++) for (let q = p + 1; q < n; q++) hasTurned = turn(p, q) || hasTurned;
    if (!hasTurned) return;
  }
  throw convergenceError();
}

/** The least rotation of rows that makes [[first, off], [conj(off), last]] diagonal, and what that adds to `first`. */
function diagonalizing(first: number, last: number, off: Complex): { c: number; s: Complex; gain: number } {
  const size = magnitude(off), half = (first - last) / 2;
  const tangent = size / (half + (half < 0 ? -1 : 1) * Math.hypot(half, size)),
    c = 1 / Math.hypot(1, tangent);
  return { c, s: scaled(off, tangent * c / size), gain: tangent * size };
}

function orderOf(values: readonly number[], direction: 1 | -1): number[] {
  return [...values.keys()].sort((i, j) => direction * (values[i] - values[j]));
}

export function eigh(a: Matrix): [values: Matrix, vectors: Matrix] {
  const n = a.rows, vh = Matrix.identity(n, n, a.isReal);
  const mirror = (i: number, to = n): void => assign(a.column(i, 0, to), a.row(i, 0, to), conjugate);
  for (let i = 0; i < n; i++) mirror(i, i);
  const values = Array.from({ length: n }, (_, i) => a.at(i, i).re);
  sweep(n, (p, q) => {
    const off = a.at(p, q), small = Number.EPSILON / 4 * Math.sqrt(Math.abs(values[p] * values[q]));
    if (!(magnitude(off) > Math.max(small, NEGLIGIBLE))) return false;
    const { c, s, gain } = diagonalizing(values[p], values[q], off);
    values[p] += gain;
    values[q] -= gain;
    rotate(a.row(p), a.row(q), c, s);
    rotate(a.column(p), a.column(q), c, conjugate(s));
    rotate(vh.row(p), vh.row(q), c, s);
    a.set(p, q, ZERO);
    a.set(q, p, ZERO);
    return true;
  });
  const order = orderOf(values, 1), v = vh.adjoint();
  return [Matrix.ofReals(order.map((i) => values[i])), Matrix.ofColumns(order.map((i) => v.column(i)))];
}

/** Rotates the rows of aᴴ until they are orthogonal. They are then those of diag(s) uᴴ. */
export function svd(a: Matrix): [s: Matrix, u: Matrix, vh: Matrix] {
  const n = a.rows, w = a.adjoint(), vh = Matrix.identity(n, n, a.isReal);
  const squareOf = (i: number): number => dot(w.row(i), w.row(i)).re;
  const squares = Array.from({ length: n }, (_, i) => squareOf(i)), slack = Math.sqrt(n) * Number.EPSILON * 2;
  sweep(n, (p, q) => {
    if (Math.min(squares[p], squares[q]) < NEGLIGIBLE ** 2) return false;
    const off = dot(w.row(q), w.row(p));
    if (!(magnitude(off) > slack * Math.sqrt(squares[p] * squares[q]))) return false;
    const { c, s } = diagonalizing(squares[p], squares[q], off);
    for (const matrix of [w, vh]) rotate(matrix.row(p), matrix.row(q), c, s);
    squares[p] = squareOf(p);
    squares[q] = squareOf(q);
    return true;
  });
  const lengths = squares.map((_, i) => lengthOf(w.row(i))), order = orderOf(lengths, -1);
  const [r, v] = [w, vh].map((matrix) => matrix.adjoint())
    .map((matrix) => Matrix.ofColumns(order.map((i) => matrix.column(i))));
  // Dividing by the lengths would not do: a column that is next to zero has no direction of its own.
  const u = triangulate(r, n);
  for (let j = 0; j < n; j++) {
    if (r.at(j, j).re < 0) divide(u.column(j), real(-1));
  }
  return [Matrix.ofReals(order.map((i) => lengths[i])), u, v.adjoint()];
}
