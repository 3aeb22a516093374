// The innermost loop of a product, which keeps a small block of sums in registers, and the loads that pack for it.
import { type DType, isFloat } from "../../../../dispatch/dtype.ts";
import { denseRun, loadVector, type Run, type Tail } from "../../vector/access.ts";
import type { Lanes } from "../../vector/lanes.ts";
import { Variable } from "../../vector/variable.ts";
import { bitsOf, uniformOf, type Vector } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import type { Expression } from "../../wasm/expression.ts";
import { doWhile, local, rarely } from "../../wasm/function.ts";
import { loadSplat } from "../../wasm/memory.ts";

/** The sums in registers: so many rows of two. With one more for each operand's elements that is all there are. */
export const BLOCK_ROWS = 6, BLOCK_BYTES = 32;
/** The steps of the inner axis are taken so many at a time, and the panels padded with zeros to suit. */
export const UNROLLED = 4;

export function castVector(lanes: Lanes, vector: Vector, dtype: DType): Vector {
  return compute(lanes, (read) => [read(vector).cast(dtype)])[0];
}

/** An operand's elements as they are summed, with zeros past the end. */
export function loadPadded(lanes: Lanes, type: DType, run: Run, tail: Tail): Vector {
  const cast = castVector(lanes, loadVector(run, lanes.count, tail), type), value = Variable.of(cast);
  rarely(
    tail.left.lt(lanes.count),
    () => value.set(lanes.apply("select", [lanes.first(tail.left), cast, lanes.constant(type, 0)])),
  );
  return value.get();
}

/** Where the left factors lie, in bytes: from row to row, from step to step, and from `UNROLLED` steps to the next. */
export interface Factors {
  readonly address: Expression;
  readonly row: number;
  readonly step: number;
  readonly advance: number;
}

/** Adds to each of `sums` its row of factors times a strip, which has `BLOCK_BYTES` for each step. */
export function multiplyBlock(
  lanes: Lanes,
  sums: readonly Vector[],
  factors: Factors,
  strip: Expression,
  steps: Expression,
): Vector[] {
  const [{ dtype: type }] = sums, totals = sums.map(Variable.of);
  const [multiply, add] = isFloat(type) ? ["fastMul", "fastAdd"] as const : ["mul", "add"] as const;
  const left = local(factors.address), right = local(strip), end = local(right.add(steps.mul(BLOCK_BYTES)));
  doWhile(() => {
    for (let step = 0; step < UNROLLED; step++) {
      const row = loadVector({ ...denseRun(type, right), offset: step * BLOCK_BYTES }, lanes.count);
      totals.forEach((total, i) => {
        const splat = local(loadSplat(bitsOf(type), left, i * factors.row + step * factors.step));
        total.set(
          lanes.apply(add, [total.get(), lanes.apply(multiply, [uniformOf(type, lanes.count, splat), row])]),
        );
      });
    }
    left.increase(factors.advance);
    right.increase(UNROLLED * BLOCK_BYTES);
    return right.lt(end);
  });
  return totals.map((total) => total.get());
}
