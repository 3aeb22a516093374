// Equality to within a tolerance.
import { asDType, isInexact, partDType, workingDType } from "../../dispatch/dtype.ts";
import { rangeError } from "../../dispatch/errors.ts";
import { isComplexScalar, isScalar, toElement } from "../../dispatch/scalar.ts";
import { checkFlag, checkNumber, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { tensor } from "../create/from_values.ts";
import { all } from "../reduce/reductions.ts";
import type { AnyTensorLike, TensorLike } from "../types/result_types.ts";
import type { FixedOp } from "../types/signatures.ts";

/** How far apart two values may lie. */
export interface CloseOptions {
  /** The share of the second operand's magnitude that is allowed. The default is 1e-5. */
  readonly rtol?: number;
  /** What is allowed on top of that. The default is 1e-8. */
  readonly atol?: number;
  /** Whether NaN is close to NaN. The default is false. */
  readonly equalNaN?: boolean;
}

function checkTolerance(name: string, given: unknown): number {
  const value = checkNumber(name, given);
  if (!(value >= 0)) throw rangeError(`${name} must be 0 or more, not ${value}`);
  return value;
}

/** The operands in a dtype in which their difference cannot wrap and a small tolerance does not vanish. */
function comparable(operands: readonly TensorLike[]): Tensor[] {
  commonBackend(operands);
  const hasFloat = operands.some((operand) => isTensor(operand) && isInexact(operand.dtype));
  const common = hasFloat
    ? promoteOperands(operands)
    : asDType(operands.some(isComplexScalar) ? "complex128" : "float64");
  const dtype = workingDType(common);
  return operands.map((operand) =>
    isTensor(operand)
      ? operand.astype(common).astype(dtype)
      : tensor(isScalar(operand) ? toElement(operand, partDType(common)) : operand, { dtype, device: "cpu" })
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
export const isClose: FixedOp<
  [b: AnyTensorLike, options?: CloseOptions],
  Tensor<"bool">,
  [a: AnyTensorLike]
> = defineOp(
  "isClose",
  (a, b, options) => {
    return composite(() => {
      const { rtol = 1e-5, atol = 1e-8, equalNaN } = checkOptions(options, [
        "rtol",
        "atol",
        "equalNaN",
      ]);
      const relative = checkTolerance("rtol", rtol), absolute = checkTolerance("atol", atol);
      const matchesNaN = checkFlag("equalNaN", equalNaN), [x, y] = comparable([a, b]);
      const within = x.sub(y).abs().le(y.abs().mul(relative).add(absolute));
      const close = within.logicalAnd(y.isFinite()).logicalOr(x.eq(y));
      return matchesNaN ? close.logicalOr(x.isNaN().logicalAnd(y.isNaN())) : close;
    });
  },
);

/**
 * Whether `isClose` holds everywhere, as a 0-d tensor.
 *
 * ```ts
 * await allClose(tensor([1, 2]), tensor([1, 2.000001])).item(); // true
 * ```
 */
export const allClose: FixedOp<
  [b: AnyTensorLike, options?: CloseOptions],
  Tensor<"bool">,
  [a: AnyTensorLike]
> = defineOp("allClose", (a, b, options) => composite(() => all(isClose(a, b, options))));
