// The derivatives of the elementwise primitives. At a kink they are PyTorch's.
import { isScalar } from "../../dispatch/scalar.ts";
import { joinParts } from "../../ops/complex/complex.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { filled } from "../../ops/create/filled.ts";
import { sub } from "../../ops/elementwise/arithmetic.ts";
import type * as ops from "../../ops/elementwise/primitives.ts";
import { where } from "../../ops/elementwise/select.ts";
import { chainRule, type Variant } from "../../ops/elementwise/variants.ts";
import { widenHalf } from "../../ops/reduce/widen.ts";
import { finfo } from "../../ops/types/dtype_info.ts";
import type { TensorLike } from "../../ops/types/result_types.ts";
import { CONSTANT, type Need, type Partial, partial, type Rule, UNCHANGED } from "./partials.ts";

type Formula<Result> = (...values: Tensor[]) => Result;

/** Formulas get tensors of one dtype, whatever the op was given. */
function beside(g: Tensor, values: readonly TensorLike[]): Tensor[] {
  const { dtype, storage: { backend } } = viewOf(g);
  return values.map((value) =>
    !isTensor(value)
      ? filled([], value, { dtype, backend })
      : value.dtype === dtype
      ? value
      : value.astype(dtype)
  );
}

/** The cotangent times a slope. */
function slope(needs: readonly Need[], formula: Formula<Tensor>): Partial<unknown> {
  return {
    needs,
    pull(narrow, _, ...values) {
      const g = widenHalf(narrow);
      return chainRule(g, formula(...beside(g, values)));
    },
  };
}

/** Of a logarithm. 1 / x overflows at a subnormal x, where the cotangent is often as small, as in x log x. */
function overX(factor: number): Partial<unknown> {
  return partial(["x"], (narrow, _, value) => {
    const g = widenHalf(narrow), [x, one, top] = beside(g, [value, 1, factor]);
    const scale = x.abs().lt(finfo(g.dtype).smallestNormal).where(2 ** 64, one);
    return chainRule(g, top.div(x.mul(scale))).mul(scale);
  });
}

/** The cotangent where an input was chosen. A selection, unlike a product, stops an infinite one too. */
function passes(needs: readonly Need[], formula: Formula<Tensor>): Partial<unknown> {
  return { needs, pull: (g, _, ...values) => formula(...beside(g, values)).where(g, 0) };
}

function times(other: Need): Partial<unknown> {
  return { needs: [other], pull: (g, _, value) => chainRule(widenHalf(g), value) };
}

/** Of `maximum` or `minimum`: ties share equally. */
function extreme(loses: "lt" | "gt"): Rule<unknown> {
  const of = (needs: Need[]): Partial<unknown> => ({
    needs,
    pull(g, _, ...values) {
      const [own, other] = beside(g, values);
      return own[loses](other).where(0, own.eq(other).where(g.mul(0.5), g));
    },
  });
  return [of(["x", "y"]), of(["y", "x"])];
}

/** 1 - x², without its cancellation near 1. */
const gapToOne = (x: Tensor): Tensor => x.add(1).mul(x.neg().add(1));
const shareOfHypot = (x: Tensor, length: Tensor): Tensor => length.eq(0).where(0, x.div(length));
/** x / (x² + y²), without squares that could overflow. */
const overSquares = (x: Tensor, y: Tensor): Tensor => shareOfHypot(shareOfHypot(x, x.hypot(y)), x.hypot(y));
/** Equal infinities share equally too. */
const shareOfSum = (x: Tensor, y: Tensor): Tensor =>
  x.isInf().logicalAnd(x.eq(y)).where(0, x.sub(y)).sigmoid();
const bell = (x: Tensor): Tensor => x.square().mul(-0.5).exp().mul((2 * Math.PI) ** -0.5);

/** The slope of `x * sigmoid(z)`, from z and from x times its slope. */
function gatedSlope(z: Tensor, stretched: Tensor): Tensor {
  const gate = z.sigmoid();
  return gate.add(chainRule(gate.mul(sub(1, gate)), stretched));
}

function geluTanhSlope(x: Tensor): Tensor {
  const linear = x.mul(Math.sqrt(8 / Math.PI)), cubic = linear.mul(x.square()).mul(0.044715);
  return gatedSlope(linear.add(cubic), linear.add(cubic.mul(3)));
}

export const ELEMENTWISE_RULES: Readonly<Record<keyof typeof ops | Variant, Rule<unknown>>> = {
  add: UNCHANGED,
  sub: [UNCHANGED, partial([], (g) => g.neg())],
  neg: partial([], (g) => g.neg()),
  mul: [times("y"), times("x")],
  // It is a product to differentiation, also where the cotangent happens to be zero.
  chainRule: [times("y"), times("x")],
  div: [
    {
      needs: ["y"],
      pull: (g, _, y) =>
        chainRule(widenHalf(g), isScalar(y) ? 1 / Number(y) : beside(widenHalf(g), [y])[0].reciprocal()),
    },
    slope(["y", "result"], (y, quotient) => quotient.div(y).neg()),
  ],
  remainder: [UNCHANGED, slope(["x", "y"], (x, y) => x.floorDivide(y).neg())],
  // x / y may round up to a whole number that it does not reach.
  fmod: [UNCHANGED, slope(["x", "y"], (x, y) => x.fmod(y).sub(x).div(y).round())],
  square: slope(["x"], (x) => x.mul(2)),
  sqrt: slope(["result"], (root) => root.mul(2).reciprocal()),
  rsqrt: slope(["result"], (y) => y.square().mul(y).mul(-0.5)),
  pow: [
    slope(["x", "y"], (x, y) => chainRule(y, x.pow(y.sub(1)))),
    slope(["x", "y", "result"], (x, y, power) => x.eq(0).logicalAnd(y.ge(0)).where(0, power.mul(x.log()))),
  ],
  hypot: [slope(["x", "result"], shareOfHypot), slope(["y", "result"], shareOfHypot)],

  exp: slope(["result"], (y) => y),
  expm1: slope(["x"], (x) => x.exp()),
  log: overX(1),
  log1p: slope(["x"], (x) => x.add(1).reciprocal()),
  log2: overX(Math.LOG2E),
  log10: overX(Math.LOG10E),
  logaddexp: [slope(["x", "y"], shareOfSum), slope(["y", "x"], shareOfSum)],

  sin: slope(["x"], (x) => x.cos()),
  cos: slope(["x"], (x) => x.sin().neg()),
  tan: slope(["result"], (y) => y.square().add(1)),
  asin: slope(["x"], (x) => gapToOne(x).rsqrt()),
  acos: slope(["x"], (x) => gapToOne(x).rsqrt().neg()),
  atan: slope(["x"], (x) => x.square().add(1).reciprocal()),
  atan2: [slope(["y", "x"], overSquares), slope(["x", "y"], (x, y) => overSquares(x, y).neg())],
  sinh: slope(["x"], (x) => x.cosh()),
  cosh: slope(["x"], (x) => x.sinh()),
  tanh: slope(["result"], gapToOne),
  asinh: slope(["x"], (x) => x.hypot(1).reciprocal()),
  acosh: slope(["x"], (x) => x.sub(1).rsqrt().mul(x.add(1).rsqrt())),
  atanh: slope(["x"], (x) => gapToOne(x).reciprocal()),

  sigmoid: slope(["result"], (y) => y.mul(y.neg().add(1))),
  softplus: slope(["x"], (x) => x.sigmoid()),
  erf: slope(["x"], (x) => x.square().neg().exp().mul(2 / Math.sqrt(Math.PI))),
  gelu: slope(["x"], (x) => x.mul(Math.SQRT1_2).erf().add(1).mul(0.5).add(chainRule(bell(x), x))),
  geluTanh: slope(["x"], geluTanhSlope),
  silu: slope(["x"], (x) => gatedSlope(x, x)),

  abs: partial(["x"], (g, _, x) => x.eq(0).where(0, chainRule(g, x.sign()))),
  copysign: [slope(["x", "result"], (x, result) => x.sign().mul(result.sign()))],
  nextafter: [UNCHANGED],
  relu: [partial(["result"], (g, _, y) => y.le(0).where(0, g))],
  maximum: extreme("lt"),
  minimum: extreme("gt"),
  clipBelow: [passes(["x", "y"], (x, low) => x.ge(low)), passes(["x", "y"], (x, low) => x.lt(low))],
  clipAbove: [passes(["x", "y"], (x, high) => x.le(high)), passes(["x", "y"], (x, high) => x.gt(high))],
  clip: [
    passes(["x", "y", "z"], (x, low, high) => x.ge(low).logicalAnd(x.le(high))),
    passes(["x", "y", "z"], (x, low, high) => x.lt(low).logicalAnd(low.le(high))),
    passes(["x", "y", "z"], (x, low, high) => x.gt(high).logicalOr(low.gt(high))),
  ],
  where: [
    undefined,
    { needs: ["x"], pull: (g, _, condition) => where(condition as Tensor, g, 0) },
    { needs: ["x"], pull: (g, _, condition) => where(condition as Tensor, 0, g) },
  ],

  floor: CONSTANT,
  ceil: CONSTANT,
  trunc: CONSTANT,
  round: CONSTANT,
  sign: CONSTANT,
  floorDivide: CONSTANT,
  eq: CONSTANT,
  ne: CONSTANT,
  lt: CONSTANT,
  le: CONSTANT,
  gt: CONSTANT,
  ge: CONSTANT,
  isNaN: CONSTANT,
  isInf: CONSTANT,
  isFinite: CONSTANT,
  signbit: CONSTANT,
  bitwiseAnd: CONSTANT,
  bitwiseOr: CONSTANT,
  bitwiseXor: CONSTANT,
  bitwiseNot: CONSTANT,
  leftShift: CONSTANT,
  rightShift: CONSTANT,
};

const timesI = (x: Tensor): Tensor => joinParts(x.imag().neg(), x.real());

/**
 * The rules that differ for complex operands. The cotangent `g` of `z` stands for a change of the loss by the real part
 * of `g * dz`, so a holomorphic function's slope is its derivative, and most formulas hold as they are.
 */
export const COMPLEX_RULES: Readonly<Record<string, Rule<unknown> | undefined>> = {
  abs: partial(["x"], (g, _, z) => z.eq(0).where(0, chainRule(g, z.sign().conj()))),
  sign: partial(
    ["x", "result"],
    (g, _, z, unit) => z.eq(0).where(0, chainRule(g.mul(unit).imag(), timesI(z.reciprocal()))),
  ),
  pow: [
    slope(["x", "y"], (x, y) => chainRule(y, x.pow(y.sub(1)))),
    slope(
      ["x", "y", "result"],
      (x, y, power) => x.eq(0).logicalAnd(y.real().ge(0)).where(0, power.mul(x.log())),
    ),
  ],
  asinh: slope(["x"], (z) => gapToOne(timesI(z)).rsqrt()),
};
