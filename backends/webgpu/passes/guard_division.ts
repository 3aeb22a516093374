import { unless } from "../../../compiler/ir/control.ts";
import { hasExponentIn, toBits } from "../../../compiler/numerics/format.ts";
import { softDiv } from "../../../compiler/numerics/soft_float.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

/** For native float64. NVIDIA's division misrounds some ties between subnormals, so it is trusted only for normal quotients. */
export const guardFloat64Division: Pass = definePass({
  node(node, [x, y]) {
    if (node.kind !== "primitive" || node.op !== "div" || x.type !== "float64") return undefined;
    const quotient = x.div(y);
    return unless(
      hasExponentIn(quotient, -1021, 1023).not(),
      quotient,
      () => softDiv(toBits(x), toBits(y)).bitcast("float64"),
    );
  },
});
