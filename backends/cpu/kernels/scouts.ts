// Scouts are loads that run ahead of a kernel that mostly reads. Some processors fetch ahead only within a page, so they
// stall at the start of each. Eight pages that are read side by side share those stalls, which halves the time. Others
// are slowed by that, so runtime/scouting.ts finds out. No result depends on them.
import { CONTROL } from "../runtime/layout.ts";
import { type Run, strideOf } from "../vector/access.ts";
import { bitsOf, times } from "../vector/vector.ts";
import { type Expression, int } from "../wasm/expression.ts";
import { forRange, local, when } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import type { KernelBuilder } from "./define.ts";

const LINE = 64, PAGE = 4096, PAGES = 8, BLOCK = PAGES * PAGE;

/** A smaller operand may lie in a core's own cache. */
export const MIN_SCOUTED_BYTES = 2 ** 21;

/** For the `count` elements at the start of each dense run, reads as many lines of the next block. */
export function scout<Args>(k: KernelBuilder<Args>, runs: readonly Run[], count: number): void {
  if (runs.length === 0) return;
  k.hasScouts = true;
  when(load("int32", int(4 * CONTROL.scouts)), () => {
    const loads = runs.flatMap(({ dtype, address }) => {
      const start = local(address.and(-BLOCK).add(address.and(BLOCK - 1).div(PAGES)));
      const lines = PAGES * Math.ceil(count * bitsOf(dtype) / 8 / LINE / PAGES);
      return times(
        lines,
        (i) => load("int32", start, BLOCK + i % PAGES * PAGE + Math.floor(i / PAGES) * LINE),
      );
    });
    // The engine would drop loads that nothing uses.
    store("int32", k.staging, loads.reduce((a, b) => a.or(b)));
  });
}

/**
 * Goes from `start` to below `end` in pieces of this length, and scouts for some of the runs. `visit` gets the runs as
 * they stand at the piece's first element, that element's number, and how many it has.
 */
export function eachScoutedPiece<Args>(
  k: KernelBuilder<Args>,
  runs: readonly Run[],
  scouted: readonly boolean[],
  [start, end, length]: [Expression, Expression, number],
  visit: (runs: readonly Run[], first: Expression, count: Expression) => void,
): void {
  forRange(start, end, length, (first) => {
    const moved = runs.map((run) => ({
      ...run,
      address: local(run.address.add(first.mul(int(strideOf(run))))),
    }));
    scout(k, moved.filter((_, i) => scouted[i]), length);
    visit(moved, first, local(end.sub(first)).min(length));
  });
}
