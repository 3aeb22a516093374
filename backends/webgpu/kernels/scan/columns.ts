// Scans along an axis that is not the last. A thread walks down a stretch of one column, so neighbouring
// threads reach neighbouring elements.
import { isFloat, RANGES } from "../../../../dispatch/dtype.ts";
import { floatProduct } from "../../../../compiler/float_folds.ts";
import { type Fold, simpleFold } from "../../../../compiler/folds.ts";
import { forRange, repeat, returnIf, when } from "../../../../compiler/ir/control.ts";
import { localArray, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { unravel } from "../access.ts";
import { defineKernel, type Launcher } from "../define.ts";
import { prod, sum } from "../../../../compiler/reducers.ts";
import { combinerOf, enter, leave, nameOf, runningDType, type ScanForm } from "./form.ts";

/** How many loads a thread has under way at once. */
const AHEAD = 4;

export interface ColumnArgs {
  readonly input: Binding;
  /** The elements, or one total for each thread. */
  readonly output: Binding;
  /** The scanned totals of the stretches. It is not read for the first of a column. */
  readonly carries: Binding;
  readonly length: number;
  readonly inner: number;
  /** The rows in a stretch, the stretches in a column, and those in all columns. */
  readonly stretch: number;
  readonly stretches: number;
  readonly threads: number;
}

function foldOf(form: ScanForm): Fold {
  const type = runningDType(form);
  if (form.op === "cummax" || form.op === "cummin") {
    const ends = isFloat(type) ? [-Infinity, Infinity] : RANGES[type];
    return simpleFold(constant(type, ends[form.op === "cummax" ? 0 : 1]), combinerOf(form));
  }
  if (form.op !== "floatCumprod") return (form.op === "cumsum" ? sum : prod).over(type);
  return { ...floatProduct(type === "uint64" ? "float64" : "float32"), finish: ([bits]) => bits };
}

export const launchColumnScan: Launcher<ScanForm, ColumnArgs> = defineKernel<ScanForm, ColumnArgs>({
  name: (form) => `${nameOf(form)}_columns`,
  build(k, form) {
    const type = runningDType(form), fold = foldOf(form);
    const input = k.input("input", form.input, (args) => args.input);
    const carries = form.totals ? undefined : k.input("carries", type, (args) => args.carries);
    const output = k.output("output", form.output, (args) => args.output);
    const [length, inner, stretch, stretches, threads] =
      (["length", "inner", "stretch", "stretches", "threads"] as const)
        .map((name) => k.index(name, (args) => args[name]));
    const thread = k.globalThread(), unused = constant("uint32", 0);
    returnIf(thread.ge(threads));
    const [outer, part, column] = unravel(thread, [unused, stretches, inner]);
    const first = part.mul(stretch), end = first.add(stretch).min(length);
    const placeOf = (row: Value): Value => outer.mul(length).add(row).mul(inner).add(column);

    const state = fold.identity.map(variable), fields = (): Value[] => state.map((field) => field.get());
    const setState = (next: Value[]): void => next.forEach((value, i) => state[i].set(value));
    const alone = (
      element: Value,
    ): Value[] => [element.cast(fold.identity[0].type), ...fold.identity.slice(1)];
    const running = (): Value => leave(form, fold.finish(fields(), unused));
    if (carries) when(part.ne(0), () => setState(alone(carries.load(thread.sub(inner)))));
    forRange(first, end, AHEAD, (row) => {
      const elements = localArray(type, AHEAD);
      repeat(AHEAD, (i) => elements.store(i, enter(form, input.load(placeOf(row.add(i).min(end.sub(1)))))));
      repeat(AHEAD, (i) =>
        when(row.add(i).lt(end), () => {
          // A merge, unlike a step, keeps a float sum's rounding error.
          setState(fold.merge(fields(), alone(elements.load(i))));
          if (carries) output.store(placeOf(row.add(i)), running());
        }));
    });
    if (!carries) output.store(thread, running());
  },
});
