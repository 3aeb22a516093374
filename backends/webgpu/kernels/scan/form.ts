import { type DType, DTYPES, isFloat, isHalf } from "../../../../dispatch/dtype.ts";
import { FLOAT_PRODUCT } from "../../../../compiler/float_folds.ts";
import type { Value } from "../../../../compiler/ir/value.ts";

export interface ScanForm {
  /** A product of floats runs on their bits, so the levels above the first see only integers. */
  readonly op: "cumsum" | "cumprod" | "floatCumprod" | "cummax" | "cummin";
  readonly input: DType;
  readonly output: DType;
  /** Whether the kernel stores only the total of each of its parts, for the level above to scan. */
  readonly totals: boolean;
}

/** The dtype of the running values. */
export function runningDType({ op, output }: Pick<ScanForm, "op" | "output">): DType {
  if (op === "floatCumprod") return DTYPES[output].bytes === 8 ? "uint64" : "uint32";
  return DTYPES[output].bytes >= 4 ? output : isFloat(output) ? "float32" : "int32";
}

/** An element of the input as a running value. */
export function enter(form: ScanForm, element: Value): Value {
  if (form.op !== "floatCumprod" || !isFloat(form.input)) return element.cast(runningDType(form));
  return FLOAT_PRODUCT.enter(isHalf(form.input) ? element.cast("float32") : element);
}

/** A running value as an element of the output. */
export function leave({ op, output }: ScanForm, value: Value): Value {
  return (op === "floatCumprod" && isFloat(output) ? FLOAT_PRODUCT.leave(value) : value).cast(output);
}

export type Combine = (earlier: Value, later: Value) => Value;

export function combinerOf({ op, output }: Pick<ScanForm, "op" | "output">): Combine {
  if (op === "floatCumprod") return FLOAT_PRODUCT.combine;
  if (op === "cummax") return (a, b) => a.max(b);
  if (op === "cummin") return (a, b) => a.min(b);
  if (isFloat(output)) return (a, b) => a.fastAdd(b);
  return op === "cumsum" ? (a, b) => a.add(b) : (a, b) => a.mul(b);
}

export function nameOf({ op, input, totals }: ScanForm): string {
  return `${op}_${input}${totals ? "_totals" : ""}`;
}
