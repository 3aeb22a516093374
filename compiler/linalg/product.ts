// Products of real and complex matrices, in place.
import type { DType } from "../../dispatch/dtype.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { type Formula, Program, type Term } from "../program.ts";
import { eachCell, lessTerms } from "./loops.ts";
import { type Machine, type Matrix, type Routine, runsAlongRows, type Update } from "./machine.ts";
import { columnsOf, partsOf, plane, rowsOf, threadsFor, transposed } from "./matrices.ts";

const ACCUMULATE: Formula = {
  name: "accumulate",
  build: ([sum, old, sign]) => old.fastAdd(sum.fastMul(sign)),
};

/** What follows a backend's sums. To add or subtract, its second input is the old result. */
export function endingOf(update: Update, dtype: DType): { program: Program; results: Term[] } {
  const program = new Program(), sum = program.input(dtype);
  if (update === "set") return { program, results: [sum] };
  const operands = [sum, program.input(dtype), scalarOperand(dtype, update === "add" ? 1 : -1)];
  return { program, results: [program.apply(ACCUMULATE, operands, dtype)] };
}

/** Which factor is conjugated, if any. */
type Conjugated = "a" | "b" | undefined;

/** Up to this side, the tiles of a matrix product would be mostly empty. */
const MAX_SMALL = 16;

const SMALL_PRODUCT: Routine<{ into: Matrix; a: Matrix; b: Matrix }, [Update, Conjugated]> = {
  name: "product",
  writes: ["into"],
  build(team, { into, a, b }, [update, conjugated]) {
    eachCell(team, into, into.rows, into.columns, (i, j) => {
      const lessProduct = lessTerms(team, into.element(0), a.columns, (k) => {
        const [x, y] = [a.get(i, k), b.get(k, j)];
        return (conjugated === "a" ? x.conj() : x).mul(conjugated === "b" ? y.conj() : y);
      });
      const before = update === "set" ? into.element(0) : into.get(i, j);
      into.set(i, j, update === "subtract" ? before.add(lessProduct) : before.sub(lessProduct));
    });
  },
};

/** With "set", `b` cannot be the conjugated one. */
export function multiply(
  machine: Machine,
  update: "set" | "subtract",
  into: Matrix,
  a: Matrix,
  b: Matrix,
  conjugated?: Conjugated,
): void {
  const sides = [rowsOf(into), columnsOf(into), columnsOf(a)], longest = Math.max(...sides);
  if (Math.min(...sides) <= 0) return;
  if (longest <= MAX_SMALL) {
    const groups = into.shape.length > 4 ? into.shape[1] : 1, work = sides[0] * sides[1] * sides[2];
    const launch = { groups, threads: threadsFor(longest), work };
    return machine.run(SMALL_PRODUCT, [update, conjugated], { into, a, b }, launch);
  }
  // The tiles are quickest where the result runs along its rows.
  const turns = !runsAlongRows(into);
  for (let i = 0; i < partsOf(a); i++) {
    for (let j = 0; j < partsOf(b); j++) {
      const signs = [update === "subtract", i && j, i && conjugated === "a", j && conjugated === "b"];
      const step = update === "set" && i === 0
        ? "set"
        : signs.filter(Boolean).length % 2
        ? "subtract"
        : "add";
      const [left, right, result] = turns ? [b, a, into].map(transposed) : [a, b, into];
      machine.multiply(plane(left, turns ? j : i), plane(right, turns ? i : j), plane(result, i ^ j), step);
    }
  }
}
