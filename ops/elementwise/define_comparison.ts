// Comparisons differ from other binary ops: without a float tensor they are mathematically exact.
import { isFloat } from "../../dispatch/dtype.ts";
import { commonDType } from "../../dispatch/promotion.ts";
import { defineStub } from "../../dispatch/registry.ts";
import { isScalar, scalarOperand } from "../../dispatch/scalar.ts";
import { isView, type View } from "../../dispatch/view.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { astype } from "./cast.ts";
import { composite } from "../core/composite.ts";
import { gatherOperands, type Input, runElementwise } from "../core/operands.ts";
import { type Tensor, wrap } from "../core/tensor.ts";
import { add, mul } from "./arithmetic.ts";
import { applyRule, type Binary, named } from "./define.ts";

/** What a comparison answers when its left operand is below, and when it is above, its right one. */
interface Answers {
  readonly below: boolean;
  readonly above: boolean;
}

/** A signed tensor against a uint64 one. No dtype holds both, so negative values are answered apart. */
function compareAcrossSigns(compare: Binary<"test">, answers: Answers, a: Tensor, b: Tensor): Tensor {
  return composite(compare.name, () => {
    const signedFirst = a.dtype !== "uint64", signed = signedFirst ? a : b;
    const unsigned = compare(astype(a, "uint64"), astype(b, "uint64"));
    const negativeAnswer = signedFirst ? answers.below : answers.above;
    return negativeAnswer ? add(unsigned, signed.lt(0)) : mul(unsigned, signed.ge(0));
  });
}

function isViewInput(input: Input): input is View {
  return !isScalar(input) && isView(input);
}

export function comparison(name: string, answers: Answers): Binary<"test"> {
  const stub = defineStub(name);
  const compare: Binary<"test"> = named(name, (a: unknown, b: unknown, extra: unknown, next: unknown) => {
    checkNoOptions(name, extra, next);
    const operands = gatherOperands(name, [a, b]), { backend, inputs } = operands;
    if (inputs.some((input) => !isScalar(input) && isFloat(input.dtype))) {
      return applyRule(stub, "test", operands);
    }
    const views = inputs.filter(isViewInput);
    if (views.length === 2) {
      if (commonDType(views[0].dtype, views[1].dtype)) return applyRule(stub, "test", operands);
      return compareAcrossSigns(compare, answers, a as Tensor, b as Tensor);
    }
    const uncast = inputs.map((input) => {
      if (isViewInput(input)) return input;
      const value = isScalar(input) ? input : input.value;
      return scalarOperand(views[0].dtype, typeof value === "boolean" ? Number(value) : value);
    });
    return wrap(runElementwise(name, stub, backend, uncast, "bool"));
  });
  return compare;
}
