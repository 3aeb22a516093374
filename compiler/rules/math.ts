import { isFloat } from "../../dispatch/dtype.ts";
import type { Value } from "../ir/value.ts";
import { widened } from "../numerics/format.ts";
import * as exponential from "../numerics/math/exponential.ts";
import * as gated from "../numerics/math/gated.ts";
import * as gaussian from "../numerics/math/gaussian.ts";
import * as hyperbolic from "../numerics/math/hyperbolic.ts";
import * as inverse from "../numerics/math/inverse_trigonometric.ts";
import * as logarithm from "../numerics/math/logarithm.ts";
import * as logistic from "../numerics/math/logistic.ts";
import * as power from "../numerics/math/power.ts";
import * as trigonometric from "../numerics/math/trigonometric.ts";
import { formula, type Rule } from "../program.ts";

type Build = (...args: Value[]) => Value;

/** The pins make a function compile alike whatever computed its arguments, and so give the same bits. */
function sealed(build: Build): Build {
  return widened((...args) => build(...args.map((arg) => arg.pin())));
}

function onFloats(name: string, build: Build): Rule {
  return formula(name, sealed(build));
}

export const pow: Rule = formula(
  "pow",
  (x, y) => isFloat(x.type) ? sealed(power.floatPow)(x, y) : power.integerPow(x, y),
);
export const hypot: Rule = onFloats("hypot", power.hypot);
export const rsqrt: Rule = onFloats("rsqrt", power.rsqrt);
export const exp: Rule = onFloats("exp", exponential.exp);
export const expm1: Rule = onFloats("expm1", exponential.expm1);
export const log: Rule = onFloats("log", logarithm.log);
export const log1p: Rule = onFloats("log1p", logarithm.log1p);
export const log2: Rule = onFloats("log2", logarithm.log2);
export const log10: Rule = onFloats("log10", logarithm.log10);
export const sin: Rule = onFloats("sin", trigonometric.sin);
export const cos: Rule = onFloats("cos", trigonometric.cos);
export const tan: Rule = onFloats("tan", trigonometric.tan);
export const asin: Rule = onFloats("asin", inverse.asin);
export const acos: Rule = onFloats("acos", inverse.acos);
export const atan: Rule = onFloats("atan", inverse.atan);
export const atan2: Rule = onFloats("atan2", inverse.atan2);
export const sinh: Rule = onFloats("sinh", hyperbolic.sinh);
export const cosh: Rule = onFloats("cosh", hyperbolic.cosh);
export const tanh: Rule = onFloats("tanh", hyperbolic.tanh);
export const asinh: Rule = onFloats("asinh", hyperbolic.asinh);
export const acosh: Rule = onFloats("acosh", hyperbolic.acosh);
export const atanh: Rule = onFloats("atanh", hyperbolic.atanh);
export const sigmoid: Rule = onFloats("sigmoid", logistic.sigmoid);
export const softplus: Rule = onFloats("softplus", logistic.softplus);
export const logaddexp: Rule = onFloats("logaddexp", logistic.logaddexp);
export const erf: Rule = onFloats("erf", gaussian.erf);
export const gelu: Rule = onFloats("gelu", gaussian.gelu);
export const geluTanh: Rule = onFloats("geluTanh", gated.geluTanh);
export const silu: Rule = onFloats("silu", gated.silu);
