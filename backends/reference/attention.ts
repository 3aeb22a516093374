// Attention and its gradients, from their definition, one query at a time in float64.
import { type AttentionPlan, keyLengthError, planAttention } from "../../dispatch/plan_attention.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { placeIn } from "../../dispatch/plan_convolution.ts";
import type { AttentionAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { elementsOf, loaderOf, type ReferenceKernel } from "./elements.ts";

/** The CPU's gradient kernel may read the norms that this one leaves. */
const LOWEST: Readonly<Record<string, number>> = {
  float32: -(2 - 2 ** -23) * 2 ** 127,
  float64: -Number.MAX_VALUE,
};

/** One entry of a batch. */
class Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly get: (row: number, column: number) => number;
  readonly set: (row: number, column: number, value: number) => void;

  constructor(view: View<ArrayBuffer>, entry: number) {
    const elements = elementsOf(view), load = loaderOf(view.dtype), [down, across] = view.strides.slice(-2);
    const start = view.offset + placeIn({ shape: view.shape.slice(0, -2), strides: view.strides }, entry);
    [this.rows, this.columns] = view.shape.slice(-2);
    this.get = (row, column) => load(elements[start + row * down + column * across] as never) as number;
    this.set = (row, column, value) => elements[start + row * down + column * across] = value;
  }

  dot(row: number, other: Matrix, otherRow: number): number {
    let sum = 0;
    for (let column = 0; column < this.columns; column++) {
      sum += this.get(row, column) * other.get(otherRow, column);
    }
    return sum;
  }
}

function runEntry({ role, views, scale, causal }: AttentionPlan<ArrayBuffer>, entry: number): void {
  const { q, k, v, g, norms, length, mask, output } = Object.fromEntries(
    Object.entries(views).map(([name, view]) => [name, new Matrix(view, entry)]),
  );
  const filled = length?.get(0, 0) ?? k.rows, sums = new Float64Array(output.rows * output.columns);
  if (filled < 0 || filled > k.rows) throw keyLengthError(k.rows, filled);
  const add = (row: number, factor: number, from: Matrix, fromRow: number): void => {
    for (let column = 0; column < from.columns; column++) {
      sums[row * from.columns + column] += factor * from.get(fromRow, column);
    }
  };
  for (let i = 0; i < q.rows; i++) {
    const scores = Array.from({ length: Math.max(0, causal ? i + 1 + filled - q.rows : filled) }, (_, j) => {
      const score = q.dot(i, k, j) * scale;
      return !mask
        ? score
        : views.mask!.dtype !== "bool"
        ? score + mask.get(i, j)
        : mask.get(i, j)
        ? score
        : -Infinity;
    });
    const peak = scores.reduce((a, b) => Math.max(a, b), -Number.MAX_VALUE);
    const weights = scores.map((score) => Math.exp(score - peak)), total = weights.reduce((a, b) => a + b, 0);
    if (role === "result") {
      [Math.max(peak, LOWEST[views.norms.dtype]), total && 1 / total].forEach((value, at) =>
        norms.set(i, at, value)
      );
    }
    weights.forEach((weight, j) => {
      const share = total === 0 ? 0 : weight / total;
      if (role === "result") return add(i, share, v, j);
      if (role === "v") return add(j, share, g, i);
      const slope = share * (g.dot(i, v, j) - norms.get(i, 2)) * scale;
      if (role === "q") add(i, slope, k, j);
      else add(j, slope, q, i);
    });
  }
  sums.forEach((sum, at) => output.set(Math.floor(at / output.columns), at % output.columns, sum));
}

export const attention: ReferenceKernel<AttentionAttributes> = ({ inputs, outputs, attributes }) => {
  const plan = planAttention(inputs, outputs, attributes);
  for (let entry = 0; entry < sizeOf(plan.batch); entry++) runEntry(plan, entry);
};
