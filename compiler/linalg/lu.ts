// LU with partial pivoting.
import { forRange, range, when } from "../ir/control.ts";
import type { Value } from "../ir/value.ts";
import { formatOf } from "../numerics/format.ts";
import type { Element } from "./element.ts";
import { copyCells, lessTerms } from "./loops.ts";
import type { Machine, Matrix, Routine, Team } from "./machine.ts";
import { block, classOf, columnsOf, newMatrix, panelWidth, rowsOf } from "./matrices.ts";
import { multiply } from "./product.ts";
import type { Sheet } from "./sheet.ts";
import { swapRows } from "./swaps.ts";
import { solveInPlace } from "./triangular.ts";

/**
 * Factors the first `steps` of so many columns in Crout's order, which stores each element only when it is final.
 * Each step's `exchange` brings the pivot's row to `top`, where it is finished, and puts the step's own in its place.
 */
export function factor(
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
    // The column before is divided by its pivot in the same pass.
    when(j.gt(0), () => {
      const last = j.sub(1), divisor = divisorAt(last), above = top.get(last, j);
      team.along(j, rows, (i) => {
        const multiplier = a.get(i, last).div(divisor), rest = less(a, i, j, last);
        a.set(i, last, multiplier);
        a.set(i, j, rest.sub(multiplier.mul(above)));
      });
    });
    exchange(j, team.largest(j, rows, formatOf(a.type).word, (i) => a.get(i, j).size()));
    team.along(j.add(1), columns, (c) => top.set(j, c, less(top, j, c, j)));
    top.sync();
  });
  const last = steps.sub(1), divisor = divisorAt(last);
  team.along(steps, rows, (i) => a.set(i, last, a.get(i, last).div(divisor)));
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
export function eliminate(machine: Machine, a: Matrix): Matrix {
  const swaps = newMatrix(machine, a, rowsOf(a), 1, { parts: 1, dtype: "uint32" }), { blockWidth } = machine;
  eliminateIn(machine, a, swaps, [...blockWidth ? [blockWidth] : [], panelWidth(a)], false);
  return swaps;
}
