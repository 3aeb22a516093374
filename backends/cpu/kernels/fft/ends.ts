// Moves a tile's points from the source to its cells, and from those to the target.
import type { Columns } from "../../../../compiler/fft/columns.ts";
import { fromLanes, splatRegister } from "../../vector/vector.ts";
import { type Expression, int, simd } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { load, store } from "../../wasm/memory.ts";
import type { ComplexLanes, Points } from "./lanes.ts";
import { placeOf } from "./stages.ts";
import { CELL, DUMP, type Form, loadCell, storeCell, tableAddress, type Tile, ZEROS } from "./tile.ts";

/** Columns that lie apart are moved by so many rows at a time, which stay in the cache, and fetched by so many. */
export const TILE_ROWS = 32;
const FETCHED_ROWS = 64;

/** Moves the points from `r` on of a group: their addresses and their numbers in the transform, by lane. */
type Move = (r: Expression, addresses: Expression[], numbers: Expression[]) => void;

/** What both ends have in common. */
function declareEnd(tile: Tile, math: ComplexLanes, form: Form, name: "source" | "target", steps: Steps) {
  const { k, groups, points } = tile, { real, short, factors, edges, swaps } = form[name];
  const pair = math.bits / 4, bytes = real ? pair / 2 : pair;
  const address = k.address((args) => args[name].view), count = k.int((args) => args[name].view.shape[1]);
  const weights = factors && tableAddress(k, (args) => args[name].factors!);
  const middle = k.int((args) => args[name].middle ?? 0),
    rows = k.int((args) => args.groups > 1 ? TILE_ROWS : points);
  const step = local(steps[name].at.mul(bytes)), elsewhere = k.scratch.add(name === "source" ? ZEROS : DUMP);
  const within = (at: Expression, point: Expression): Expression =>
    short ? point.lt(count).select(at, elsewhere) : at;

  /** The rows of a short target end where no column has a point left. */
  const wanted = name === "target" && short
    ? local(count.sub(1).div(steps.target.point).add(1).min(points))
    : points;

  /** Wasm cannot ask for a cache line ahead, but a loop that does nothing else waits for many at once. */
  function fetch(first: Expression): void {
    const corners = [int(0), groups.sub(1)].map((
      group,
    ) => [tile.noted(group, name)[0], tile.noted(group, `${name}Point`)[0]]);
    const seen = local(0);
    forRange(first, first.add(FETCHED_ROWS).min(wanted), 1, (r) => {
      for (const [start, point] of corners) {
        const at = within(start.add(r.mul(step)), point.add(r.mul(steps[name].point)));
        seen.set(seen.or(load("int32", at)));
      }
    });
    store("int32", k.scratch, seen, DUMP);
  }

  return {
    start: (at: Expression): Expression => address.add(at.mul(bytes)),
    swap: ([re, im]: Points): Points => swaps ? [im, re] : [re, im],
    weigh: (x: Points, numbers: Expression[]): Points =>
      weights
        ? math.times(x, math.gather(numbers.map((n) => weights.add(n.lt(count).select(n, 0).mul(pair)))))
        : x,
    /** The first and the middle point lose their imaginary parts, and their real ones are multiplied. */
    trimEdges([re, im]: Points, numbers: Expression[], factor: number): Points {
      if (!edges) return [re, im];
      const own = local(
        fromLanes("int32", 4, (word) => numbers[Math.floor(word * math.count / 4)]).registers[0],
      );
      const is = (point: Expression): Expression => simd("i32x4.eq", own, splatRegister("int32", point));
      const isEdge = local(simd("v128.or", is(int(0)), is(middle))), { mul, constant } = math.reals;
      return [
        factor === 1 ? re : local(simd("v128.bitselect", mul(re, constant(factor)), re, isEdge)),
        local(simd("v128.andnot", im, isEdge)),
      ];
    },
    /** `prepare` gives the move of a group. */
    each(prepare: (group: Expression) => Move): void {
      forRange(0, wanted, rows, (first) => {
        when(groups.gt(1).and(first.and(FETCHED_ROWS - 1).eq(0)), () => fetch(first));
        forRange(0, groups, 1, (group) => {
          const starts = tile.noted(group, name), move = prepare(group);
          const firsts = short || factors || edges ? tile.noted(group, `${name}Point`) : [];
          forRange(
            first,
            first.add(rows).min(wanted),
            form.packing[name] === "points" ? 16 / bytes : 1,
            (r) => {
              const ahead = local(r.mul(step)),
                numbers = firsts.map((point) => local(point.add(r.mul(steps[name].point))));
              move(r, starts.map((start, lane) => within(start.add(ahead), numbers[lane])), numbers);
            },
          );
        });
      });
    },
  };
}

type Steps = Columns<Expression>["steps"];

export interface End {
  /** The address of a place in the view. */
  start(at: Expression): Expression;
  move(): void;
}

export function declareSource(tile: Tile, math: ComplexLanes, form: Form, steps: Steps): End {
  const end = declareEnd(tile, math, form, "source", steps), pair = math.bits / 4;

  /** Gives the twiddles between passes of a group's point. */
  function twiddlesOf(group: Expression): (r: Expression) => Points {
    const coarse = tile.noted(group, "coarse"),
      fine = tile.noted(group, "fine"),
      step = local(steps.fine.mul(pair));
    const packing = form.packing.twiddles;
    return (r) => {
      const places = coarse.map((at) => at.add(r.mul(pair))), ahead = local(r.mul(step));
      const rough = packing === "lanes" ? math.splat(local(places[0]), 0) : math.gather(places);
      return math.times(rough, math.load(fine.map((at) => at.add(ahead)), packing)[0]);
    };
  }

  return {
    start: end.start,
    move: () =>
      end.each((group) => {
        const cells = tile.cellsOf(group), twiddle = form.isLater && twiddlesOf(group);
        return (r, addresses, numbers) => {
          const cell = local(cells.add(r.mul(CELL)));
          math.load(addresses, form.packing.source, form.source.real).forEach((point, i) => {
            const x = end.swap(end.weigh(end.trimEdges(point, numbers, 0.5), numbers));
            storeCell(cell, twiddle ? math.times(x, twiddle(r.add(i))) : x, i * CELL);
          });
        };
      }),
  };
}

export function declareTarget(tile: Tile, math: ComplexLanes, form: Form, steps: Steps): End {
  const end = declareEnd(tile, math, form, "target", steps), { dtype, radices, target: { real } } = form;
  const scale = local(splatRegister(dtype, tile.k.scalar(dtype, ({ target }) => target.scale ?? 1)));
  const { mul } = math.reals, apart = tile.points / radices[0] * CELL;
  return {
    start: end.start,
    move: () =>
      end.each((group) => {
        const cells = tile.cellsOf(group);
        return (r, addresses, numbers) => {
          const cell = local(cells.add(placeOf(r, radices)));
          math.store(addresses, form.packing.target, real, (i) => {
            const [re, im] = end.swap(loadCell(cell, i * apart));
            return end.trimEdges(end.weigh([mul(re, scale), mul(im, scale)], numbers), numbers, 1);
          });
        };
      }),
  };
}
