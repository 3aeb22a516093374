// The elementwise primitives that take complex operands, by name. Any other is refused.
import type { Tensor } from "../core/tensor.ts";
import type * as ops from "../elementwise/primitives.ts";
import { chainRule, type Variant } from "../elementwise/variants.ts";
import {
  abs,
  add,
  divide,
  type Mixed,
  multiply,
  type Parts,
  reciprocal,
  select,
  sign,
  sqrt,
  subtract,
  whole,
} from "./arithmetic.ts";
import { cosh, exp, expm1, log, log1p, pow, sinh, tanh } from "./exponentials.ts";
import { acos, acosh, asinh, atanh } from "./inverses.ts";

/** It gives a real result as a tensor. */
export type Formula = (...operands: Mixed[]) => Parts | Tensor;

function unary(formula: (z: Parts) => Parts | Tensor): Formula {
  return (z) => formula(whole(z));
}

/** `-i f(i z)`, which makes a trigonometric function of its hyperbolic twin. */
function turned(formula: (z: Parts) => Parts): Formula {
  return unary(([x, y]) => {
    const [re, im] = formula([y.neg(), x]);
    return [im, re.neg()];
  });
}

function logTimes(factor: number): Formula {
  return unary((z) => {
    const [re, im] = log(z);
    return [re.mul(factor), im.mul(factor)];
  });
}

function areEqual(z: Mixed, w: Mixed): Tensor {
  const [a, b] = whole(z), [c, d] = whole(w);
  return a.eq(c).logicalAnd(b.eq(d));
}

export const FORMULAS: { readonly [Name in keyof typeof ops | Variant]?: Formula } = {
  add,
  sub: subtract,
  mul: (z, w) => multiply(z, w),
  chainRule: (cotangent, slope) => multiply(cotangent, slope, chainRule),
  div: divide,
  pow,
  neg: unary(([x, y]) => [x.neg(), y.neg()]),
  square: (z) => multiply(z, z),
  sqrt: unary(sqrt),
  rsqrt: unary((z) => reciprocal(sqrt(z))),
  abs: unary(abs),
  sign: unary(sign),
  round: unary(([x, y]) => [x.round(), y.round()]),

  exp: unary(exp),
  expm1: unary(expm1),
  log: unary(log),
  log1p: unary(log1p),
  log2: logTimes(Math.LOG2E),
  log10: logTimes(Math.LOG10E),
  sinh: unary(sinh),
  cosh: unary(cosh),
  tanh: unary(tanh),
  sin: turned(sinh),
  cos: unary(([x, y]) => cosh([y.neg(), x])),
  tan: turned(tanh),
  asinh: unary(asinh),
  acosh: unary(acosh),
  atanh: unary(atanh),
  asin: turned(asinh),
  acos: unary(acos),
  atan: turned(atanh),

  eq: areEqual,
  ne: (z, w) => areEqual(z, w).logicalNot(),
  isNaN: unary(([x, y]) => x.isNaN().logicalOr(y.isNaN())),
  isInf: unary(([x, y]) => x.isInf().logicalOr(y.isInf())),
  isFinite: unary(([x, y]) => x.isFinite().logicalAnd(y.isFinite())),
  where: ([condition], z, w) => select(condition, whole(z), whole(w)),
};
