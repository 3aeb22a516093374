// Joins the decompositions of two halves of a band, by Gu and Eisenstat's method. In the halves' vectors the whole is
// D + z z^T, where D is diagonal. For a bidiagonal that is its Gram matrix, which is never formed: D holds squares.
//
// Columns whose values nearly agree share one **pole**, and those with a negligible z have none. Each pole gives one
// root of the secular equation, and every other column keeps its value.
import { forRange, when } from "../ir/control.ts";
import { variable } from "../ir/memory.ts";
import type { Type } from "../ir/nodes.ts";
import { type Arg, constant, type Value } from "../ir/value.ts";
import {
  absolute,
  bitsOfNumber,
  formatOf,
  fromBits,
  hasSign,
  magnitudeBits,
  toBits,
} from "../numerics/format.ts";
import { realSumOf } from "./loops.ts";
import type { Matrix, Ports, Routine } from "./machine.ts";
import type { Sheet } from "./sheet.ts";

/** The columns of a table of floats. Each merge has the rows of its own columns. */
export const FLOATS = {
  // By column.
  value: 0,
  z: 1,
  // By rank.
  sorted: 2,
  // By pole, and scaled. The weight is the sum of the squares of its z, and `mended` what Löwner's formula makes of it.
  pole: 3,
  weight: 4,
  mended: 5,
  // By root: the nearest pole, and how far from that it lies.
  origin: 6,
  distance: 7,
  // In the merge's first row.
  scale: 8,
  shrink: 9,
  count: 10,
} as const;

/** Likewise of integers: a rank's column, a column's pole, a pole's first column, a kept value's column, the poles. */
export const INDICES = { order: 0, pole: 1, leader: 2, source: 3, poles: 4, count: 5 } as const;

export const NO_POLE = 2 ** 32 - 1;

/** No scale is smaller, and no root nearer to its pole. */
const FLOOR = { float32: 2 ** -120, float64: 2 ** -300 } as const;

const floorOf = (type: Type): number => FLOOR[type as keyof typeof FLOOR];
const toleranceOf = (type: Type): number => 2 ** -(formatOf(type).fractionBits + 1);

/** Merges have `size` columns, a power of two, but for the last. */
export type Tables = { floats: Matrix; indices: Matrix; size: number };

/** The merge that has a column. */
export class Merge {
  readonly start: Value;
  readonly end: Value;
  readonly floats: Sheet;
  readonly indices: Sheet;
  readonly zero: Value;

  constructor({ floats, indices, size }: Ports<Tables>, column: Value, readonly squares: boolean) {
    this.start = column.and(size.neg());
    this.end = this.start.add(size).min(floats.rows);
    this.floats = floats;
    this.indices = indices;
    this.zero = constant(floats.type, 0);
  }

  /** The row after the last pole's. */
  polesEnd(): Value {
    return this.indices.load(this.start, INDICES.poles);
  }

  /** From one pole to another, with a small relative error. */
  gap(from: Value, to: Value): Value {
    const difference = to.fastSub(from).pin();
    return this.squares ? difference.fastMul(to.fastAdd(from).pin()).pin() : difference;
  }

  pole(row: Arg): Value {
    return this.floats.load(row, FLOATS.pole);
  }

  /** From a root to a pole. */
  fromRoot(root: Value, pole: Value): Value {
    return this.gap(this.floats.load(root, FLOATS.origin), pole).fastSub(
      this.floats.load(root, FLOATS.distance),
    );
  }
}

/** A group for each column. Equal values keep their order. */
export const RANK: Routine<Tables> = {
  name: "rank",
  writes: ["floats", "indices"],
  build(team, tables) {
    const column = team.group, { start, end, floats, indices } = new Merge(tables, column, false);
    const own = floats.load(column, FLOATS.value), [zero, one] = [0, 1].map((x) => constant(floats.type, x));
    const count = (first: Value, last: Value, precedes: (value: Value) => Value): Value =>
      realSumOf(team, zero, first, last, (i) => precedes(floats.load(i, FLOATS.value)).select(one, zero));
    const before = count(start, column, (x) => x.le(own)).fastAdd(count(column, end, (x) => x.lt(own)));
    team.once(() => {
      const rank = start.add(before.fastCast("uint32"));
      floats.store(rank, FLOATS.sorted, own);
      indices.store(rank, INDICES.order, column);
    });
  },
};

/** The power of two at or below the largest magnitude. */
function scaleOf(values: readonly Value[]): Value {
  const [{ type }] = values, floor = toBits(constant(type, floorOf(type)));
  return fromBits(
    type,
    values.reduce((most, x) => most.max(magnitudeBits(x)), floor).and(formatOf(type).infinity),
  );
}

/**
 * One thread for each merge finds its poles. `vectors` are the halves' own, each in the first columns of its rows.
 *
 * Of a bidiagonal, each part but the last lacks its last row, which joins it to the next. The value of its last column
 * is then -1, for a zero that sorts first. The left half's such column leads the pole at 0, and the right half's stays last.
 */
export const DEFLATE: Routine<Tables & { band: Matrix; vectors: Matrix }, boolean> = {
  name: "deflate",
  writes: ["floats", "indices"],
  build: (team, ports, squares) =>
    team.once(() => {
      const { band, vectors, size } = ports;
      const { start, end, floats, indices, zero } = new Merge(ports, team.group.mul(size), squares);
      const tolerance = toleranceOf(floats.type), middle = start.add(size.shr(1)), joins = middle.lt(end);
      const row = middle.min(end).sub(1),
        [diagonal, beside] = [0, 1].map((i) => joins.select(band.load(row.mul(2).add(i)), zero));
      const valueAt = (rank: Value): Value => {
        const value = floats.load(rank, FLOATS.sorted);
        return squares ? hasSign(value).select(zero, value) : value;
      };
      const scale = scaleOf([valueAt(start), valueAt(end.sub(1)), beside, ...squares ? [diagonal] : []]);
      const left = squares ? diagonal.div(scale) : absolute(beside).div(scale).sqrt();
      const right = squares ? beside.div(scale) : hasSign(beside).select(left.fastMul(-1), left);
      const next = variable(start), kept = variable(end), pole = variable(zero), weight = variable(zero);
      forRange(start, end, 1, (rank) => {
        const column = indices.load(rank, INDICES.order),
          value = valueAt(rank).div(scale),
          isLeft = column.lt(middle);
        const entry = vectors.load(isLeft.select(row, middle), column.sub(isLeft.select(start, middle)));
        const z = entry.fastMul(isLeft.select(left, right));
        const counts = absolute(z).gt(tolerance).or(squares ? joins.and(rank.eq(start)) : false);
        const leads = counts.and(next.get().eq(start).or(value.fastSub(pole.get()).gt(tolerance)));
        when(leads, () => {
          floats.store(next.get(), FLOATS.pole, value);
          indices.store(next.get(), INDICES.leader, column);
          next.set(next.get().add(1));
          pole.set(value);
          weight.set(zero);
        }, () => {
          kept.set(kept.get().sub(1));
          floats.store(kept.get(), FLOATS.value, floats.load(rank, FLOATS.sorted));
          indices.store(kept.get(), INDICES.source, column);
        });
        when(counts, () => {
          weight.set(weight.get().fastAdd(z.fastMul(z)));
          floats.store(next.get().sub(1), FLOATS.weight, weight.get());
        });
        floats.store(column, FLOATS.z, z);
        indices.store(column, INDICES.pole, counts.select(next.get().sub(1), NO_POLE));
      });
      indices.store(start, INDICES.poles, next.get());
      floats.store(start, FLOATS.scale, scale);
      if (!squares) return;
      // The pole at 0 cannot be dropped, so a negligible z is raised. Its root grows in proportion, and is shrunk again.
      floats.store(start, FLOATS.shrink, 1);
      when(joins.and(floats.load(start, FLOATS.weight).lt(tolerance ** 2)), () => {
        const z = floats.load(row, FLOATS.z);
        floats.store(start, FLOATS.shrink, absolute(z).fastMul(1 / tolerance));
        floats.store(row, FLOATS.z, hasSign(z).select(constant(z.type, -tolerance), tolerance));
        floats.store(start, FLOATS.weight, tolerance ** 2);
      });
    }),
};

/** Twice what the weights can add up to. */
const PAST_LAST_ROOT = 16;

/** A group for each root. It bisects the bits of the distance, so it takes a fixed number of steps and cannot fail. */
export const ROOTS: Routine<Tables, boolean> = {
  name: "roots",
  writes: ["floats"],
  build(team, tables, squares) {
    const root = team.group, merge = new Merge(tables, root, squares), { start, floats, zero } = merge;
    const { type, word } = formatOf(floats.type), exists = root.lt(merge.polesEnd());
    const end = exists.select(merge.polesEnd(), 0), isLast = root.add(1).ge(end);
    const isBelowRoot = (origin: Value, distance: Value): Value =>
      realSumOf(
        team,
        zero,
        start,
        end,
        (i) => floats.load(i, FLOATS.weight).fastDiv(merge.gap(origin, merge.pole(i)).fastSub(distance)),
      ).lt(-1);
    const [below, above] = [root, isLast.select(root, root.add(1))].map((row) => merge.pole(row));
    const half = isLast.select(PAST_LAST_ROOT, merge.gap(below, above).fastMul(0.5));
    const falls = isBelowRoot(below, half).and(isLast.not());
    const origin = falls.select(above, below), sign = falls.select(constant(type, -1), 1);
    const floor = bitsOfNumber(type, floorOf(type)),
      near = variable(constant(word, floor)),
      far = variable(toBits(half));
    forRange(0, (bitsOfNumber(type, PAST_LAST_ROOT) - floor).toString(2).length, 1, () => {
      const middle = near.get().add(far.get()).shr(1);
      const isNear = isBelowRoot(origin, fromBits(type, middle).fastMul(sign)).xor(falls);
      near.set(isNear.select(middle, near.get()));
      far.set(isNear.select(far.get(), middle));
    });
    team.once(() =>
      when(exists, () => {
        const distance = fromBits(type, far.get()).fastMul(sign);
        floats.store(root, FLOATS.origin, origin);
        floats.store(root, FLOATS.distance, distance);
        const value = squares
          ? origin.fastMul(origin).fastAdd(distance).sqrt().mul(
            root.eq(start).select(floats.load(start, FLOATS.shrink), 1),
          )
          : origin.fastAdd(distance);
        floats.store(root, FLOATS.value, value.mul(floats.load(start, FLOATS.scale)));
      })
    );
  },
};

/** A group for each pole finds the weight for which the roots are exact. That keeps the vectors orthogonal. */
export const MEND: Routine<Tables, boolean> = {
  name: "mend",
  writes: ["floats"],
  build(team, tables, squares) {
    const row = team.group, merge = new Merge(tables, row, squares), { start, floats } = merge;
    const exists = row.lt(merge.polesEnd()),
      last = exists.select(merge.polesEnd().sub(1), start),
      own = merge.pole(row);
    const product = (first: Value, end: Value, shift: number): Value =>
      team.fold(
        first,
        end,
        [constant(floats.type, 1)],
        (root) => [merge.fromRoot(root, own).fastDiv(merge.gap(merge.pole(root.add(shift)), own))],
        ([a], [b]) => [a.fastMul(b)],
      )[0];
    const weight = product(start, row.min(last), 0).fastMul(product(row, last, 1)).fastMul(
      merge.fromRoot(last, own),
    );
    team.once(() => when(exists, () => floats.store(row, FLOATS.mended, absolute(weight))));
  },
};
