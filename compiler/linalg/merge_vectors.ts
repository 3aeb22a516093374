// The vectors of a merge, from its poles and roots.
import { constant, type Value } from "../ir/value.ts";
import { absolute, hasSign } from "../numerics/format.ts";
import { realSumOf } from "./loops.ts";
import type { Matrix, Routine, Team } from "./machine.ts";
import { FLOATS, INDICES, Merge, NO_POLE, type Tables } from "./merge.ts";
import type { Sheet } from "./sheet.ts";

/** Stores the vector of a root. With the `joint`, the row that joins the halves of a bidiagonal, it is the left one. */
function storeRootVector(team: Team, merge: Merge, root: Value, into: Sheet, joint?: Value): void {
  const { start, floats, indices, zero } = merge, end = merge.polesEnd(), exists = root.lt(end);
  const nearest = absolute(floats.load(root, FLOATS.distance));
  // Either factor keeps the squares in range.
  const ratioAt = (row: Value): Value => {
    const pole = merge.pole(row);
    return (joint ? pole : nearest).fastDiv(merge.fromRoot(root, pole));
  };
  const squares = realSumOf(team, zero, start, exists.select(end, 0), (row) => {
    const ratio = ratioAt(row);
    return ratio.fastMul(floats.load(row, FLOATS.mended)).pin().fastMul(ratio);
  });
  const unit = constant(floats.type, 1).div((joint ? squares.fastAdd(1) : squares).sqrt());
  team.along(start, exists.select(merge.end, 0), (i) => {
    const pole = indices.load(i, INDICES.pole), row = pole.min(end.sub(1));
    const stretch = floats.load(row, FLOATS.mended).fastDiv(floats.load(row, FLOATS.weight)).fastSqrt();
    const entry = pole.eq(NO_POLE).select(
      zero,
      floats.load(i, FLOATS.z).fastMul(stretch).fastMul(ratioAt(row)),
    );
    into.store(i, 0, (joint ? i.eq(joint).select(-1, entry) : entry).fastMul(unit));
  });
}

/** Stores the vector of a kept value: a column of the reflection that gathers its pole's z in the leader. */
function storeKeptVector(team: Team, merge: Merge, column: Value, into: Sheet, isLeft: boolean): void {
  const { start, floats, indices, zero } = merge, exists = column.ge(merge.polesEnd());
  const source = exists.select(indices.load(column, INDICES.source), start),
    pole = indices.load(source, INDICES.pole);
  // The rows of the pole at 0 are zero, and need no turning.
  const turns = pole.ne(NO_POLE).and(isLeft ? pole.ne(start) : true), row = turns.select(pole, start);
  const leader = turns.select(indices.load(row, INDICES.leader), start), lead = floats.load(leader, FLOATS.z);
  const norm = floats.load(row, FLOATS.weight).sqrt(), raised = absolute(lead).fastAdd(norm);
  const factor = floats.load(source, FLOATS.z).div(norm.fastMul(raised));
  team.along(start, exists.select(merge.end, 0), (i) => {
    const z = i.eq(leader).select(hasSign(lead).select(raised.fastMul(-1), raised), floats.load(i, FLOATS.z));
    const turn = turns.and(indices.load(i, INDICES.pole).eq(pole)).select(z.fastMul(factor), zero);
    into.store(i, 0, i.eq(source).select(constant(zero.type, 1), zero).fastSub(turn));
  });
}

/** A group for each column stores its vector in terms of the halves' vectors. A bidiagonal has left ones too. */
export const VECTORS: Routine<Tables & { right: Matrix; left?: Matrix }, boolean> = {
  name: "vectors",
  writes: ["right", "left"],
  build(team, ports, squares) {
    const column = team.group, merge = new Merge(ports, column, squares);
    for (const side of [ports.right, ports.left]) {
      if (!side) continue;
      const into = side.from(0, column.sub(merge.start)), isLeft = side === ports.left;
      storeRootVector(
        team,
        merge,
        column,
        into,
        isLeft ? merge.start.add(ports.size.shr(1)).sub(1) : undefined,
      );
      storeKeptVector(team, merge, column, into, isLeft);
    }
  },
};
