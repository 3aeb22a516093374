// Fills matrices with patterns, and makes the copies that a backend has no kernel for.
import type { Value } from "../ir/value.ts";
import type { Element } from "./element.ts";
import { eachCell } from "./loops.ts";
import type { Machine, Matrix, Ports, Routine } from "./machine.ts";
import { columnsOf, rowsOf, threadsFor } from "./matrices.ts";

type Args = { to: Matrix; from?: Matrix; order?: Matrix };

const PATTERNS = {
  zero: ({ to }) => to.element(0),
  identity: ({ to }, i, j) => to.element(1).or(to.element(0), i.eq(j)),
  conjugate: ({ from }, i, j) => from!.get(i, j).conj(),
  upper: ({ from, to }, i, j) => from!.get(i, j).or(to.element(0), i.le(j)),
  /** The Hermitian matrix of a lower triangle. */
  mirror({ from }, i, j) {
    const below = from!.get(i.max(j), i.min(j));
    return below.real().or(below.or(below.conj(), i.gt(j)), i.eq(j));
  },
  /** The columns of a real matrix that `order` names. */
  pick: ({ from, to, order }, i, j) => to.element(from!.load(i, order!.load(j))),
} satisfies Record<string, (ports: Ports<Args>, row: Value, column: Value) => Element>;

/** A group takes a square of this side. */
const SIDE = 32;

const ARRANGE: Routine<Args, keyof typeof PATTERNS> = {
  name: "arrange",
  writes: ["to"],
  build(team, ports, pattern) {
    const { to } = ports, down = to.rows.add(SIDE - 1).div(SIDE), across = team.group.div(down);
    const top = team.group.sub(across.mul(down)).mul(SIDE), left = across.mul(SIDE);
    eachCell(team, to, to.rows.sub(top).min(SIDE), to.columns.sub(left).min(SIDE), (i, j) => {
      const row = top.add(i), column = left.add(j);
      to.set(row, column, PATTERNS[pattern](ports, row, column));
    });
  },
};

export function arrange(machine: Machine, pattern: keyof typeof PATTERNS, args: Args): void {
  const sides = [rowsOf(args.to), columnsOf(args.to)];
  machine.run(ARRANGE, pattern, args, {
    groups: Math.ceil(sides[0] / SIDE) * Math.ceil(sides[1] / SIDE),
    threads: threadsFor(Math.max(...sides)),
    work: 4 * Math.min(sides[0], SIDE) * Math.min(sides[1], SIDE),
  });
}
