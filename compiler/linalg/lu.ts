// LU with partial pivoting, and the systems and determinants that it gives.
import { singularError } from "../../dispatch/errors.ts";
import { forRange, when } from "../ir/control.ts";
import { variable } from "../ir/memory.ts";
import { constant, type Value } from "../ir/value.ts";
import { formatOf } from "../numerics/format.ts";
import { Element } from "./element.ts";
import { copyCells, lessTerms } from "./loops.ts";
import type { Machine, Matrix, Merge, Routine, Team } from "./machine.ts";
import {
  block,
  classOf,
  columns,
  columnsOf,
  newMatrix,
  panelWidth,
  rowsOf,
  spareRows,
  threadsFor,
  workingCopy,
} from "./matrices.ts";
import { multiply } from "./product.ts";
import type { Sheet } from "./sheet.ts";
import { solveInPlace, substitute } from "./triangular.ts";

/** Of a size and a row: the larger, or of equals the first. */
const larger: Merge = (a, b) => {
  const takesA = a[0].gt(b[0]).or(a[0].eq(b[0]).and(a[1].lt(b[1])));
  return a.map((part, i) => takesA.select(part, b[i]));
};

/**
 * Factors the first `steps` of so many columns in Crout's order, which stores each element only when it is final.
 * `swapped` hears of each step's pivot row.
 */
function factor(
  team: Team,
  a: Sheet,
  { rows, columns, steps }: Record<"rows" | "columns" | "steps", Value>,
  swapped: (step: Value, row: Value) => void,
): void {
  forRange(0, steps, 1, (j) => {
    const update = (i: Value, c: Value): void =>
      a.set(i, c, lessTerms(a.get(i, c), j, (k) => a.get(i, k).mul(a.get(k, c))));
    team.along(j, rows, (i) => update(i, j));
    const none = [constant(formatOf(a.type).word, 0), constant("uint32", -1)];
    const [size, row] = team.fold(j, rows, none, (i) => [a.get(i, j).size(), i], larger);
    a.sync();
    team.along(0, columns, (c) => {
      const [own, taken] = [a.get(j, c), a.get(row, c)];
      a.set(row, c, own);
      a.set(j, c, taken);
    });
    swapped(j, row);
    a.sync();
    const pivot = a.element(1).or(a.get(j, j), size.eq(0));
    team.along(j.add(1), rows, (i) => a.set(i, j, a.get(i, j).div(pivot)));
    team.along(j.add(1), columns, (c) => update(j, c));
    a.sync();
  });
}

const PANEL: Routine<{ panel: Matrix; swaps: Matrix }> = {
  name: "lu",
  writes: ["panel", "swaps"],
  build(team, { panel, swaps }) {
    const { rows, columns } = panel;
    factor(
      team,
      panel,
      { rows, columns, steps: columns },
      (j, row) => team.once(() => swaps.store(j, 0, row)),
    );
  },
};

/**
 * Turns a temporary into U, and applies the same steps to any columns past the square. The swaps count from the top
 * of their panel.
 */
function eliminate(machine: Machine, a: Matrix): Matrix {
  const n = rowsOf(a),
    width = panelWidth(a),
    all = newMatrix(machine, a, n, 1, { parts: 1, dtype: "uint32" });
  for (let start = 0; start < n; start += width) {
    const end = Math.min(start + width, n), rows = n - start;
    const panel = block(a, start, n, start, end), swaps = block(all, start, end);
    const threads = n <= 16 ? threadsFor(n) : [n > 256 ? 1024 : 256, 1] as const;
    machine.run(PANEL, undefined, { panel, swaps }, { threads, work: rows * (end - start) ** 2 });
    if (end === columnsOf(a)) break;
    const to = block(a, start, n, end), side = end - start;
    substitute(machine, { lower: block(panel, 0, side), from: to, to, swaps });
    multiply(machine, "subtract", block(to, side, rows), block(panel, side, rows), block(to, 0, side));
  }
  return all;
}

/** The right-hand sides lie beside the matrix, in the tile. Every group factors that for itself. */
const SMALL_SYSTEM: Routine<{ a: Matrix; b: Matrix; x: Matrix }> = {
  name: "solve",
  writes: ["x"],
  build(team, { a, b, x }) {
    const { tile } = team, n = a.rows, span = tile.columns.sub(tile.rows), first = team.group.mul(span);
    const count = b.columns.sub(first).min(span), sides = tile.from(0, n);
    copyCells(team, a, tile, n, n);
    copyCells(team, b.from(0, first), sides, n, count);
    tile.sync();
    factor(team, tile, { rows: n, columns: n.add(count), steps: n }, () => {});
    forRange(0, n, 1, (step) => {
      const j = n.sub(step).sub(1), pivot = tile.get(j, j);
      team.once(() => when(pivot.size().eq(0), () => team.fail()));
      team.along(0, count, (c) => sides.set(j, c, sides.get(j, c).div(pivot)));
      tile.sync();
      team.across(0, count, (c) => {
        const solved = sides.get(j, c);
        team.along(0, j, (i) => sides.set(i, c, sides.get(i, c).sub(tile.get(i, j).mul(solved))));
      });
      tile.sync();
    });
    copyCells(team, sides, x.from(0, first), n, count);
  },
};

export function solve(machine: Machine, a: Matrix, b: Matrix, x: Matrix): void {
  const n = rowsOf(a), count = columnsOf(b), side = classOf(n);
  if (n <= panelWidth(a) && count <= side) {
    const span = count === 1 ? 1 : Math.min(side, spareRows(machine, a, side) - 1);
    return machine.run(SMALL_SYSTEM, undefined, { a, b, x }, {
      groups: Math.ceil(count / span),
      threads: threadsFor(n),
      tile: [side, side + span],
      work: 4 * n * n * (n + span),
      error: singularError,
    });
  }
  const both = newMatrix(machine, a, n, n + count), square = columns(both, 0, n), sides = columns(both, n);
  machine.copy(a, square);
  machine.copy(b, sides);
  eliminate(machine, both);
  solveInPlace(machine, square, sides, true);
  machine.copy(sides, x);
}

const PIVOTS: Routine<{ u: Matrix; swaps: Matrix; pivots: Matrix; width: number }> = {
  name: "pivots",
  writes: ["pivots"],
  build(team, { u, swaps, pivots, width }) {
    team.along(1, u.rows, (i) => pivots.set(i, 0, u.get(i, i)));
    team.once(() => {
      const sign = variable(constant(u.type, 1));
      forRange(
        0,
        u.rows,
        1,
        (i) => when(swaps.load(i).ne(i.and(width.sub(1))), () => sign.set(sign.get().fastMul(-1))),
      );
      pivots.set(0, 0, new Element(u.get(0, 0).parts.map((part) => part.mul(sign.get()))));
    });
  },
};

export function pivots(machine: Machine, a: Matrix, pivots: Matrix): void {
  const u = workingCopy(machine, a), swaps = eliminate(machine, u), n = rowsOf(a);
  machine.run(PIVOTS, undefined, { u, swaps, pivots, width: panelWidth(a) }, {
    threads: threadsFor(n),
    work: 8 * n,
  });
}
