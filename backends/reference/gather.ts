import { DTYPES } from "../../dispatch/dtype.ts";
import { indexError } from "../../dispatch/errors.ts";
import { rowMajor, sizeOf } from "../../dispatch/layout.ts";
import { planIteration } from "../../dispatch/plan.ts";
import { eachPosition, planGather } from "../../dispatch/plan_moves.ts";
import type { GatherAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { elementsOf, type ReferenceKernel, type Units, unitsOf } from "./elements.ts";

/** From this length, a row is copied faster by one call than by a loop. */
const LONG_ROW = 48;

/** Checks the indices, and gives each one's distance along the source's axis, in row-major order. */
export function distancesOf(indices: View<ArrayBuffer>, length: number, stride: number): Int32Array {
  const elements = elementsOf(indices), distances = new Int32Array(sizeOf(indices.shape));
  const { shape, walks } = planIteration([rowMajor(indices.shape), indices]);
  const count = shape.at(-1)!, step = walks[1].strides.at(-1)!;
  eachPosition({ shape, walks }, shape.length - 1, ([to, from]) => {
    for (let i = 0; i < count; i++) {
      const element = elements[from + i * step], index = Number(element);
      if (index < -length || index >= length) throw indexError(length, element);
      distances[to + i] = (index < 0 ? index + length : index) * stride;
    }
  });
  return distances;
}

function copyRow(output: Units, to: number, source: Units, from: number, count: number): void {
  if (count >= LONG_ROW) output.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) output[to + i] = source[from + i];
}

export const gather: ReferenceKernel<GatherAttributes> = (
  { inputs, outputs: [result], attributes: { axis } },
) => {
  const [view, indices] = inputs as View<ArrayBuffer>[];
  const distances = distancesOf(indices, view.shape[axis], view.strides[axis]);
  const plan = planGather(result, view, rowMajor(indices.shape), axis), last = plan.shape.length - 1;
  const count = plan.shape[last], [, step, pickStep] = plan.walks.map(({ strides }) => strides[last]);
  const output = unitsOf(result), source = unitsOf(view), units = DTYPES[view.dtype].bytes === 8 ? 2 : 1;
  eachPosition(plan, last, ([to, from, pick]) => {
    if (pickStep === 0 && step === 1) {
      copyRow(output, to * units, source, (from + distances[pick]) * units, count * units);
    } else if (units === 1) {
      for (let i = 0; i < count; i++) {
        output[to + i] = source[from + i * step + distances[pick + i * pickStep]];
      }
    } else {
      for (let i = 0; i < count; i++) {
        const at = 2 * (from + i * step + distances[pick + i * pickStep]);
        output[2 * (to + i)] = source[at];
        output[2 * (to + i) + 1] = source[at + 1];
      }
    }
  });
};
