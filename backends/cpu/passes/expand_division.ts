import { isBigInteger, isFloat } from "../../../dispatch/dtype.ts";
import { widened } from "../../../compiler/numerics/format.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import { floatDivisions } from "../numerics/float_division.ts";
import { divideNarrow } from "../numerics/narrow_division.ts";
import { divideWide } from "../numerics/wide_division.ts";

/** Removes floor division and the remainders. */
export function expandDivision(relaxed: boolean): Pass {
  const onFloats = floatDivisions(relaxed);
  return definePass({
    node(node, [x, y]) {
      if (node.kind !== "primitive") return undefined;
      const { op } = node;
      if (op !== "floorDivide" && op !== "remainder" && op !== "fmod") return undefined;
      if (isFloat(x.type)) return widened(onFloats[op])(x, y);
      return (isBigInteger(x.type) ? divideWide : divideNarrow)(op, x, y);
    },
  });
}
