// The innermost loop of a product, which keeps a small block of sums in registers, and the loads that pack for it.
import { type DType, isFloat } from "../../../../dispatch/dtype.ts";
import { denseRun, loadVector, type Run, type Tail } from "../../vector/access.ts";
import type { Lanes } from "../../vector/lanes.ts";
import { Variable } from "../../vector/variable.ts";
import { bitsOf, shuffle, times, type Vector, vectorOf } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import type { Expression } from "../../wasm/expression.ts";
import { doWhile, local, rarely } from "../../wasm/function.ts";
import { loadRegister, loadSplat } from "../../wasm/memory.ts";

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

/** Where the left factors lie. */
export interface Factors {
  readonly address: Expression;
  /** In bytes from there, for one of `UNROLLED` steps. */
  offsetOf(row: number, step: number): number;
  /** From those steps to the next. */
  readonly advance: number;
}

/** Two elements of this type, in each two lanes. */
function loadPair(type: DType, address: Expression, offset: number): Expression {
  return bitsOf(type) === 64 ? loadRegister(address, offset) : loadSplat(2 * bitsOf(type), address, offset);
}

/** The even lanes of one vector, with the odd lanes of another. */
function alternate(even: Vector, odd: Vector): Vector {
  const { dtype, lanes, bits } = even, source = (lane: number): number => lane + lane % 2 * 128 / bits;
  const registers = even.registers.map((own, i) => local(shuffle(own, odd.registers[i], bits, source)));
  return vectorOf(dtype, lanes, registers);
}

/**
 * The products of `rows` rows of factors with a strip, which has `BLOCK_BYTES` for each step. Each load costs a bounds
 * check, so two rows that lie side by side share one. Their sums then alternate from lane to lane, until the end.
 */
export function multiplyBlock(
  lanes: Lanes,
  type: DType,
  rows: number,
  { address, offsetOf, advance }: Factors,
  strip: Expression,
  steps: Expression,
): Vector[] {
  const bits = bitsOf(type), totals = times(rows, () => Variable.of(lanes.constant(type, 0)));
  const paired = offsetOf(1, 0) - offsetOf(0, 0) === bits / 8 ? rows - rows % 2 : 0;
  const [multiply, add] = isFloat(type) ? ["fastMul", "fastAdd"] as const : ["mul", "add"] as const;
  const left = local(address), right = local(strip), end = local(right.add(steps.mul(BLOCK_BYTES)));
  doWhile(() => {
    for (let step = 0; step < UNROLLED; step++) {
      const columns = loadVector({ ...denseRun(type, right), offset: step * BLOCK_BYTES }, lanes.count);
      let factor: Expression;
      totals.forEach((total, row) => {
        if (row >= paired) factor = local(loadSplat(bits, left, offsetOf(row, step)));
        else if (row % 2 === 0) factor = local(loadPair(type, left, offsetOf(row, step)));
        else factor = local(shuffle(factor, factor, bits, (lane) => lane ^ 1));
        const factors = vectorOf(type, lanes.count, columns.registers.map(() => factor));
        total.set(lanes.apply(add, [total.get(), lanes.apply(multiply, [factors, columns])]));
      });
    }
    left.increase(advance);
    right.increase(UNROLLED * BLOCK_BYTES);
    return right.lt(end);
  });
  const sums = totals.map((total) => total.get());
  return sums.map((own, row) => row < paired ? alternate(own, sums[row ^ 1]) : own);
}
