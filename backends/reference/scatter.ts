// Applies updates at their indices, one after another.
import { type DType, DTYPES, isBigInteger, isFloat } from "../../dispatch/dtype.ts";
import { rowMajor, sizeOf } from "../../dispatch/layout.ts";
import { eachPosition, planGather } from "../../dispatch/plan_moves.ts";
import type { ScatterAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { castInto } from "./cast.ts";
import { elementsOf, loaderOf, type ReferenceKernel, unitsOf, type Value } from "./elements.ts";
import { distancesOf } from "./gather.ts";

function productOf(dtype: DType): (a: never, b: never) => Value {
  if (isBigInteger(dtype)) return (a: bigint, b: bigint) => BigInt.asIntN(64, a * b);
  return isFloat(dtype) ? (a: number, b: number) => a * b : Math.imul;
}

/** Whether `a` takes the place of `b` as the largest, or the smallest. NaN does, and +0 is above -0. */
function beats(name: "min" | "max", a: Value, b: Value): boolean {
  if (typeof a === "bigint") return name === "max" ? a > b : a < b;
  return !Object.is(Math[name](a, b as number), b);
}

/** What takes the update at `from` to the output's element at `to`. */
function updaterOf(
  { combine }: ScatterAttributes,
  output: View<ArrayBuffer>,
  updates: View<ArrayBuffer>,
): (to: number, from: number) => void {
  const { dtype } = output, [results, values] = [output, updates].map(elementsOf);
  if (combine === "mul") {
    const multiply = productOf(dtype);
    return (to, from) => results[to] = multiply(results[to] as never, values[from] as never);
  }
  const [target, source] = [output, updates].map(unitsOf), units = DTYPES[dtype].bytes === 8 ? 2 : 1;
  const load = loaderOf(dtype);
  return (to, from) => {
    if (combine !== "set" && !beats(combine, load(values[from] as never), load(results[to] as never))) return;
    for (let i = 0; i < units; i++) target[units * to + i] = source[units * from + i];
  };
}

export const scatter: ReferenceKernel<ScatterAttributes> = ({ inputs, outputs: [output], attributes }) => {
  const [target, indices, updates] = inputs as View<ArrayBuffer>[];
  castInto(target, output);
  if (sizeOf(updates.shape) === 0) return;
  const distances = distancesOf(indices, output.shape[1], output.strides[1]);
  // It is the loop of a gather, with the elements going the other way.
  const plan = planGather(updates, output, rowMajor(indices.shape), 1);
  const update = updaterOf(attributes, output, updates);
  eachPosition(plan, plan.shape.length, (at) => update(at[1] + distances[at[2]], at[0]));
};
