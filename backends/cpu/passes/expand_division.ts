import { isBigInteger, isFloat } from "../../../dispatch/dtype.ts";
import { widened } from "../../../compiler/numerics/format.ts";
import { divideIntegers } from "../../../compiler/numerics/integer_division.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import { divideNarrow, floatFloorDivide, floatFmod, floatRemainder } from "../numerics/division.ts";

const ON_FLOATS = { floorDivide: floatFloorDivide, remainder: floatRemainder, fmod: floatFmod };

/** Removes floor division and the remainders. */
export const expandDivision: Pass = definePass({
  node(node, [x, y]) {
    if (node.kind !== "primitive") return undefined;
    const { op } = node;
    if (op !== "floorDivide" && op !== "remainder" && op !== "fmod") return undefined;
    if (isFloat(x.type)) return widened(ON_FLOATS[op])(x, y);
    return (isBigInteger(x.type) ? divideIntegers : divideNarrow)(op, x, y);
  },
});
