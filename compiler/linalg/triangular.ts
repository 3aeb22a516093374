// Triangular systems and Cholesky's factor. Both eliminate a panel in a tile, and leave the rest to products.
import { indefiniteError, singularError } from "../../dispatch/errors.ts";
import { forRange, when } from "../ir/control.ts";
import type { Value } from "../ir/value.ts";
import { copyCells, eachCell } from "./loops.ts";
import type { Launch, Machine, Matrix, Routine, Team } from "./machine.ts";
import {
  block,
  classOf,
  columnsOf,
  panelWidth,
  reversed,
  rowsOf,
  spareRows,
  threadsFor,
  transposed,
  upsideDown,
  workingCopy,
} from "./matrices.ts";
import { multiply } from "./product.ts";
import type { Sheet } from "./sheet.ts";

/** How many rows this group takes of `count`, below a square in the tile, and the first of them. */
function stretchOf(team: Team, count: Value): { first: Value; length: Value } {
  const span = team.tile.rows.sub(team.tile.columns), first = team.group.mul(span);
  return { first, length: count.sub(first).min(span) };
}

/** Each group gets the square of this side, and as many of the other `rows` as fit. */
function launchFor(machine: Machine, a: Matrix, side: number, rows: number): Launch {
  const width = classOf(side),
    span = Math.min(spareRows(machine, a, width), rows <= width ? width : Infinity);
  return {
    groups: Math.max(1, Math.ceil(rows / span)),
    threads: threadsFor(Math.max(side, rows)),
    tile: [width + span, width],
    work: side * side * (side + Math.min(rows, span)),
  };
}

/** After the panel that ends here, so many columns are applied to as many: halves, then quarters of halves, and so on. */
function reachAt(end: number): number {
  return end & -end;
}

export type SolveArgs = {
  lower: Matrix;
  from: Matrix;
  to: Matrix;
  /** A column that stands for the diagonal. */
  diagonal?: Matrix;
  /** For each row of `lower`, the row of `from` with which it first trades places. The diagonal is then 1. */
  swaps?: Matrix;
};

function swapRows(team: Team, a: Sheet, swaps: Sheet, columns: Value): void {
  team.along(0, columns, (column) =>
    forRange(0, swaps.rows, 1, (row) => {
      const other = swaps.load(row), [own, taken] = [a.get(row, column), a.get(other, column)];
      a.set(other, column, own);
      a.set(row, column, taken);
    }));
  a.sync();
}

/** The right-hand sides lie transposed below the triangle. */
const SUBSTITUTE: Routine<SolveArgs> = {
  name: "substitute",
  writes: ["to"],
  build(team, { lower, from, to, diagonal, swaps }) {
    const { tile } = team, side = lower.rows, { first, length } = stretchOf(team, to.columns);
    const sides = tile.from(side, 0);
    if (swaps) swapRows(team, to.from(0, first), swaps, length);
    copyCells(team, lower, tile, side, side);
    copyCells(team, from.from(0, first), sides.transposed(), side, length);
    tile.sync();
    forRange(0, side, 1, (j) => {
      if (!swaps) {
        const pivot = diagonal ? diagonal.get(j) : tile.get(j, j);
        if (!diagonal) team.once(() => when(pivot.size().eq(0), () => team.fail()));
        team.along(0, length, (i) => sides.set(i, j, sides.get(i, j).div(pivot)));
        tile.sync();
      }
      team.across(j.add(1), side, (c) => {
        const factor = tile.get(c, j);
        team.along(0, length, (i) => sides.set(i, c, sides.get(i, c).sub(sides.get(i, j).mul(factor))));
      });
      tile.sync();
    });
    copyCells(team, sides.transposed(), to.from(0, first), side, length);
  },
};

/** Solves with a triangle of at most a panel's width. */
export function substitute(machine: Machine, args: SolveArgs): void {
  const { lower, to, diagonal, swaps } = args,
    launch = launchFor(machine, lower, rowsOf(lower), columnsOf(to));
  machine.run(SUBSTITUTE, undefined, args, diagonal || swaps ? launch : { ...launch, error: singularError });
}

/** Solves in a temporary `x`, with a triangle of `a`. Without a `diagonal`, a zero on that of `a` is an error. */
export function solveInPlace(
  machine: Machine,
  a: Matrix,
  x: Matrix,
  upper: boolean,
  diagonal?: Matrix,
): void {
  const n = rowsOf(a), width = panelWidth(a);
  /** Counted from the corner at which the solution starts. */
  const rows = (start: number, end: number): [number, number] =>
    upper ? [Math.max(0, n - end), n - start] : [start, Math.min(end, n)];
  const turned = (part: Matrix): Matrix => upper ? upsideDown(part) : part;
  for (let start = 0; start < n; start += width) {
    const end = start + width, own = rows(start, end), square = block(a, ...own, ...own);
    const to = turned(block(x, ...own)), lower = upper ? reversed(square) : square;
    substitute(machine, { lower, from: to, to, diagonal: diagonal && turned(block(diagonal, ...own)) });
    if (end >= n) break;
    const done = rows(end - reachAt(end), end), next = rows(end, end + reachAt(end));
    multiply(machine, "subtract", block(x, ...next), block(a, ...next, ...done), block(x, ...done));
  }
}

export function solveTriangular(machine: Machine, a: Matrix, b: Matrix, x: Matrix, upper: boolean): void {
  if (rowsOf(a) <= panelWidth(a)) {
    const [from, to] = upper ? [b, x].map(upsideDown) : [b, x];
    return substitute(machine, { lower: upper ? reversed(a) : a, from, to });
  }
  const from = workingCopy(machine, b);
  solveInPlace(machine, a, from, upper);
  machine.copy(from, x);
}

/** Every group factors the square at the top for itself. `mirror` is the transpose of what lies right of that. */
const CHOLESKY_PANEL: Routine<{ panel: Matrix; factor: Matrix; mirror: Matrix }> = {
  name: "cholesky",
  writes: ["factor", "mirror"],
  build(team, { panel, factor, mirror }) {
    const { tile } = team, side = panel.columns, { first, length } = stretchOf(team, panel.rows.sub(side));
    const end = side.add(length), top = side.add(first), zero = tile.element(0);
    copyCells(team, panel, tile, side, side);
    copyCells(team, panel.from(top, 0), tile.from(side, 0), length, side);
    tile.sync();
    forRange(0, side, 1, (j) => {
      const pivot = tile.load(j, j), root = pivot.sqrt();
      team.once(() => when(pivot.le(0), () => team.fail()));
      team.along(j.add(1), end, (i) => tile.set(i, j, tile.get(i, j).over(root)));
      tile.sync();
      team.once(() => tile.set(j, j, tile.element(root)));
      team.across(j.add(1), side, (c) => {
        const other = tile.get(c, j).conj();
        team.along(c, end, (i) => tile.set(i, c, tile.get(i, c).sub(tile.get(i, j).mul(other))));
      });
      tile.sync();
    });
    const square = team.group.eq(0).select(side, 0);
    eachCell(team, factor, square, square, (i, j) => factor.set(i, j, tile.get(i, j).or(zero, i.ge(j))));
    copyCells(team, tile.from(side, 0), factor.from(top, 0), length, side);
    eachCell(team, mirror, length, side, (i, j) => mirror.set(top.add(i), j, zero));
  },
};

export function cholesky(machine: Machine, a: Matrix, l: Matrix): void {
  const n = rowsOf(a), width = panelWidth(a);
  // By rows, as the factor is.
  const rest = n <= width ? a : transposed(workingCopy(machine, transposed(a)));
  for (let start = 0; start < n; start += width) {
    const end = start + width, reach = reachAt(end);
    const [panel, factor, mirror] = [rest, l, transposed(l)].map((all) => block(all, start, n, start, end));
    const launch = launchFor(machine, a, columnsOf(panel), Math.max(0, n - end));
    machine.run(CHOLESKY_PANEL, undefined, { panel, factor, mirror }, { ...launch, error: indefiniteError });
    if (end >= n) break;
    const done = block(l, end, n, end - reach, end);
    multiply(
      machine,
      "subtract",
      block(rest, end, n, end, end + reach),
      done,
      transposed(block(done, 0, reach)),
      "b",
    );
  }
}
