// The order in which a kernel that mostly reads goes along a row. Processors fetch ahead only within a page, so they
// stall at the start of each. Four pages that are read side by side share those stalls, which nearly halves the time.
import { type Expression, int } from "../wasm/expression.ts";
import { doWhile, forRange, local } from "../wasm/function.ts";
import { type Run, strideOf } from "./access.ts";
import { bitsOf } from "./vector.ts";

export const STREAMS = 4;
const PAGE_BITS = 8 * 4096;

/** Gets the runs as they stand at the piece's first element, that element's number, and how many it has. */
type VisitPiece = (runs: readonly Run[], first: Expression, count: Expression) => void;

/**
 * Covers `count` elements, at least one, in rounds of up to `STREAMS` pieces, which rise within a round. `piece` is a
 * power of two. `round` must call what it is given, to visit the round's pieces.
 */
export function eachRound(
  runs: readonly Run[],
  count: Expression,
  piece: number,
  round: (eachPiece: (visit: VisitPiece) => void) => void,
): void {
  const page = PAGE_BITS / Math.max(8, ...runs.map((run) => run.movement === "unit" ? bitsOf(run.dtype) : 0));
  const block = STREAMS * page, inWholeBlocks = local(count.and(-block)), done = local(0);
  doWhile(() => {
    const isSpread = local(done.lt(inWholeBlocks)), pitch = local(isSpread.select(page, piece));
    const start = isSpread.select(done.and(-block).add(done.and(block - 1).div(STREAMS)), done);
    round((visit) =>
      forRange(start, local(start.add(pitch.mul(STREAMS))).min(count), pitch, (first) => {
        const moved = runs.map((run) => ({
          ...run,
          address: run.address.add(first.mul(int(strideOf(run)))),
        }));
        visit(moved, first, local(count.sub(first)).min(piece));
      })
    );
    done.increase(STREAMS * piece);
    return done.lt(count);
  });
}
