// LU with partial pivoting, and the systems and determinants that it gives.
import { singularError } from "../../dispatch/errors.ts";
import { forRange, range, when } from "../ir/control.ts";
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
import { solveInPlace } from "./triangular.ts";

/** Of a size and a row: the larger, or of equals the first. */
const larger: Merge = (a, b) => {
  const takesA = a[0].gt(b[0]).or(a[0].eq(b[0]).and(a[1].lt(b[1])));
  return a.map((part, i) => takesA.select(part, b[i]));
};

/**
 * Factors the first `steps` of so many columns in Crout's order, which stores each element only when it is final.
 * Each step's `exchange` brings the pivot's row to `top`, where it is finished, and puts the step's own in its place.
 */
function factor(
  team: Team,
  a: Sheet,
  top: Sheet,
  { rows, columns, steps }: Record<"rows" | "columns" | "steps", Value>,
  exchange: (step: Value, row: Value) => void,
): void {
  const divisorAt = (j: Value): Element => {
    const pivot = top.get(j, j);
    return a.element(1).or(pivot, pivot.size().eq(0));
  };
  forRange(0, steps, 1, (j) => {
    const less = (own: Sheet, i: Value, c: Value, count: Value): Element =>
      lessTerms(team, own.get(i, c), count, (k) => own.get(i, k).mul(top.get(k, c)));
    // The last column is divided by its pivot in the same pass.
    when(j.gt(0), () => {
      const last = j.sub(1), divisor = divisorAt(last), above = top.get(last, j);
      team.along(j, rows, (i) => {
        const multiplier = a.get(i, last).div(divisor), rest = less(a, i, j, last);
        a.set(i, last, multiplier);
        a.set(i, j, rest.sub(multiplier.mul(above)));
      });
    });
    const none = [constant(formatOf(a.type).word, 0), constant("uint32", -1)];
    exchange(j, team.fold(j, rows, none, (i) => [a.get(i, j).size(), i], larger)[1]);
    team.along(j.add(1), columns, (c) => top.set(j, c, less(top, j, c, j)));
    top.sync();
  });
  const last = steps.sub(1), divisor = divisorAt(last);
  team.along(steps, rows, (i) => a.set(i, last, a.get(i, last).div(divisor)));
}

/** Swaps pairs of rows of one column, in order. All is loaded first, so a later pair may need an earlier one's values. */
function swapCells(a: Sheet, pairs: readonly Value[][], column: Value): void {
  const stores: [Value, Element][] = [];
  for (const pair of pairs) {
    const [own, taken] = pair.map((row) =>
      stores.reduce((value, [other, stored]) => stored.or(value, other.eq(row)), a.get(row, column))
    );
    stores.push([pair[1], own], [pair[0], taken]);
  }
  for (const [row, value] of stores) a.set(row, column, value);
}

/** The thread that has `row` copies so many columns of one sheet's first row to another's. */
function copyRow(team: Team, row: Value, from: Sheet, to: Sheet, columns: Value): void {
  team.along(row, row.add(1), () =>
    forRange(0, columns, 2 * team.unrolled, (first) => {
      const places = range(2 * team.unrolled).map((i) => first.add(i).min(columns.sub(1)));
      places.map((c) => from.get(0, c)).forEach((value, i) => to.set(0, places[i], value));
    }));
}

/**
 * Threads keep to their own rows of the panel, and meet in the tile: on a GPU a barrier for buffers empties the cache.
 * A swap is stored as how far below its row the other lies.
 */
const PANEL: Routine<{ panel: Matrix; swaps: Matrix }> = {
  name: "lu",
  writes: ["panel", "swaps"],
  build(team, { panel, swaps }) {
    const { tile } = team, { rows, columns } = panel, spare = tile.from(tile.columns, 0);
    factor(team, panel, tile, { rows, columns, steps: columns }, (j, row) => {
      copyRow(team, row, panel.from(row, 0), tile.from(j, 0), columns);
      copyRow(team, j, panel.from(j, 0), spare, columns);
      team.once(() => swaps.store(j, 0, row.sub(j)));
      tile.sync();
      copyRow(team, row, spare, panel.from(row, 0), columns);
    });
    panel.sync();
    copyCells(team, tile, panel, columns, columns);
  },
};

/** How many columns a group swaps in. */
const SWAP_SPAN = 32;

const SWAP: Routine<{ a: Matrix; swaps: Matrix }> = {
  name: "swap",
  writes: ["a"],
  build(team, { a, swaps }) {
    const first = team.group.mul(SWAP_SPAN), run = Math.ceil(team.unrolled / 2), last = swaps.rows.sub(1);
    team.along(
      first,
      first.add(SWAP_SPAN).min(a.columns),
      (column) =>
        forRange(0, swaps.rows, run, (start) => {
          const pairs = range(run).map((i) => {
            const row = start.add(i).min(last);
            return [row, start.add(i).le(last).select(row.add(swaps.load(row)), row)];
          });
          swapCells(a, pairs, column);
        }),
    );
  },
};

function swapRows(machine: Machine, a: Matrix, swaps: Matrix): void {
  const groups = Math.ceil(columnsOf(a) / SWAP_SPAN), work = 16 * SWAP_SPAN * rowsOf(swaps);
  if (groups > 0) {
    machine.run(SWAP, undefined, { a, swaps }, { groups, threads: threadsFor(rowsOf(a)), work });
  }
}

/** Takes blocks of the first of `widths`, within those blocks of the next, and so on. L is in order only if it is `needed`. */
function eliminateIn(
  machine: Machine,
  a: Matrix,
  swaps: Matrix,
  widths: readonly number[],
  needed: boolean,
): void {
  const rows = rowsOf(a), count = rowsOf(swaps), [width, ...inner] = widths;
  if (!width) {
    const side = rows <= 16 ? classOf(rows) : panelWidth(a),
      along = rows <= 16 ? side : rows <= 512 ? 256 : 512;
    const launch = { threads: [along, 1], tile: [side + 1, side], work: rows * count ** 2 } as const;
    return machine.run(PANEL, undefined, { panel: a, swaps }, launch);
  }
  for (let start = 0; start < count; start += width) {
    const end = Math.min(start + width, count), side = end - start, own = block(swaps, start, end);
    const panel = block(a, start, rows, start, end),
      rest = block(a, start, rows, end),
      solved = block(rest, 0, side);
    eliminateIn(machine, panel, own, inner, true);
    if (needed) swapRows(machine, block(a, start, rows, 0, start), own);
    if (end === columnsOf(a)) break;
    swapRows(machine, rest, own);
    solveInPlace(machine, block(panel, 0, side), solved, false, "unit");
    multiply(machine, "subtract", block(rest, side, rows), block(panel, side, rows), solved);
  }
}

/** Turns a temporary into U, and applies the same steps to any columns past the square. It gives the swaps. */
function eliminate(machine: Machine, a: Matrix): Matrix {
  const swaps = newMatrix(machine, a, rowsOf(a), 1, { parts: 1, dtype: "uint32" }), { blockWidth } = machine;
  eliminateIn(machine, a, swaps, [...blockWidth ? [blockWidth] : [], panelWidth(a)], false);
  return swaps;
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
    factor(team, tile, tile, { rows: n, columns: n.add(count), steps: n }, (j, row) => {
      tile.sync();
      team.along(0, n.add(count), (c) => swapCells(tile, [[j, row]], c));
      tile.sync();
    });
    team.along(0, n, (j) => when(tile.get(j, j).size().eq(0), () => team.fail()));
    team.along(0, count, (c) =>
      forRange(0, n, 1, (step) => {
        const next = n.sub(step), j = next.sub(1);
        const rest = lessTerms(team, sides.get(j, c), step, (k) =>
          tile.get(j, next.add(k)).mul(sides.get(next.add(k), c)));
        sides.set(j, c, rest.div(tile.get(j, j)));
      }));
    tile.sync();
    copyCells(team, sides, x.from(0, first), n, count);
  },
};

export function solve(machine: Machine, a: Matrix, b: Matrix, x: Matrix): void {
  const n = rowsOf(a), count = columnsOf(b), side = classOf(n);
  if (n <= panelWidth(a) && count <= side) {
    const span = count === 1 ? 1 : Math.min(side, spareRows(machine, a, side) - 1);
    return machine.run(SMALL_SYSTEM, undefined, { a, b, x }, {
      groups: Math.ceil(count / span),
      threads: n <= 16 ? [side / 2, 1] : threadsFor(n),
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

const PIVOTS: Routine<{ u: Matrix; swaps: Matrix; pivots: Matrix }> = {
  name: "pivots",
  writes: ["pivots"],
  build(team, { u, swaps, pivots }) {
    team.along(1, u.rows, (i) => pivots.set(i, 0, u.get(i, i)));
    team.once(() => {
      const sign = variable(constant(u.type, 1));
      forRange(
        0,
        u.rows,
        1,
        (i) => when(swaps.load(i).ne(0), () => sign.set(sign.get().fastMul(-1))),
      );
      pivots.set(0, 0, new Element(u.get(0, 0).parts.map((part) => part.mul(sign.get()))));
    });
  },
};

export function pivots(machine: Machine, a: Matrix, pivots: Matrix): void {
  const u = workingCopy(machine, a), swaps = eliminate(machine, u), n = rowsOf(a);
  machine.run(PIVOTS, undefined, { u, swaps, pivots }, {
    threads: threadsFor(n),
    work: 8 * n,
  });
}
