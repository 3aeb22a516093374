// Logic on any dtypes. Whatever is not zero is true, NaN included.
import type { AnyDType } from "../../dispatch/dtype.ts";
import { isComplexScalar, isScalar } from "../../dispatch/scalar.ts";
import { ZERO } from "../core/operands.ts";
import { isTensor } from "../core/tensor.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Binary, Unary } from "../types/signatures.ts";
import { bitwiseAnd, bitwiseOr, bitwiseXor } from "./bitwise.ts";
import { astype } from "./cast.ts";
import { eq } from "./compare.ts";
import { derivedBinary, derivedUnary } from "./define.ts";

/** What is neither a tensor nor a scalar is left for the next op to refuse. */
function truth(operand: TensorLike): TensorLike {
  if (isScalar(operand)) return Number(operand) !== 0;
  if (isComplexScalar(operand)) return operand.re !== 0 || operand.im !== 0;
  return isTensor(operand) ? astype(operand, "bool") : operand;
}

function logical(name: string, onBools: Binary<"bitwise">): Binary<"test", AnyDType> {
  return derivedBinary(name, (a, b) => onBools(truth(a), truth(b)));
}

/**
 * Whether both are not zero.
 *
 * ```ts
 * await logicalAnd(tensor([0, 1, 2]), tensor([0, 0, 5])).toArray(); // [false, false, true]
 * ```
 */
export const logicalAnd: Binary<"test", AnyDType> = logical("logicalAnd", bitwiseAnd);

/**
 * Whether either is not zero.
 *
 * ```ts
 * await logicalOr(tensor([0, 1, 2]), tensor([0, 0, 5])).toArray(); // [false, true, true]
 * ```
 */
export const logicalOr: Binary<"test", AnyDType> = logical("logicalOr", bitwiseOr);

/**
 * Whether just one is not zero.
 *
 * ```ts
 * await logicalXor(tensor([0, 1, 2]), tensor([0, 0, 5])).toArray(); // [false, true, false]
 * ```
 */
export const logicalXor: Binary<"test", AnyDType> = logical("logicalXor", bitwiseXor);

/**
 * Whether the value is zero.
 *
 * ```ts
 * await logicalNot(tensor([0, 2])).toArray(); // [true, false]
 * ```
 */
export const logicalNot: Unary<"test", AnyDType> = derivedUnary("logicalNot", (t) => eq(t, ZERO));
