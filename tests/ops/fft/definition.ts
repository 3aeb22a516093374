// The transform by its definition, and how far a result is from it.
import assert from "node:assert/strict";
import { random, type Shape, type Tensor } from "../../../mod.ts";
import { fromPairs } from "../../../ops/complex/pairs.ts";
import { SEED } from "../../support/effort.ts";

export type Precision = "float32" | "float64";

/** Of the root mean square. In float64 the sums below are off by about as much as the transforms. */
export const BOUNDS = { float32: 3e-7, float64: 1.2e-15 };

export function reals(shape: Shape, dtype: Precision, seed = 0): Tensor {
  return random.integers(shape, { seed: 100 * SEED + seed, low: -999, high: 1000 }).astype(dtype);
}

export function complexes(shape: Shape, dtype: Precision, seed = 0): Tensor {
  return fromPairs(reals([...shape, 2], dtype, seed));
}

/** Point `k` of the transform of complex points, whose parts lie in turn. The sums are compensated. */
export function pointOf(x: ArrayLike<number>, k: number, sign = -1): number[] {
  const n = x.length / 2, sums = [0, 0], lost = [0, 0];
  const add = (part: number, term: number): void => {
    const corrected = term - lost[part], sum = sums[part] + corrected;
    lost[part] = sum - sums[part] - corrected;
    sums[part] = sum;
  };
  for (let j = 0; j < n; j++) {
    const power = j * k % n, angle = sign * 2 * Math.PI * ((2 * power > n ? power - n : power) / n);
    const cos = Math.cos(angle), sin = Math.sin(angle);
    add(0, x[2 * j] * cos - x[2 * j + 1] * sin);
    add(1, x[2 * j] * sin + x[2 * j + 1] * cos);
  }
  return sums;
}

/** The norm of the difference is at most `bound` times that of `expected`. */
export function assertClose(
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  bound: number,
  what = "",
): void {
  assert.equal(actual.length, expected.length, what);
  let error = 0, size = 0;
  for (let i = 0; i < actual.length; i++) {
    error += (actual[i] - expected[i]) ** 2;
    size += expected[i] ** 2;
  }
  assert.ok(error <= bound ** 2 * size, `${what} is off by ${Math.sqrt(error / size)}`);
}

export const valuesOf = (t: Tensor): Promise<Float64Array> => t.data() as Promise<Float64Array>;
