// Householder reflectors, I - tau v v^H: how one is made, and how many are applied.
import { forRange } from "../ir/control.ts";
import { constant, type Value } from "../ir/value.ts";
import { hasSign } from "../numerics/format.ts";
import { realSumOf, sumOf } from "./loops.ts";
import type { Machine, Matrix, Routine, Team } from "./machine.ts";
import { block, columns, columnsOf, newMatrix, rowsOf, threadsFor, transposed } from "./matrices.ts";
import { multiply } from "./product.ts";
import type { Sheet } from "./sheet.ts";
import { solveInPlace } from "./triangular.ts";

/** The vectors in columns, with zeros above their first 1, and a row of `TAUS` for each. */
export interface Reflectors {
  readonly vectors: Matrix;
  readonly taus: Matrix;
}

/** The columns of `taus`: tau, its reciprocal, and the conjugate of that. */
export const TAUS = { tau: 0, reciprocal: 1, adjoint: 2, count: 3 } as const;

/** Beside elements of about 1, a smaller sum of squares counts for nothing, and may have underflowed. */
const NEGLIGIBLE = { float32: 2 ** -90, float64: 2 ** -900 } as const;

/**
 * Stores in the column `v` the reflector whose adjoint takes the rows of column `x` from `first` on to a real number,
 * which it returns, and zeros. The two may be one column. Where there is nothing to do, the vector is zero.
 */
export function makeReflector(team: Team, x: Sheet, first: Value, v: Sheet, taus: Sheet): Value {
  const { type } = x, [zero, one] = [0, 1].map((value) => x.element(value)), head = x.get(first);
  const tail = realSumOf(team, zero.re, first.add(1), v.rows, (i) => x.get(i).square());
  const off = tail.fastAdd(head.sub(head.real()).square());
  const idles = off.lt(NEGLIGIBLE[type as keyof typeof NEGLIGIBLE]);
  const norm = off.fastAdd(head.re.fastMul(head.re)).sqrt();
  const beta = idles.select(head.re, hasSign(head.re).select(norm, norm.fastMul(-1)));
  const gap = head.sub(x.element(beta)), factor = zero.or(one.div(gap), idles);
  v.sync();
  team.along(first.add(1), v.rows, (i) => v.set(i, 0, x.get(i).mul(factor)));
  team.along(0, first, (i) => v.set(i, 0, zero));
  team.once(() => {
    const tau = one.or(gap.over(beta).scale(-1), idles), reciprocal = one.div(tau);
    v.set(first, 0, zero.or(one, idles));
    [tau, reciprocal, reciprocal.conj()].forEach((value, column) => taus.set(0, column, value));
  });
  v.sync();
  return beta;
}

/** Applies one reflector, or its adjoint, to a column's rows from `first` on. */
export function reflect(
  team: Team,
  v: Sheet,
  taus: Sheet,
  column: Sheet,
  first: Value,
  adjoint: boolean,
): void {
  const dot = sumOf(team, v.element(0), first, v.rows, (i) => column.get(i).mul(v.get(i).conj()));
  const tau = taus.get(0, TAUS.tau), factor = dot.mul(adjoint ? tau.conj() : tau);
  team.along(first, v.rows, (i) => column.set(i, 0, column.get(i).sub(v.get(i).mul(factor))));
}

/** How many columns a group takes. */
const SPAN = 8;

/** Each thread keeps the same rows throughout, so none waits for another's stores. */
const REFLECT_EACH: Routine<{ target: Matrix; vectors: Matrix; taus: Matrix; span: number }, boolean> = {
  name: "reflect",
  writes: ["target"],
  build(team, { target, vectors, taus, span }, adjoint) {
    const count = vectors.columns, top = constant("uint32", 0);
    team.across(0, target.columns, (c) =>
      forRange(0, count, 1, (step) => {
        const k = adjoint ? step : count.sub(step).sub(1);
        reflect(team, vectors.from(0, k), taus.from(k, 0), target.from(0, c), top, adjoint);
      }), span);
  },
};

/** With no more rows than this, reflectors are applied one by one. With more, so many at a time, by products. */
const MAX_SHORT = 64, BLOCK = 128;

/** Applies reflectors to temporaries. It keeps the memory for that, for a batch `like` and so many columns. */
export class Reflection {
  #gram: Matrix | undefined;
  #dots: Matrix | undefined;

  constructor(
    readonly machine: Machine,
    readonly like: Matrix,
    readonly count: number,
    readonly columns: number,
  ) {}

  /** Multiplies by the product of at most `BLOCK` reflectors, or by its adjoint. */
  applyBlock({ vectors, taus }: Reflectors, target: Matrix, adjoint: boolean): void {
    const { machine, like } = this,
      rows = rowsOf(vectors),
      count = columnsOf(vectors),
      width = columnsOf(target);
    if (width <= 0) return;
    if (rows <= MAX_SHORT) {
      const launch = {
        groups: Math.ceil(width / SPAN),
        threads: threadsFor(rows),
        work: 2 * SPAN * count * rows,
      };
      return machine.run(REFLECT_EACH, adjoint, { target, vectors, taus, span: SPAN }, launch);
    }
    // The product is I - V T V^H, where the inverse of T is the upper triangle of V^H V with 1 / tau on its diagonal.
    const most = Math.min(this.count, BLOCK), turned = transposed(vectors);
    const gram = block(this.#gram ??= newMatrix(machine, like, most, most), 0, count, 0, count);
    const dots = block(this.#dots ??= newMatrix(machine, like, most, this.columns), 0, count, 0, width);
    multiply(machine, "set", gram, turned, vectors, "a");
    multiply(machine, "set", dots, turned, target, "a");
    const diagonal = adjoint ? TAUS.adjoint : TAUS.reciprocal;
    solveInPlace(machine, gram, dots, !adjoint, columns(taus, diagonal, diagonal + 1));
    multiply(machine, "subtract", target, vectors, dots);
  }

  /** Multiplies by the product of all. The k-th starts in row k. Of the identity, the columns before that stay. */
  apply({ vectors, taus }: Reflectors, target: Matrix, { isIdentity = false } = {}): void {
    for (let start = Math.ceil(columnsOf(vectors) / BLOCK) * BLOCK - BLOCK; start >= 0; start -= BLOCK) {
      const own = {
        vectors: block(vectors, start, Infinity, start, start + BLOCK),
        taus: block(taus, start, start + BLOCK),
      };
      this.applyBlock(own, block(target, start, Infinity, isIdentity ? start : 0), false);
    }
  }
}
