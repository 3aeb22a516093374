// The family of the ops on tables and signals. Where they add floats, the values are small and whole, so that any
// order gives the same bits.
import * as fc from "fast-check";
import { type DType, DTYPES, isFloat, isSigned } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { einsum, lexsort, type Tensor } from "../../mod.ts";
import type { Case, Family } from "./families.ts";
import { place, type TensorSpec } from "./operands.ts";
import { Random } from "./random.ts";
import { drawSortable } from "./sorting_cases.ts";
import { drawValue, type Value } from "./values.ts";

type Skipping = "sum" | "mean" | "min" | "max" | "argmin" | "argmax" | "median";

/** The ops in the form that the op table calls: operands first. */
export const TABLE_OPS = {
  einsumOfTwo: (a: Tensor, b: Tensor, spec: string): Tensor => einsum(spec, a, b),
  lexsortOfTwo: (a: Tensor, b: Tensor, axis: number): Tensor => lexsort([a, b], axis),
  skippingNaN: (t: Tensor, name: Skipping, axis: number): Tensor => t[name as "max"]({ axis, skipNaN: true }),
};

function drawCase(random: Random, name: string, dtype: DType): Case {
  const laid = (shape: number[], values: Value[]): TensorSpec =>
    place(random, dtype, values, shape, { margin: random.between(0, 1) });
  const of = (shape: number[], draw: (i: number) => Value): TensorSpec =>
    laid(shape, Array.from({ length: sizeOf(shape) }, (_, i) => draw(i)));
  const whole = (n: number): Value => isFloat(dtype) || DTYPES[dtype].bytes < 8 ? n : BigInt(n);
  const small = (): Value => whole(random.between(isSigned(dtype) ? -3 : 0, dtype === "bool" ? 1 : 3));
  const summand = (): Value =>
    isFloat(dtype) ? random.sign() * random.between(1, 9) : drawValue(random, dtype);
  const any = (...shape: number[]): TensorSpec => laid(shape, drawSortable(random, dtype, sizeOf(shape)));
  const rows = random.between(2, 6), length = random.between(2, 200), axis = random.between(0, 1);
  switch (name) {
    case "slidingWindow":
      return { operands: [any(rows, length)], rest: [random.between(1, axis ? length : rows), axis] };
    case "diag":
      return { operands: [axis ? any(rows) : any(rows, length)], rest: [random.between(-2, 2)] };
    case "lexsortOfTwo":
      return { operands: [any(rows, length), any(rows, length)], rest: [axis] };
    case "histogram":
      return { operands: [any(length)], rest: [{ bins: rows, range: axis ? [-1.5, 100] : undefined }] };
    case "interp":
      return { operands: [any(length), of([2], whole), any(2)], rest: [{ left: 1 }] };
    case "convolve":
      return {
        operands: [of([length], summand), of([random.between(1, 40)], summand)],
        rest: [{ mode: random.pick(["full", "same", "valid"]) }],
      };
    case "corrcoef":
      return { operands: [of([rows, 16], small)], rest: [] };
    case "einsumOfTwo":
      return {
        operands: [of([rows, rows, 5], summand), of([5, length], summand)],
        rest: [random.pick(["iij,jk", "abj,jk->ka"])],
      };
    case "skippingNaN":
      return {
        operands: [of([rows, length], () => isFloat(dtype) && random.oneIn(2) ? NaN : small())],
        rest: [random.pick(["sum", "mean", "min", "max", "argmin", "argmax", "median"]), axis],
      };
    default:
      return { operands: [any(rows, length)], rest: [] };
  }
}

/** Other ops do their work, so the rotation gives each only one dtype in turn. */
export const table: Family = ({ name, dtypes }, dtype, turn, everything) => {
  if (!everything && dtype !== dtypes[turn % dtypes.length]) return [];
  const cases = fc.integer().map((seed) => drawCase(new Random(seed), name, dtype));
  return (everything ? [false, true] : [false])
    .map((portable) => ({ form: dtype, layout: "rows", portable, cases }));
};
