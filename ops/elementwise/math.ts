// The functions whose float results are not exact. They have C's special cases.
import type { AnyDType } from "../../dispatch/dtype.ts";
import { checkChoice, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import type { Tensor } from "../core/tensor.ts";
import type { Binary, Unary, UnaryWith } from "../types/signatures.ts";
import { applyRule, binary, checkTensor, unary } from "./define.ts";
import { GELU, GELU_TANH } from "./variants.ts";

/** Options of `gelu`. */
export interface GeluOptions {
  /** With "tanh" it is `t / 2 * (1 + tanh(sqrt(2 / π) * (t + 0.044715 * t ** 3)))`. The default is "none". */
  readonly approximate?: "none" | "tanh";
}

/**
 * `a ** b`. Integers wrap, and a negative integer exponent gives 0 unless `a` is 1 or -1.
 *
 * ```ts
 * await pow(tensor([2, 3]), 2).toArray(); // [4, 9]
 * ```
 */
export const pow: Binary<"numeric", AnyDType> = binary("pow", "numeric");

/**
 * The exponential, `e ** t`.
 *
 * ```ts
 * await exp(tensor([0, 1])).toArray(); // [1, 2.7182817459106445]
 * ```
 */
export const exp: Unary<"float", AnyDType> = unary("exp", "float");

/**
 * `exp(t) - 1`, accurate near 0.
 *
 * ```ts
 * await expm1(tensor([0, -Infinity])).toArray(); // [0, -1]
 * ```
 */
export const expm1: Unary<"float", AnyDType> = unary("expm1", "float");

/**
 * The natural logarithm.
 *
 * ```ts
 * await log(tensor([1, 0])).toArray(); // [0, -Infinity]
 * ```
 */
export const log: Unary<"float", AnyDType> = unary("log", "float");

/**
 * `log(1 + t)`, accurate near 0.
 *
 * ```ts
 * await log1p(tensor([0, -1])).toArray(); // [0, -Infinity]
 * ```
 */
export const log1p: Unary<"float", AnyDType> = unary("log1p", "float");

/**
 * The logarithm to base 2.
 *
 * ```ts
 * await log2(tensor([1, 8])).toArray(); // [0, 3]
 * ```
 */
export const log2: Unary<"float", AnyDType> = unary("log2", "float");

/**
 * The logarithm to base 10.
 *
 * ```ts
 * await log10(tensor([1, 1000])).toArray(); // [0, 3]
 * ```
 */
export const log10: Unary<"float", AnyDType> = unary("log10", "float");

/**
 * The sine of an angle in radians, however large.
 *
 * ```ts
 * await sin(tensor([0, Math.PI / 2])).toArray(); // [0, 1]
 * ```
 */
export const sin: Unary<"float", AnyDType> = unary("sin", "float");

/**
 * The cosine of an angle in radians, however large.
 *
 * ```ts
 * await cos(tensor([0, Math.PI])).toArray(); // [1, -1]
 * ```
 */
export const cos: Unary<"float", AnyDType> = unary("cos", "float");

/**
 * The tangent of an angle in radians, however large.
 *
 * ```ts
 * await tan(tensor([0, Math.PI / 4])).toArray(); // [0, 1]
 * ```
 */
export const tan: Unary<"float", AnyDType> = unary("tan", "float");

/**
 * The inverse sine, from -π/2 to π/2.
 *
 * ```ts
 * await asin(tensor([0, 1])).toArray(); // [0, 1.5707963705062866]
 * ```
 */
export const asin: Unary<"float", AnyDType> = unary("asin", "float");

/**
 * The inverse cosine, from 0 to π.
 *
 * ```ts
 * await acos(tensor([1, -1])).toArray(); // [0, 3.1415927410125732]
 * ```
 */
export const acos: Unary<"float", AnyDType> = unary("acos", "float");

/**
 * The inverse tangent, from -π/2 to π/2.
 *
 * ```ts
 * await atan(tensor([0, 1])).toArray(); // [0, 0.7853981852531433]
 * ```
 */
export const atan: Unary<"float", AnyDType> = unary("atan", "float");

/**
 * The angle of the point with y = `a` and x = `b`, from -π to π.
 *
 * ```ts
 * await atan2(tensor([0, 1]), 1).toArray(); // [0, 0.7853981852531433]
 * ```
 */
export const atan2: Binary<"float"> = binary("atan2", "float");

/**
 * The hyperbolic sine.
 *
 * ```ts
 * await sinh(tensor([0, 1])).toArray(); // [0, 1.175201177597046]
 * ```
 */
export const sinh: Unary<"float", AnyDType> = unary("sinh", "float");

/**
 * The hyperbolic cosine.
 *
 * ```ts
 * await cosh(tensor([0, 1])).toArray(); // [1, 1.5430805683135986]
 * ```
 */
export const cosh: Unary<"float", AnyDType> = unary("cosh", "float");

/**
 * The hyperbolic tangent.
 *
 * ```ts
 * await tanh(tensor([-Infinity, 0, Infinity])).toArray(); // [-1, 0, 1]
 * ```
 */
export const tanh: Unary<"float", AnyDType> = unary("tanh", "float");

/**
 * The inverse hyperbolic sine.
 *
 * ```ts
 * await asinh(tensor([0, 1])).toArray(); // [0, 0.8813735842704773]
 * ```
 */
export const asinh: Unary<"float", AnyDType> = unary("asinh", "float");

/**
 * The inverse hyperbolic cosine.
 *
 * ```ts
 * await acosh(tensor([1, 2])).toArray(); // [0, 1.316957950592041]
 * ```
 */
export const acosh: Unary<"float", AnyDType> = unary("acosh", "float");

/**
 * The inverse hyperbolic tangent.
 *
 * ```ts
 * await atanh(tensor([0, 1])).toArray(); // [0, Infinity]
 * ```
 */
export const atanh: Unary<"float", AnyDType> = unary("atanh", "float");

/**
 * `sqrt(a * a + b * b)`, without overflow or underflow on the way.
 *
 * ```ts
 * await hypot(tensor([5, 9]), 12).toArray(); // [13, 15]
 * ```
 */
export const hypot: Binary<"float"> = binary("hypot", "float");

/**
 * The reciprocal of the square root, `1 / sqrt(t)`.
 *
 * ```ts
 * await rsqrt(tensor([4, 16])).toArray(); // [0.5, 0.25]
 * ```
 */
export const rsqrt: Unary<"float", AnyDType> = unary("rsqrt", "float");

/**
 * `1 / (1 + exp(-t))`, accurate in both tails.
 *
 * ```ts
 * await sigmoid(tensor([-Infinity, 0, Infinity])).toArray(); // [0, 0.5, 1]
 * ```
 */
export const sigmoid: Unary<"float"> = unary("sigmoid", "float");

/**
 * The error function.
 *
 * ```ts
 * await erf(tensor([0, 1])).toArray(); // [0, 0.8427007794380188]
 * ```
 */
export const erf: Unary<"float"> = unary("erf", "float");

/**
 * `log(exp(a) + exp(b))`, without overflow on the way.
 *
 * ```ts
 * await logaddexp(tensor([0, 1000]), 0).toArray(); // [0.6931471824645996, 1000]
 * ```
 */
export const logaddexp: Binary<"float"> = binary("logaddexp", "float");

/**
 * `log(1 + exp(t))`, without overflow on the way.
 *
 * ```ts
 * await softplus(tensor([0, 1000])).toArray(); // [0.6931471824645996, 1000]
 * ```
 */
export const softplus: Unary<"float"> = unary("softplus", "float");

/**
 * `t` times the standard normal distribution function of `t`, or with `approximate: "tanh"` the form that GPT-2 uses.
 *
 * ```ts
 * await gelu(tensor([0, 1, 10])).toArray(); // [0, 0.8413447141647339, 10]
 * await gelu(tensor(1), { approximate: "tanh" }).item(); // 0.8411920070648193
 * ```
 */
export const gelu: UnaryWith<"float", GeluOptions> = defineOp<(t: Tensor, options: unknown) => Tensor>(
  "gelu",
  (t, options) => {
    // A number is the index that a callback gets.
    const { approximate } = checkOptions(typeof options === "number" ? undefined : options, ["approximate"]);
    const form = checkChoice("approximate", approximate, ["none", "tanh"]);
    return applyRule(form === "tanh" ? GELU_TANH : GELU, "float", [checkTensor(t)]);
  },
) as UnaryWith<"float", GeluOptions>;

/**
 * `t * sigmoid(t)`, accurate in both tails.
 *
 * ```ts
 * await silu(tensor([0, 1, 20])).toArray(); // [0, 0.7310585975646973, 20]
 * ```
 */
export const silu: Unary<"float"> = unary("silu", "float");
