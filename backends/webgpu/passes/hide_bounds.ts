import { isBigInteger, isInteger } from "../../../dispatch/dtype.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

function hidden(x: Value): Value {
  const zero = constant("uint32", 0).pin();
  return x.or((isBigInteger(x.type) ? zero.cast("uint64") : zero).bitcast(x.type));
}

/**
 * Hides from a software adapter what an integer is compared with. LLVM may else see a float's bits in the
 * integer and compare floats instead, which llvmpipe does with subnormals flushed to zero.
 */
export const hideBounds: Pass = definePass({
  node(node, [a, b]) {
    if (node.kind !== "primitive" || !["eq", "lt", "le"].includes(node.op) || !isInteger(a.type)) {
      return undefined;
    }
    // An operand that is no literal may still fold to a constant.
    return primitive(node.op, a.constant === undefined ? [a, hidden(b)] : [hidden(a), b], "bool");
  },
});
