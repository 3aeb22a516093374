// The stages of a group's columns. Each butterfly overwrites its own cells, so that half as much has to stay in the
// cache. The price is that a result's place has the digits of its number in reverse.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { stagesOf } from "../../../../compiler/fft/plan.ts";
import { times } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local } from "../../wasm/function.ts";
import type { ComplexLanes } from "./lanes.ts";
import { CELL, loadCell, storeCell } from "./tile.ts";

/** How far into its column's cells result `k` of the first `count` stages lies. */
export function placeOf(k: Expression, radices: readonly number[], count = radices.length): Expression {
  let rest = k, place = int(0);
  radices.slice(0, count).forEach((radix, i) => {
    const higher = i === count - 1 ? int(0) : local(rest.div(radix));
    place = place.add(rest.sub(higher.mul(radix)).mul(sizeOf(radices.slice(i + 1)) * CELL));
    rest = higher;
  });
  return place;
}

export function runStages(
  math: ComplexLanes,
  radices: readonly number[],
  table: Expression,
  cells: Expression,
): void {
  const pair = math.bits / 4;
  stagesOf(radices).forEach(({ radix, before, twiddles }, i) => {
    const apart = sizeOf(radices.slice(i + 1)) * CELL;
    forRange(0, before, 1, (k) => {
      const own = local(table.add(k.mul(pair))), first = local(cells.add(placeOf(k, radices, i)));
      const factors = times(i > 0 ? radix - 1 : 0, (r) => math.splat(own, (twiddles + r * before) * pair));
      const butterfly = (at: Expression): void => {
        const x = times(radix, (r) => {
          const point = loadCell(at, r * apart);
          return factors[r - 1] ? math.times(point, factors[r - 1]) : point;
        });
        math.transform(x).forEach((result, r) => storeCell(at, result, r * apart));
      };
      if (apart === CELL) butterfly(first);
      else forRange(first, first.add(apart), CELL, butterfly);
    });
  });
}
