// Triangular systems and Cholesky's factor. Both eliminate a panel in a tile, and leave the rest to products.
import { indefiniteError, singularError } from "../../dispatch/errors.ts";
import { forRange, unless, when } from "../ir/control.ts";
import type { Value } from "../ir/value.ts";
import { formatOf, magnitudeBits } from "../numerics/format.ts";
import { Element } from "./element.ts";
import { copyCells, eachCell, lessTerms } from "./loops.ts";
import { isMatrix, type Launch, type Machine, type Matrix, type Routine, type Team } from "./machine.ts";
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

/** What stands for a triangle's diagonal: ones, a column, or itself, on which a zero is then an error. */
type Diagonal = "unit" | Matrix | undefined;

/** The right-hand sides lie transposed below the triangle. */
const SUBSTITUTE: Routine<{ lower: Matrix; from: Matrix; to: Matrix; diagonal?: Matrix }, boolean> = {
  name: "substitute",
  writes: ["to"],
  build(team, { lower, from, to, diagonal }, unit) {
    const { tile } = team, side = lower.rows, { first, length } = stretchOf(team, to.columns);
    const sides = tile.from(side, 0);
    copyCells(team, lower, tile, side, side);
    copyCells(team, from.from(0, first), sides.transposed(), side, length);
    tile.sync();
    team.along(0, length, (i) =>
      forRange(0, side, 1, (j) => {
        const rest = lessTerms(team, sides.get(i, j), j, (k) => sides.get(i, k).mul(tile.get(j, k)));
        sides.set(i, j, unit ? rest : rest.div(diagonal ? diagonal.get(j) : tile.get(j, j)));
      }));
    if (!unit && !diagonal) team.along(0, side, (j) => when(tile.get(j, j).size().eq(0), () => team.fail()));
    tile.sync();
    copyCells(team, sides.transposed(), to.from(0, first), side, length);
  },
};

/** Solves with a triangle of at most a panel's width. */
function substitute(
  machine: Machine,
  a: Matrix,
  b: Matrix,
  x: Matrix,
  upper: boolean,
  given?: Diagonal,
): void {
  const turned = (part: Matrix): Matrix => upper ? upsideDown(part) : part, unit = given === "unit";
  const diagonal = given && !unit ? turned(given) : undefined,
    launch = launchFor(machine, a, rowsOf(a), columnsOf(x));
  const args = { lower: upper ? reversed(a) : a, from: turned(b), to: turned(x), diagonal };
  machine.run(SUBSTITUTE, unit, args, given ? launch : { ...launch, error: singularError });
}

/** Solves in a temporary `x`, with a triangle of `a`. */
export function solveInPlace(
  machine: Machine,
  a: Matrix,
  x: Matrix,
  upper: boolean,
  diagonal?: Diagonal,
): void {
  const n = rowsOf(a), width = panelWidth(a);
  /** Counted from the corner at which the solution starts. */
  const rows = (start: number, end: number): [number, number] =>
    upper ? [Math.max(0, n - end), n - start] : [start, Math.min(end, n)];
  for (let start = 0; start < n; start += width) {
    const end = start + width, own = rows(start, end), part = block(x, ...own);
    substitute(
      machine,
      block(a, ...own, ...own),
      part,
      part,
      upper,
      isMatrix(diagonal) ? block(diagonal, ...own) : diagonal,
    );
    if (end >= n) break;
    const done = rows(end - reachAt(end), end), next = rows(end, end + reachAt(end));
    multiply(machine, "subtract", block(x, ...next), block(a, ...next, ...done), block(x, ...done));
  }
}

export function solveTriangular(machine: Machine, a: Matrix, b: Matrix, x: Matrix, upper: boolean): void {
  if (rowsOf(a) <= panelWidth(a)) return substitute(machine, a, b, x, upper);
  const from = workingCopy(machine, b);
  solveInPlace(machine, a, from, upper);
  machine.copy(from, x);
}

/** The exact root is slow on a GPU, but the other flushes subnormals. */
function rootOf(x: Value): Value {
  return unless(magnitudeBits(x).lt(formatOf(x.type).leadingOne), x.fastSqrt(), () => x.sqrt());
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
      team.along(
        j,
        end,
        (i) =>
          tile.set(
            i,
            j,
            lessTerms(team, tile.get(i, j), j, (k) => tile.get(i, k).mul(tile.get(j, k).conj())),
          ),
      );
      tile.sync();
      const root = rootOf(tile.load(j, j));
      team.along(
        j.add(1),
        end,
        (i) => tile.set(i, j, new Element(tile.get(i, j).parts.map((x) => x.fastDiv(root)))),
      );
      tile.sync();
    });
    const square = team.group.eq(0).select(side, 0);
    team.along(0, square, (j) => {
      const pivot = tile.load(j, j);
      when(pivot.le(0), () => team.fail());
      tile.set(j, j, tile.element(rootOf(pivot)));
    });
    tile.sync();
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
    // Narrower strips spare more of the upper triangle.
    const strip = Math.min(reach, 2 * (machine.blockWidth ?? Infinity));
    for (let left = end; left < Math.min(end + reach, n); left += strip) {
      const done = block(l, left, n, end - reach, end), beside = transposed(block(done, 0, strip));
      multiply(machine, "subtract", block(rest, left, n, left, left + strip), done, beside, "b");
    }
  }
}
