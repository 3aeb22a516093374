// The loop of a tiled product, in which each thread keeps a block of sums in registers.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { barrier, forRange, range, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Abilities } from "../../runtime/abilities.ts";
import { BANK_VECTORS, digitsOf, type Panel } from "./panel.ts";
import type { Slabs } from "./slabs.ts";
import { isBulky, lanesOf, type Tile } from "./tiles.ts";

export type Sum = Pick<Memory, "get" | "set">;

/** Floats are not pinned, so that the compiler fuses the product with its sum. */
export function times(x: Value, y: Value): Value {
  return isFloat(x.type) ? x.fastMul(y) : x.mul(y);
}

/** Neighbours zigzag between two rows, so that pairs of them read the same vector of either operand. */
export function placeThread(thread: Value, { threads: [rows, columns] }: Tile): Value[] {
  const run = Math.min(columns, BANK_VECTORS);
  const [odd, near, pair, far, band] = digitsOf(thread, [2, run, 2, columns / run, rows / 4]);
  return [band.mul(4).add(pair.mul(2)).add(odd), far.mul(run).add(near)];
}

/** A thread's zeros, row by row. On NVIDIA, 32-bit sums are 2% faster in an array, and 64-bit ones up to 20% in variables. */
export function newSums(type: DType, { vectors }: Tile): Sum[] {
  const count = vectors[0] * vectors[1] * lanesOf(type) ** 2;
  if (DTYPES[type].bytes === 8) return range(count).map(() => variable(constant(type, 0)));
  const array = localArray(type, count, "sums");
  return range(count).map((i) => {
    array.store(i, 0);
    return { get: () => array.load(i), set: (value) => array.store(i, value) };
  });
}

/** How one thread takes part in a product. */
export interface Share {
  readonly position: readonly Value[];
  readonly sums: readonly Sum[];
  /** Whether the steps of a slab are written out. */
  readonly unrolls: boolean;
}

export function unrollsSlabs(type: DType, abilities: Abilities): boolean {
  return abilities.unroll && !isBulky(type, abilities);
}

/** Adds the products of the slabs that start at `firstRow` to the sums. */
export function multiplySlabs(
  slabs: readonly Slabs[],
  firstRow: Value,
  { position, sums, unrolls }: Share,
): void {
  const [{ tile: { depth }, type }] = slabs;
  const multiply = (first: Value): void => {
    let values = sums.map((sum) => sum.get());
    for (const step of range(unrolls ? depth : 1)) {
      const [left, right] = slabs.map((own, side) => own.read(first.add(step), position[side]));
      values = values.map((sum, i) => {
        const product = times(left[Math.floor(i / right.length)], right[i % right.length]);
        return isFloat(type) ? product.fastAdd(sum) : product.add(sum);
      });
    }
    values.forEach((value, i) => sums[i].set(value));
  };
  if (unrolls) multiply(firstRow);
  else forRange(0, depth, 1, (step) => multiply(firstRow.add(step)));
}

/** Adds the products of `length` steps to the sums. */
export function accumulate(panels: readonly Panel[], length: Value, share: Share): void {
  const slabs = panels.map(({ slabs }) => slabs), [{ tile }] = slabs, zero = constant("uint32", 0);
  for (const panel of panels) panel.fetch(zero);
  forRange(0, length, tile.depth, (first) => {
    const left = length.sub(first), firstRow = tile.slabs === 2 ? first.and(tile.depth) : zero;
    when(left.lt(tile.depth), () => panels.forEach((panel) => panel.trim(left)));
    for (const panel of panels) panel.publish(firstRow);
    barrier();
    // The next slab is on its way while this one is multiplied.
    for (const panel of panels) panel.fetch(first.add(tile.depth));
    multiplySlabs(slabs, firstRow, share);
    if (tile.slabs === 1) barrier();
  });
}
