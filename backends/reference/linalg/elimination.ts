// Gaussian elimination, and Cholesky's form of it. Each works in the memory of its arguments.
import { indefiniteError, singularError } from "../../../dispatch/errors.ts";
import { divide, dot, largestAt, subtract, swap } from "./lines.ts";
import { Matrix } from "./matrix.ts";
import { magnitude, minus, over, real, scaled } from "./numbers.ts";

/** Turns the upper triangle of `a` into U, and does the same to the rows of `b`. Tells if the permutation is odd. */
function eliminate(a: Matrix, b: Matrix): boolean {
  let isOdd = false;
  for (let k = 0; k < a.rows; k++) {
    const best = k + largestAt(a.column(k, k));
    if (best !== k) {
      swap(a.row(k), a.row(best));
      swap(b.row(k), b.row(best));
      isOdd = !isOdd;
    }
    const pivot = a.at(k, k);
    if (magnitude(pivot) === 0) continue;
    for (let i = k + 1; i < a.rows; i++) {
      const factor = over(a.at(i, k), pivot);
      subtract(a.row(i, k + 1), factor, a.row(k, k + 1));
      subtract(b.row(i), factor, b.row(k));
    }
  }
  return isOdd;
}

export function solveTriangular(a: Matrix, b: Matrix, upper: boolean): Matrix {
  const n = a.rows;
  for (let done = 0; done < n; done++) {
    const i = upper ? n - 1 - done : done, first = upper ? i + 1 : 0;
    if (magnitude(a.at(i, i)) === 0) throw singularError();
    for (let k = first; k < first + done; k++) subtract(b.row(i), a.at(i, k), b.row(k));
    divide(b.row(i), a.at(i, i));
  }
  return b;
}

export function solve(a: Matrix, b: Matrix): Matrix {
  eliminate(a, b);
  return solveTriangular(a, b, true);
}

export function pivots(a: Matrix): Matrix {
  if (eliminate(a, new Matrix(a.rows, 0, a.isReal))) a.set(0, 0, scaled(a.at(0, 0), -1));
  return Matrix.ofColumns([a.diagonal()]);
}

export function cholesky(a: Matrix): Matrix {
  const l = new Matrix(a.rows, a.rows, a.isReal);
  for (let i = 0; i < a.rows; i++) {
    for (let j = 0; j <= i; j++) {
      const rest = minus(a.at(i, j), dot(l.row(j, 0, j), l.row(i, 0, j)));
      if (j === i && rest.re <= 0) throw indefiniteError();
      l.set(i, j, j === i ? real(Math.sqrt(rest.re)) : over(rest, l.at(j, j)));
    }
  }
  return l;
}
