// Equality to within a tolerance.
import { isFloat, isHalf } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { isScalar, toElement } from "../../dispatch/scalar.ts";
import { checkFlag, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { tensor } from "../create/from_values.ts";
import { gatherOperands, promoteInputs } from "../core/operands.ts";
import { all } from "../reduce/reductions.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Tensor } from "../core/tensor.ts";

/** How far apart two values may lie. */
export interface CloseOptions {
  /** The share of the second operand's magnitude that is allowed. The default is 1e-5. */
  readonly rtol?: number;
  /** What is allowed on top of that. The default is 1e-8. */
  readonly atol?: number;
  /** Whether NaN is close to NaN. The default is false. */
  readonly equalNaN?: boolean;
}

function checkTolerance(name: string, value: unknown): number {
  if (typeof value !== "number") throw typeError("isClose", `${name} must be a number, not ${show(value)}`);
  if (!(value >= 0)) throw rangeError("isClose", `${name} must be 0 or more, not ${value}`);
  return value;
}

/** The operands in a dtype in which their difference cannot wrap and a small tolerance does not vanish. */
function comparable(operands: readonly TensorLike[]): Tensor[] {
  const { inputs } = gatherOperands("isClose", operands);
  const hasFloat = inputs.some((input) => !isScalar(input) && isFloat(input.dtype));
  const common = hasFloat ? promoteInputs("isClose", inputs) : "float64";
  const dtype = isHalf(common) ? "float32" : common;
  return operands.map((operand) =>
    isScalar(operand)
      ? tensor(toElement("isClose", operand, common), { dtype, device: "cpu" })
      : operand.astype(common).astype(dtype)
  );
}

/**
 * `abs(a - b) <= atol + rtol * abs(b)`, where an infinity is close only to itself. Integers and bools are
 * compared in float64, and the 16-bit floats in float32.
 *
 * ```ts
 * await isClose(tensor([1, 1.5]), 1.000001).toArray(); // [true, false]
 * ```
 */
export function isClose(a: TensorLike, b: TensorLike, options?: CloseOptions): Tensor<"bool"> {
  return composite("isClose", () => {
    const { rtol = 1e-5, atol = 1e-8, equalNaN } = checkOptions("isClose", options, [
      "rtol",
      "atol",
      "equalNaN",
    ]);
    const relative = checkTolerance("rtol", rtol), absolute = checkTolerance("atol", atol);
    const matchesNaN = checkFlag("isClose", "equalNaN", equalNaN), [x, y] = comparable([a, b]);
    const within = x.sub(y).abs().le(y.abs().mul(relative).add(absolute));
    const close = within.logicalAnd(y.isFinite()).logicalOr(x.eq(y));
    return matchesNaN ? close.logicalOr(x.isNaN().logicalAnd(y.isNaN())) : close;
  });
}

/**
 * Whether `isClose` holds everywhere, as a 0-d tensor.
 *
 * ```ts
 * await allClose(tensor([1, 2]), tensor([1, 2.000001])).item(); // true
 * ```
 */
export function allClose(a: TensorLike, b: TensorLike, options?: CloseOptions): Tensor<"bool"> {
  return composite("allClose", () => all(isClose(a, b, options)));
}

/** These ops as methods. */
export interface ClosenessMethods {
  /** `abs(this - b) <= atol + rtol * abs(b)`. */
  isClose(b: TensorLike, options?: CloseOptions): Tensor<"bool">;
  /** Whether `isClose` holds everywhere, as a 0-d tensor. */
  allClose(b: TensorLike, options?: CloseOptions): Tensor<"bool">;
}
