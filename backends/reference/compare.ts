import { isBigInteger, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import type { Operand } from "../../dispatch/view.ts";
import type { ReferenceKernel, Value } from "./elements.ts";
import { functionFor, type ScalarFunctions } from "./elementwise.ts";
import { mapElements } from "./map_elements.ts";
import { ordered, WORDS } from "./words.ts";

const { differ } = WORDS;

interface Comparison extends ScalarFunctions {
  /** A bigint against a number, which JavaScript compares exactly. */
  readonly mixed: (a: Value, b: Value) => boolean;
}

/**
 * A scalar beside integers comes uncast. One that their dtype cannot hold becomes a float64 that compares
 * alike.
 */
function storable(operand: Operand<ArrayBuffer>): Operand<ArrayBuffer> {
  if (operand.kind === "view" || isFloat(operand.dtype)) return operand;
  const { dtype, value } = operand, [min, max] = RANGES[dtype];
  if (value < min) return scalarOperand("float64", -Infinity);
  if (value > max) return scalarOperand("float64", Infinity);
  if (typeof value === "number" && !Number.isInteger(value)) return scalarOperand("float64", value);
  return scalarOperand(dtype, isBigInteger(dtype) ? BigInt(value) : Number(value));
}

function comparison(functions: Comparison): ReferenceKernel {
  return ({ inputs, outputs }) => {
    const operands = inputs.map(storable), [{ dtype: a }, { dtype: b }] = operands;
    const isMixed = isBigInteger(a) !== isBigInteger(b);
    mapElements(
      isMixed ? functions.mixed : functionFor(functions, a === b ? a : "float64"),
      operands,
      outputs[0],
    );
  };
}

export const comparisons = {
  eq: comparison({
    int: (a, b) => a === b,
    bigint: (a, b) => !differ(a, b),
    float: (a, b) => a === b,
    mixed: (a, b) => a == b,
  }),
  ne: comparison({
    int: (a, b) => a !== b,
    bigint: (a, b) => differ(a, b),
    float: (a, b) => a !== b,
    mixed: (a, b) => a != b,
  }),
  lt: comparison({
    int: (a, b) => a < b,
    ...ordered((below) => (a: bigint, b: bigint) => below(a, b)),
    float: (a, b) => a < b,
    mixed: (a, b) => a < b,
  }),
  le: comparison({
    int: (a, b) => a <= b,
    ...ordered((below) => (a: bigint, b: bigint) => !below(b, a)),
    float: (a, b) => a <= b,
    mixed: (a, b) => a <= b,
  }),
  gt: comparison({
    int: (a, b) => a > b,
    ...ordered((below) => (a: bigint, b: bigint) => below(b, a)),
    float: (a, b) => a > b,
    mixed: (a, b) => a > b,
  }),
  ge: comparison({
    int: (a, b) => a >= b,
    ...ordered((below) => (a: bigint, b: bigint) => !below(a, b)),
    float: (a, b) => a >= b,
    mixed: (a, b) => a >= b,
  }),
};
