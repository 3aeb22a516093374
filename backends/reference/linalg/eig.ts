// Eigenvalues and vectors of any square matrix: ordering, balancing, Hessenberg's form, Schur's, and back substitution.
import { blockOrder } from "./block_order.ts";
import {
  assign,
  divide,
  entry,
  largestAt,
  lengthOf,
  type Line,
  setEntry,
  subtract,
  unitScaleOf,
} from "./lines.ts";
import { Matrix } from "./matrix.ts";
import { conjugate, magnitude, minus, ONE, over, phase, real, scaled, ZERO } from "./numbers.ts";
import { toHessenberg } from "./reflections.ts";
import { TINY, toSchur } from "./schur.ts";

const MAX_BALANCING_SWEEPS = 100;

/** The factors of the balance stay within this and its reciprocal, so that a vector can bear them. */
const MAX_FACTOR = 2 ** 480;

function multiply(x: Line, factor: number): void {
  assign(x, x, (value) => scaled(value, factor));
}

/** Turns `a` into D⁻¹ a D, in which each row is about as long as its column. Gives D's powers of two. */
function balance(a: Matrix): number[] {
  const factors = new Array<number>(a.rows).fill(1);
  for (let sweep = 0, hasChanged = true; hasChanged && sweep < MAX_BALANCING_SWEEPS; sweep++) {
    hasChanged = false;
    for (let i = 0; i < a.rows; i++) {
      const row = lengthOf(a.row(i)), column = lengthOf(a.column(i)), diagonal = a.at(i, i);
      if (row === 0 || column === 0) continue;
      const wanted = factors[i] * 2 ** Math.trunc((Math.log2(row) - Math.log2(column)) / 2);
      const factor = Math.min(MAX_FACTOR, Math.max(1 / MAX_FACTOR, wanted)) / factors[i];
      if (factor === 1) continue;
      multiply(a.column(i), factor);
      multiply(a.row(i), 1 / factor);
      a.set(i, i, diagonal);
      factors[i] *= factor;
      hasChanged = true;
    }
  }
  return factors;
}

/** The first k + 1 entries of the k-th eigenvector of a triangular matrix. The others are zero. */
function triangularVector(t: Matrix, k: number): Line {
  const x = new Matrix(k + 1, 1, false), value = t.at(k, k);
  // Equal eigenvalues are taken to differ by a rounding.
  const least = Math.max(TINY, Number.EPSILON * magnitude(value));
  x.set(k, 0, ONE);
  for (let j = k; j >= 0; j--) {
    const gap = minus(t.at(j, j), value);
    if (j < k) x.set(j, 0, over(x.at(j, 0), magnitude(gap) < least ? real(least) : gap));
    if (magnitude(x.at(j, 0)) > 2) multiply(x.all(), unitScaleOf(x.row(j)));
    subtract(x.column(0, 0, j), x.at(j, 0), t.column(j, 0, j));
  }
  return x.all();
}

/** To length 1, with the largest entry real and positive. */
function normalize(x: Line, isReal: boolean): void {
  multiply(x, unitScaleOf(x));
  const largest = largestAt(x);
  divide(x, phase(entry(x, largest)));
  if (isReal) assign(x, x, ({ re }) => real(re));
  else setEntry(x, largest, real(entry(x, largest).re));
  divide(x, real(lengthOf(x)));
}

function vectorsOf(t: Matrix, z: Matrix, factors: readonly number[], wasReal: boolean): Matrix {
  const vectors = new Matrix(t.rows, t.rows, false);
  for (let k = 0; k < t.rows; k++) {
    const vector = vectors.column(k), { im } = t.at(k, k);
    if (wasReal && im < 0) {
      assign(vector, vectors.column(k - 1), conjugate);
      continue;
    }
    const x = triangularVector(t, k), sum = new Matrix(t.rows, 1, false).all();
    for (let j = 0; j <= k; j++) subtract(sum, minus(ZERO, entry(x, j)), z.column(j));
    factors.forEach((factor, i) => setEntry(vector, i, scaled(entry(sum, i), factor)));
    normalize(vector, wasReal && im === 0);
  }
  return vectors;
}

/** Of the matrix that `factors` have balanced to `a`. */
function eigenpairs(a: Matrix, factors: readonly number[], withVectors: boolean): Matrix[] {
  const wasReal = a.isReal, scale = unitScaleOf(a.all());
  multiply(a.all(), scale);
  const zh = toHessenberg(a, withVectors)?.adjoint();
  toSchur(a, zh);
  const values = Matrix.ofColumns([a.diagonal()]);
  divide(values.all(), real(scale));
  return zh ? [values, vectorsOf(a, zh.adjoint(), factors, wasReal)] : [values];
}

/** Whether each pair leaves a residual that is a few roundings of `a`. */
function areAccurate(a: Matrix, [values, vectors]: readonly Matrix[]): boolean {
  const n = a.rows, bound = 8 * n * Number.EPSILON * lengthOf(a.all());
  for (let k = 0; k < n; k++) {
    const residual = new Matrix(n, 1, false).all();
    subtract(residual, minus(ZERO, values.at(k, 0)), vectors.column(k));
    for (let j = 0; j < n; j++) subtract(residual, vectors.at(j, k), a.column(j));
    if (!(lengthOf(residual) <= bound)) return false;
  }
  return true;
}

function eigOfFinite(a: Matrix, withVectors: boolean): Matrix[] {
  // Lengths must not overflow, but an entry that is small now may count once the matrix is balanced.
  const room = unitScaleOf(a.all()) < 2 ** -1000 ? 2 ** -24 : 1;
  multiply(a.all(), room);
  const balanced = new Matrix(a.rows, a.rows, a.isReal);
  assign(balanced.all(), a.all());
  const factors = balance(balanced);
  let results = eigenpairs(balanced, factors, withVectors);
  // Balancing helps the values, but undoing it magnifies the vectors' errors. If that shows, it is left out.
  if (withVectors && factors.some((factor) => factor !== 1) && !areAccurate(a, results)) {
    results = eigenpairs(a, factors.fill(1), true);
  }
  divide(results[0].all(), real(room));
  return results;
}

/** The values, and the vectors if they are wanted. */
export function eig(a: Matrix, withVectors: boolean): Matrix[] {
  const n = a.rows;
  if (!a.re.every(Number.isFinite) || !a.im.every(Number.isFinite)) {
    const unknown = [new Matrix(n, 1, false), new Matrix(n, n, false)];
    for (const { re, im } of unknown) im.set(re.fill(NaN));
    return unknown;
  }
  const order = blockOrder(a);
  if (order.every((from, i) => from === i)) return eigOfFinite(a, withVectors);
  const ordered = new Matrix(n, n, a.isReal);
  order.forEach((row, i) => order.forEach((column, j) => ordered.set(i, j, a.at(row, column))));
  const [values, vectors] = eigOfFinite(ordered, withVectors);
  if (!withVectors) return [values];
  const restored = new Matrix(n, n, false);
  order.forEach((row, i) => assign(restored.row(row), vectors.row(i)));
  return [values, restored];
}
