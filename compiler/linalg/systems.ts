// The solutions and determinants that LU gives.
import { singularError } from "../../dispatch/errors.ts";
import { forRange, when } from "../ir/control.ts";
import { variable } from "../ir/memory.ts";
import { constant } from "../ir/value.ts";
import { Element } from "./element.ts";
import { copyCells, lessTerms } from "./loops.ts";
import { eliminate, factor } from "./lu.ts";
import type { Machine, Matrix, Routine } from "./machine.ts";
import {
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
import { swapCells } from "./swaps.ts";
import { solveInPlace } from "./triangular.ts";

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
