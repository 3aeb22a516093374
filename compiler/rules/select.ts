import { isFloat } from "../../dispatch/dtype.ts";
import type { Value } from "../ir/value.ts";
import { areOrdered, formatOf, fromBits, toBits } from "../numerics/format.ts";
import { formula, type Rule } from "../program.ts";

/** Compares bits, so that subnormals and the two zeros keep their order. */
function floatExtreme(largest: boolean, x: Value, y: Value): Value {
  const { sign, nan } = formatOf(x.type), a = toBits(x), b = toBits(y);
  // Bits are ordered as their floats are, or just the other way round once either has a sign.
  const high = a.max(b), low = a.min(b), reversed = high.ge(sign);
  const chosen = largest ? reversed.select(low, high) : reversed.select(high, low);
  return fromBits(x.type, areOrdered(x, y).select(chosen, nan));
}

function larger(x: Value, y: Value): Value {
  return isFloat(x.type) ? floatExtreme(true, x, y) : x.type === "bool" ? x.or(y) : x.max(y);
}

function smaller(x: Value, y: Value): Value {
  return isFloat(x.type) ? floatExtreme(false, x, y) : x.type === "bool" ? x.and(y) : x.min(y);
}

export const maximum: Rule = formula("maximum", larger);
export const minimum: Rule = formula("minimum", smaller);
export const clip: Rule = formula("clip", (x, low, high) => smaller(larger(x, low), high));
export const where: Rule = formula("where", (condition, x, y) => condition.select(x, y));
