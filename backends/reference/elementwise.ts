// Turns an op's scalar functions into its kernel.
import { type DType, isBigInteger, isFloat } from "../../dispatch/dtype.ts";
import { assert } from "../../dispatch/errors.ts";
import type { ReferenceKernel } from "./elements.ts";
import type { ScalarFunction } from "./loop_template.ts";
import { mapElements } from "./map_elements.ts";

type Over<T> = (a: T, b: T, c: T) => T | boolean;

/** A function of 64-bit integers, which may go on to take the high and the low word of each. */
type OverBigints<Operands extends bigint[]> = (
  ...args: [...Operands, ...number[]]
) => bigint | number | boolean;

/**
 * An op for each kind of dtype. Storing a result wraps or rounds it. An entry named after one dtype takes the
 * place of its kind's. Write each function out, even where two read alike: V8 keeps one profile for each
 * piece of source, and a function that has seen both numbers and bigints is slow for both.
 */
export interface ScalarFunctions<Operands extends bigint[] = [bigint, bigint]>
  extends
    Partial<Record<Exclude<DType, "int64" | "uint64">, Over<number>>>,
    Partial<Record<"int64" | "uint64", OverBigints<Operands>>> {
  /** bool, and the integers of up to 32 bits. */
  readonly int?: Over<number>;
  /** The 64-bit integers. */
  readonly bigint?: OverBigints<Operands>;
  /** The floats. */
  readonly float?: Over<number>;
}

export function functionFor<Operands extends bigint[]>(
  functions: ScalarFunctions<Operands>,
  dtype: DType,
): ScalarFunction {
  const compute = functions[dtype] ??
    functions[isFloat(dtype) ? "float" : isBigInteger(dtype) ? "bigint" : "int"];
  assert(compute, "a scalar function for each dtype that an op accepts");
  return compute as ScalarFunction;
}

/** The kernel of an elementwise op. Its last input's dtype picks the function, since a mask comes first. */
export function elementwise<Operands extends bigint[] = [bigint, bigint]>(
  functions: ScalarFunctions<Operands>,
): ReferenceKernel {
  return ({ inputs, outputs }) =>
    mapElements(functionFor(functions, inputs[inputs.length - 1].dtype), inputs, outputs[0]);
}
