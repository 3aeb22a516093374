// Swaps rows as pivoting asks. A list of swaps tells for each row how far below it the other lies.
import { forRange, range } from "../ir/control.ts";
import type { Value } from "../ir/value.ts";
import type { Element } from "./element.ts";
import type { Machine, Matrix, Routine } from "./machine.ts";
import { columnsOf, rowsOf, threadsFor } from "./matrices.ts";
import type { Sheet } from "./sheet.ts";

/** Swaps pairs of rows of one column, in order. All is loaded first, so a later pair may need an earlier one's values. */
export function swapCells(a: Sheet, pairs: readonly Value[][], column: Value): void {
  const stores: [Value, Element][] = [];
  for (const pair of pairs) {
    const [own, taken] = pair.map((row) =>
      stores.reduce((value, [other, stored]) => stored.or(value, other.eq(row)), a.get(row, column))
    );
    stores.push([pair[1], own], [pair[0], taken]);
  }
  for (const [row, value] of stores) a.set(row, column, value);
}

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

export function swapRows(machine: Machine, a: Matrix, swaps: Matrix): void {
  const groups = Math.ceil(columnsOf(a) / SWAP_SPAN), work = 16 * SWAP_SPAN * rowsOf(swaps);
  if (groups > 0) {
    machine.run(SWAP, undefined, { a, swaps }, { groups, threads: threadsFor(rowsOf(a)), work });
  }
}
