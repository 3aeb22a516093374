import { isFloat, isSigned } from "../../dispatch/dtype.ts";
import { constant, type Value } from "../ir/value.ts";
import {
  absolute,
  formatOf,
  fromBits,
  isNan,
  isZero,
  magnitudeBits,
  negate,
  signBits,
  toBits,
} from "../numerics/format.ts";
import { formula, type Rule } from "../program.ts";

/** True for -0, and false for any NaN. */
function isNegative(x: Value): Value {
  if (!isFloat(x.type)) return isSigned(x.type) ? x.lt(0) : constant("bool", false);
  const { sign, infinity } = formatOf(x.type);
  return toBits(x).xor(sign).le(infinity);
}

function floatSign(x: Value): Value {
  const unit = isNan(x).select(toBits(x), signBits(x).or(formatOf(x.type).one));
  return fromBits(x.type, isZero(x).select(0, unit));
}

export const neg: Rule = formula("neg", (x) => isFloat(x.type) ? negate(x) : x.neg());
export const abs: Rule = formula(
  "abs",
  (x) => isFloat(x.type) ? absolute(x) : isSigned(x.type) ? x.lt(0).select(x.neg(), x) : x,
);
export const sign: Rule = formula(
  "sign",
  (x) => isFloat(x.type) ? floatSign(x) : isSigned(x.type) ? x.min(1).max(-1) : x.min(1),
);
export const copysign: Rule = formula(
  "copysign",
  (x, y) => fromBits(x.type, magnitudeBits(x).or(isNan(y).select(0, signBits(y)))),
);
export const signbit: Rule = formula("signbit", isNegative);
