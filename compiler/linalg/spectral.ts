// Eigenvalues of Hermitian matrices, and singular values: a band by reflections, then divide and conquer. The number
// of steps depends on the shapes alone, so a GPU needs no word from the host.
import { constant, type Value } from "../ir/value.ts";
import { absolute, hasSign, isFinite } from "../numerics/format.ts";
import { arrange } from "./arrange.ts";
import { type Banded, reduceToBand } from "./band.ts";
import type { Launch, Machine, Matrix, Routine } from "./machine.ts";
import { bands, block, columns, newMatrix, rowsOf, threadsFor, transposed, upsideDown } from "./matrices.ts";
import { DEFLATE, FLOATS, INDICES, MEND, RANK, ROOTS } from "./merge.ts";
import { VECTORS } from "./merge_vectors.ts";
import { multiply } from "./product.ts";
import { Reflection } from "./reflectors.ts";

/** Decomposes each column of the band by itself. What is not finite becomes 0, since the merges index by rank. */
const LEAVES: Routine<{ floats: Matrix; band: Matrix; right: Matrix; left?: Matrix }, boolean> = {
  name: "leaves",
  writes: ["floats", "band", "right", "left"],
  build(team, { floats, band, right, left }, squares) {
    const n = floats.rows, last = n.sub(1), zero = constant(band.type, 0);
    team.along(0, n.mul(2), (i) => {
      const x = band.load(i);
      band.store(i, 0, isFinite(x).and(i.le(last.mul(2))).select(x, zero));
    });
    band.sync();
    team.along(0, n, (i) => {
      const diagonal = band.load(i.mul(2)),
        beside = (row: Value): Value => absolute(band.load(row.mul(2).add(1)));
      const value = squares
        ? i.eq(last).select(absolute(diagonal), -1)
        : diagonal.sub(beside(i)).sub(beside(i.eq(0).select(last, i.sub(1))));
      floats.store(i, FLOATS.value, value);
      right.store(i, 0, 1);
      left?.store(i, 0, i.eq(last).and(hasSign(diagonal)).select(constant(band.type, -1), 1));
    });
  },
};

/** A group for each column, which goes so many times over a merge. */
function eachColumn(n: number, size: number, passes: number): Launch {
  return { groups: n, threads: [size > 8 ? 32 : 1, 1], work: passes * (Math.min(size, n) + 32) };
}

/** Multiplies each half's vectors by its rows of `turn`. */
function turnHalves(machine: Machine, from: Matrix, turn: Matrix, to: Matrix, half: number): void {
  const n = rowsOf(from), whole = n - n % half;
  for (const [top, bottom, height] of [[0, whole, half], [whole, n, n - whole]]) {
    if (height === 0) continue;
    const cut = (a: Matrix, width: number): Matrix => bands(block(a, top, bottom, 0, width), height);
    multiply(machine, "set", cut(to, 2 * half), cut(from, height), cut(turn, 2 * half));
  }
}

/** Of a band: its values, rising, which column has each, and its right vectors and any left ones. */
interface Spectrum {
  readonly values: Matrix;
  readonly order: Matrix;
  readonly vectors: readonly Matrix[];
}

/** Each merge needs the right vectors of its halves, even if only the values are wanted. */
function decompose(machine: Machine, band: Matrix, squares: boolean, wantsVectors: boolean): Spectrum {
  const n = rowsOf(band) / 2,
    newSides = (): Matrix[] =>
      Array.from({ length: squares && wantsVectors ? 2 : 1 }, () => newMatrix(machine, band, n, n));
  const floats = newMatrix(machine, band, n, FLOATS.count);
  const indices = newMatrix(machine, band, n, INDICES.count, { dtype: "uint32" });
  let vectors = newSides(), spare = newSides(), size = 1;
  const turns = newSides();
  machine.run(LEAVES, squares, { floats, band, right: vectors[0], left: vectors[1] }, {
    threads: threadsFor(n),
    work: 16 * n,
  });
  while (size < n) {
    const half = size, tables = { floats, indices, size: size *= 2 };
    machine.run(RANK, undefined, tables, eachColumn(n, size, 1));
    const eachMerge = { groups: Math.ceil(n / size), threads: [1, 1], work: 64 * size } as const;
    machine.run(DEFLATE, squares, { ...tables, band, vectors: vectors[0] }, eachMerge);
    machine.run(ROOTS, squares, tables, eachColumn(n, size, 100));
    if (size >= n && !wantsVectors) break;
    machine.run(MEND, squares, tables, eachColumn(n, size, 4));
    machine.run(VECTORS, squares, { ...tables, right: turns[0], left: turns[1] }, eachColumn(n, size, 20));
    vectors.forEach((from, side) => turnHalves(machine, from, turns[side], spare[side], half));
    [vectors, spare] = [spare, vectors];
  }
  machine.run(RANK, undefined, { floats, indices, size }, eachColumn(n, size, 1));
  const values = columns(floats, FLOATS.sorted, FLOATS.sorted + 1);
  return { values, order: columns(indices, INDICES.order, INDICES.order + 1), vectors };
}

/** The vectors of the matrix `like`, in `order`, from those of its band. */
function restore(
  machine: Machine,
  like: Matrix,
  side: Banded["sides"][number],
  from: Matrix,
  order: Matrix,
): Matrix {
  const n = rowsOf(from), to = newMatrix(machine, like, n, n);
  arrange(machine, "pick", { to, from, order });
  new Reflection(machine, like, n, n).apply(side, block(to, side.shift, n));
  return to;
}

export function eigh(machine: Machine, a: Matrix, eigenvalues: Matrix, eigenvectors?: Matrix): void {
  const { band, sides } = reduceToBand(machine, a, true);
  const { values, order, vectors } = decompose(machine, band, false, eigenvectors !== undefined);
  machine.copy(values, eigenvalues);
  if (!eigenvectors) return;
  machine.copy(restore(machine, a, sides[0], vectors[0], order), eigenvectors);
}

export function svd(machine: Machine, a: Matrix, s: Matrix, u?: Matrix, vh?: Matrix): void {
  const { band, sides } = reduceToBand(machine, a, false);
  const { values, order, vectors: [right, left] } = decompose(machine, band, true, u !== undefined);
  machine.copy(upsideDown(values), s);
  if (!u || !vh) return;
  machine.copy(restore(machine, a, sides[0], left, upsideDown(order)), u);
  arrange(machine, "conjugate", {
    to: vh,
    from: transposed(restore(machine, a, sides[1], right, upsideDown(order))),
  });
}
