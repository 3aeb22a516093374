// Turns a name and a dtype rule into an elementwise op with a stub of that name.
import { type DType, isFloat, isInteger } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { defineStub, type Stub } from "../../dispatch/registry.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { BinaryResult, Checked, Result, Rule, Second, Within } from "../types/dtype_checks.ts";
import { gatherOperands, type Operands, promoteInputs, runElementwise, withCasts } from "../core/operands.ts";
import type { TensorLike } from "../types/result_types.ts";
import { isTensor, type Tensor, wrap } from "../core/tensor.ts";

/**
 * An elementwise op of one tensor.
 * @internal
 */
export interface Unary<R extends Rule> {
  <D extends DType, X extends DType = DType>(t: Tensor<D> & Checked<R, X>): Tensor<Result<R, D, X>>;
  /** Never set: it carries the type. */
  readonly unaryRule?: R;
}

/**
 * An elementwise op of two operands, which broadcast. One may be a scalar.
 * @internal
 */
export interface Binary<R extends Rule> {
  <A extends TensorLike, B extends TensorLike, X extends DType = never, Y extends DType = never>(
    a: A & Within<X>,
    b: Second<R, A, B, X, Y>,
  ): Tensor<BinaryResult<R, A, B, X, Y>>;
  /** Never set: it carries the type. */
  readonly binaryRule?: R;
}

interface RuleEntry {
  /** The dtype to compute in, or undefined if the op has no meaning in `common`. */
  compute(common: DType): DType | undefined;
  readonly result?: DType;
}

const RULES: Readonly<Record<Rule, RuleEntry>> = {
  same: { compute: (common) => common },
  numeric: { compute: (common) => common === "bool" ? undefined : common },
  bitwise: { compute: (common) => isFloat(common) ? undefined : common },
  integer: { compute: (common) => isInteger(common) ? common : undefined },
  float: { compute: floatDType },
  test: { compute: (common) => common, result: "bool" },
};

/** Promotes and casts the operands as `rule` says, and runs the stub. */
export function applyRule(stub: Stub, rule: Rule, operands: Operands): Tensor {
  const op = stub.name, { compute, result } = RULES[rule];
  const common = promoteInputs(op, operands.inputs), dtype = compute(common);
  if (!dtype) {
    const hint = rule !== "numeric" ? "an integer dtype" : "a numeric dtype";
    throw typeError(op, `it is not defined for ${common}; cast to ${hint} with astype`);
  }
  const dtypes = operands.inputs.map(() => dtype);
  return wrap(
    withCasts(
      op,
      operands,
      dtypes,
      (cast) => runElementwise(op, stub, operands.backend, cast, result ?? dtype),
    ),
  );
}

/** Gives a function the name that stack traces and the console should show. */
export function named<F>(name: string, fn: (...args: never[]) => unknown): F {
  return Object.defineProperty(fn, "name", { value: name }) as F;
}

/** A scalar has no dtype or device of its own, so it cannot stand for the operand that decides those. */
function checkTensor(op: string, value: unknown): Tensor {
  if (isTensor(value)) return value;
  throw typeError(op, `expected a tensor, not ${show(value)}; make one with tensor()`);
}

function ofOne<R extends Rule>(name: string, run: (t: Tensor) => Tensor): Unary<R> {
  return named(name, (t: unknown, extra: unknown, next: unknown) => {
    checkNoOptions(name, extra, next);
    return run(checkTensor(name, t));
  });
}

function ofTwo<R extends Rule>(name: string, run: (a: TensorLike, b: TensorLike) => Tensor): Binary<R> {
  return named(name, (a: TensorLike, b: TensorLike, extra: unknown, next: unknown) => {
    checkNoOptions(name, extra, next);
    return run(a, b);
  });
}

export function unary<R extends Rule>(name: string, rule: R): Unary<R> {
  const stub = defineStub(name);
  return ofOne(name, (t) => applyRule(stub, rule, gatherOperands(name, [t])));
}

export function binary<R extends Rule>(name: string, rule: R): Binary<R> {
  const stub = defineStub(name);
  return ofTwo(name, (a, b) => applyRule(stub, rule, gatherOperands(name, [a, b])));
}

/** An op without a kernel, which `express` writes in other ops. Their result must follow the rule `R`. */
export function derivedUnary<R extends Rule>(name: string, express: (t: Tensor) => Tensor): Unary<R> {
  return ofOne(name, (t) => composite(name, () => express(t)));
}

/** The same for two operands. */
export function derivedBinary<R extends Rule>(
  name: string,
  express: (a: TensorLike, b: TensorLike) => Tensor,
): Binary<R> {
  return ofTwo(name, (a, b) => composite(name, () => express(a, b)));
}
