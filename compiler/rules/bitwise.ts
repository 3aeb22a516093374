import { isSigned } from "../../dispatch/dtype.ts";
import { bitsOfType } from "../ir/primitives.ts";
import type { Value } from "../ir/value.ts";
import { formula, type Rule } from "../program.ts";

/** Whether a shift by `count` is within the width. Read as unsigned, a negative count is not. */
function isCount(count: Value): Value {
  const width = bitsOfType(count.type);
  return count.cast(width === 64 ? "uint64" : "uint32").lt(width);
}

export const bitwiseAnd: Rule = formula("bitwiseAnd", (x, y) => x.and(y));
export const bitwiseOr: Rule = formula("bitwiseOr", (x, y) => x.or(y));
export const bitwiseXor: Rule = formula("bitwiseXor", (x, y) => x.xor(y));
export const bitwiseNot: Rule = formula("bitwiseNot", (x) => x.not());
export const leftShift: Rule = formula("leftShift", (x, y) => isCount(y).select(x.shl(y.cast("uint32")), 0));
export const rightShift: Rule = formula("rightShift", (x, y) => {
  const count = y.cast("uint32");
  if (isSigned(x.type)) return x.shr(isCount(y).select(count, bitsOfType(x.type) - 1));
  return isCount(y).select(x.shr(count), 0);
});
