// Turns a name and a dtype rule into an elementwise op with a stub of that name.
import { type AnyDType, type DType, isInexact, isInteger } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { broadcastShapes } from "../../dispatch/layout.ts";
import { resultStrides } from "../../dispatch/plan.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { defineStub } from "../../dispatch/registry.ts";
import type { Operand, View } from "../../dispatch/view.ts";
import { applyPromoted, type Promotion } from "../core/apply_promoted.ts";
import { refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { boundAs, commonBackend, promoteOperands } from "../core/operands.ts";
import { type KernelPrimitive, kernelPrimitive } from "../core/primitive.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import type { Rule } from "../types/dtype_checks.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Binary, Unary } from "../types/signatures.ts";

interface RuleEntry {
  /** The dtype to compute in, or undefined if the op has no meaning in `common`. */
  compute(common: DType): DType | undefined;
  readonly result?: DType;
}

const RULES: Readonly<Record<Rule, RuleEntry>> = {
  same: { compute: (common) => common },
  numeric: { compute: (common) => common === "bool" ? undefined : common },
  bitwise: { compute: (common) => isInexact(common) ? undefined : common },
  integer: { compute: (common) => isInteger(common) ? common : undefined },
  float: { compute: floatDType },
  test: { compute: (common) => common, result: "bool" },
};

/** Its operands broadcast, and the result has `dtype`. */
export type Elementwise = KernelPrimitive<Promotion & { readonly dtype: DType }>;

/** Defines a stub and its primitive. `convert` gives the value of a 0-d CPU tensor the dtype of its operand. */
export function elementwise(name: string, convert = boundAs): Elementwise {
  const primitive: Elementwise = kernelPrimitive(
    defineStub(name),
    (operands: readonly Operand[], { dtypes, dtype }) => {
      const views: View[] = [];
      let inputs = operands;
      for (let i = 0; i < operands.length; i++) {
        const operand = operands[i];
        if (operand.kind === "view") views.push(operand);
        else if (operand.dtype !== dtypes[i]) inputs = inputs.with(i, convert(operand.value, dtypes[i]));
      }
      let { shape } = views[0];
      for (let i = 1; i < views.length; i++) shape = broadcastShapes(shape, views[i].shape);
      return {
        inputs,
        outputs: [{ dtype, shape, strides: resultStrides(shape, views) }],
        attributes: undefined,
      };
    },
  );
  return { ...primitive, name };
}

/** Checks the operands, promotes them as `rule` says, and applies the primitive. */
export function applyRule(primitive: Elementwise, rule: Rule, operands: readonly TensorLike[]): Tensor {
  commonBackend(operands);
  const { compute, result } = RULES[rule], common = promoteOperands(operands), dtype = compute(common);
  if (!dtype) {
    refuseComplex(...operands);
    const hint = rule !== "numeric" ? "an integer dtype" : "a numeric dtype";
    throw typeError(`it is not defined for ${common}; cast to ${hint} with astype`);
  }
  return applyPromoted(primitive, operands, { dtypes: operands.map(() => dtype), dtype: result ?? dtype });
}

/** A scalar has no dtype or device of its own, so it cannot stand for the operand that decides those. */
export function checkTensor(value: unknown): Tensor {
  if (isTensor(value)) return value;
  throw typeError(`expected a tensor, not ${show(value)}; make one with tensor()`);
}

export function ofOne<R extends Rule>(name: string, run: (t: Tensor) => Tensor): Unary<R, AnyDType> {
  return defineOp<typeof run>(name, (t) => run(checkTensor(t)), { surplus: "refusedButForMap" }) as Unary<
    R,
    AnyDType
  >;
}

export function ofTwo<R extends Rule>(
  name: string,
  run: (a: TensorLike, b: TensorLike) => Tensor,
): Binary<R, AnyDType> {
  return defineOp<typeof run>(name, run, { surplus: "refusedButForMap" }) as Binary<R, AnyDType>;
}

export function unary<R extends Rule>(name: string, rule: R): Unary<R, AnyDType> {
  const primitive = elementwise(name);
  return ofOne(name, (t) => applyRule(primitive, rule, [t]));
}

export function binary<R extends Rule>(name: string, rule: R): Binary<R, AnyDType> {
  const primitive = elementwise(name);
  return ofTwo(name, (a, b) => applyRule(primitive, rule, [a, b]));
}

/** An op without a kernel, which `express` writes in other ops. Their result must follow the rule `R`. */
export function derivedUnary<R extends Rule>(
  name: string,
  express: (t: Tensor) => Tensor,
): Unary<R, AnyDType> {
  return ofOne(name, (t) => composite(() => express(t)));
}

/** The same for two operands. */
export function derivedBinary<R extends Rule>(
  name: string,
  express: (a: TensorLike, b: TensorLike) => Tensor,
): Binary<R, AnyDType> {
  return ofTwo(name, (a, b) => composite(() => express(a, b)));
}
