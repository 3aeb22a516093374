// The functions that are not exact. A narrower float is rounded from a plain float64 formula. float64 itself
// takes `Math` where that is within an ulp, and is otherwise worked out in wide numbers.
import { elementwise } from "../elementwise.ts";
import { isNegative } from "../signs.ts";
import { erf, gelu, plainGelu } from "./error_function.ts";
import { geluTanh, plainGeluTanh, plainSilu, silu } from "./gated.ts";
import { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
import {
  log10,
  logaddexp,
  narrowExp,
  narrowLogaddexp,
  plainLogaddexp,
  plainSigmoid,
  sigmoid,
} from "./logarithmic.ts";
import { bigintPower, floatPower, hypot, integerPower, plainHypot, rsqrt } from "./powers.ts";

/** `Math.atan2` loses the sign of a result that underflows. */
function atan2(y: number, x: number): number {
  const angle = Math.atan2(Math.abs(y), x);
  return isNegative(y) ? -angle : angle;
}

export const math = {
  pow: elementwise({ int: integerPower, bigint: bigintPower, float: floatPower }),
  exp: elementwise({ float: narrowExp, float64: (a) => Math.exp(a) }),
  expm1: elementwise({ float: (a) => Math.expm1(a) }),
  log: elementwise({ float: (a) => Math.log(a) }),
  log1p: elementwise({ float: (a) => Math.log1p(a) }),
  log2: elementwise({ float: (a) => Math.log2(a) }),
  sin: elementwise({ float: (a) => Math.sin(a) }),
  cos: elementwise({ float: (a) => Math.cos(a) }),
  tan: elementwise({ float: (a) => Math.tan(a) }),
  asin: elementwise({ float: (a) => Math.asin(a) }),
  acos: elementwise({ float: (a) => Math.acos(a) }),
  atan: elementwise({ float: (a) => Math.atan(a) }),
  atan2: elementwise({ float: atan2 }),
  log10: elementwise({ float: (a) => Math.log10(a), float64: log10 }),
  sinh: elementwise({ float: (a) => Math.sinh(a), float64: sinh }),
  cosh: elementwise({ float: (a) => Math.cosh(a), float64: cosh }),
  tanh: elementwise({ float: (a) => Math.tanh(a), float64: tanh }),
  asinh: elementwise({ float: (a) => Math.asinh(a), float64: asinh }),
  acosh: elementwise({ float: (a) => Math.acosh(a), float64: acosh }),
  atanh: elementwise({ float: (a) => Math.atanh(a), float64: atanh }),
  hypot: elementwise({ float: plainHypot, float64: hypot }),
  rsqrt: elementwise({ float: (a) => 1 / Math.sqrt(a), float64: rsqrt }),
  sigmoid: elementwise({ float: plainSigmoid, float64: sigmoid }),
  erf: elementwise({ float: erf }),
  logaddexp: elementwise({ float: narrowLogaddexp, float64: logaddexp }),
  softplus: elementwise({ float: (a) => plainLogaddexp(a, 0), float64: (a) => logaddexp(a, 0) }),
  gelu: elementwise({ float: plainGelu, float64: gelu }),
  geluTanh: elementwise({ float: plainGeluTanh, float64: geluTanh }),
  silu: elementwise({ float: plainSilu, float64: silu }),
};
