// Comparisons differ from other binary ops: without a float tensor they are mathematically exact.
import { type AnyDType, type DType, isFloat, isInexact } from "../../dispatch/dtype.ts";
import { commonDType } from "../../dispatch/promotion.ts";
import {
  type AnyScalar,
  isComplexScalar,
  isScalar,
  type ScalarOperand,
  scalarOperand,
} from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { boundAs, commonBackend, isBoundAsScalar } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import type { Binary } from "../types/signatures.ts";
import { add, mul } from "./arithmetic.ts";
import { astype } from "./cast.ts";
import { applyRule, elementwise, ofTwo } from "./define.ts";

/** What a comparison answers when its left operand is below, and when it is above, its right one. */
interface Answers {
  readonly below: boolean;
  readonly above: boolean;
}

/** A signed tensor against a uint64 one. No dtype holds both, so negative values are answered apart. */
function compareAcrossSigns(compare: Binary<"test">, answers: Answers, a: Tensor, b: Tensor): Tensor {
  return composite(() => {
    const signedFirst = a.dtype !== "uint64", signed = signedFirst ? a : b;
    const unsigned = compare(astype(a, "uint64"), astype(b, "uint64"));
    const negativeAnswer = signedFirst ? answers.below : answers.above;
    return negativeAnswer ? add(unsigned, signed.lt(0)) : mul(unsigned, signed.ge(0));
  });
}

/** Beside a bool or integer tensor a scalar keeps its value, which the kernel compares exactly. */
function comparedAs(value: AnyScalar, dtype: DType): ScalarOperand {
  if (isFloat(dtype) || !isScalar(value)) return boundAs(value, dtype);
  return scalarOperand(dtype, typeof value === "boolean" ? Number(value) : value);
}

export function comparison(name: string, answers: Answers): Binary<"test", AnyDType> {
  const primitive = elementwise(name, comparedAs);
  const compare: Binary<"test", AnyDType> = ofTwo(name, (a, b) => {
    const operands = [a, b], tensors = operands.filter(isTensor);
    if (tensors.some(({ dtype }) => isInexact(dtype)) || operands.some(isComplexScalar)) {
      return applyRule(primitive, "test", operands);
    }
    const backend = commonBackend(operands);
    const [first, second] = tensors.filter((t) => !isBoundAsScalar(viewOf(t), backend)), { dtype } = first;
    if (second) {
      if (commonDType(dtype, second.dtype)) return applyRule(primitive, "test", operands);
      return compareAcrossSigns(compare, answers, first, second);
    }
    const inputs = operands.map((operand) => isScalar(operand) ? comparedAs(operand, dtype) : operand);
    return apply(primitive, inputs, { dtypes: [dtype, dtype], dtype: "bool" })[0];
  });
  return compare;
}
