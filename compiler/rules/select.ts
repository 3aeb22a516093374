import type { Value } from "../ir/value.ts";
import { formula, type Rule } from "../program.ts";

function larger(x: Value, y: Value): Value {
  return x.type === "bool" ? x.or(y) : x.max(y);
}

function smaller(x: Value, y: Value): Value {
  return x.type === "bool" ? x.and(y) : x.min(y);
}

export const maximum: Rule = formula("maximum", larger);
export const minimum: Rule = formula("minimum", smaller);
export const clip: Rule = formula("clip", (x, low, high) => smaller(larger(x, low), high));
export const where: Rule = formula("where", (condition, x, y) => condition.select(x, y));
