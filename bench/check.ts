// Checks the end of each library's full-size result against Tenon's reference.
import { sizeOf } from "../dispatch/layout.ts";
import { type DType, fromBytes, scope } from "../mod.ts";
import { byteLength, bytesOf } from "./inputs.ts";
import type { Job, Values } from "./library.ts";

/** How many values of a result are checked, at most. */
const CHECKED = 2 ** 16;

export interface Expected {
  /** The last values of the result. */
  readonly values: Values;
  readonly dtype: DType;
  /** The size of the whole result. */
  readonly bytes: number;
}

/** Runs the job on the reference, on only the last rows of the inputs that allow it. */
export function expectedOf({ row, inputs }: Job): Promise<Expected> {
  return scope(async () => {
    const device = row.heavy ? "cpu" : "reference";
    let share = 1;
    const result = row.tenon(...inputs.map((input) => {
      let { shape } = input;
      if (input.byRows) {
        share = Math.min(1, CHECKED / sizeOf(shape));
        shape = shape.with(0, shape[0] * share);
      }
      return fromBytes(bytesOf(input, sizeOf(shape)), { dtype: input.dtype, shape, device });
    }));
    const values = await result.reshape([-1]).slice({ start: -CHECKED }).data();
    return { values, dtype: result.dtype, bytes: byteLength(result) / share };
  });
}

/** The share of `actual` that is off by more than `tolerance` times the largest expected value. */
export function shareWrong(actual: Values, expected: Values, tolerance = 0): number {
  let largest = 0, wrong = 0;
  for (let i = 0; i < expected.length; i++) {
    const magnitude = Math.abs(Number(expected[i]));
    if (Number.isFinite(magnitude)) largest = Math.max(largest, magnitude);
  }
  for (let i = 0; i < expected.length; i++) {
    const x = actual[i], y = expected[i];
    // Loose equality compares a bigint with a number exactly.
    if (x == y || Object.is(x, y)) continue;
    if (!(Math.abs(Number(x) - Number(y)) < tolerance * largest)) wrong++;
  }
  return wrong / expected.length;
}
