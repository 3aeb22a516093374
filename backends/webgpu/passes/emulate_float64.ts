// Removes float64: a value becomes its bits in a uint64, and arithmetic becomes soft float.
import { isInteger } from "../../../dispatch/dtype.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import {
  floatBitsToInteger,
  floatToFloatBits,
  integerToFloatBits,
} from "../../../compiler/numerics/convert.ts";
import { bitsOfNumber, formatOf, toBits } from "../../../compiler/numerics/format.ts";
import { softAdd, softDiv, softMul, softSqrt } from "../../../compiler/numerics/soft_float.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

const SIGN = formatOf("float64").sign;

const OPERATIONS: Partial<Record<Primitive, (a: Value, b: Value) => Value>> = {
  fastAdd: softAdd,
  fastSub: (a, b) => softAdd(a, b.xor(SIGN)),
  fastMul: softMul,
  fastDiv: softDiv,
  fastSqrt: (a) => softSqrt(a),
  pin: (a) => a,
};

function convert(x: Value, from: Type, to: Type): Value {
  if (from === "float32") return floatToFloatBits(from, "float64", toBits(x));
  if (to === "float32") return floatToFloatBits("float64", to, x).bitcast(to);
  return isInteger(to) ? floatBitsToInteger(to, x) : integerToFloatBits("float64", x);
}

export const emulateFloat64: Pass = definePass({
  type: (type) => type === "float64" ? "uint64" : type,
  constant: (type, value) =>
    type === "float64" ? constant("uint64", bitsOfNumber(type, Number(value))) : undefined,
  node(node, [a, b]) {
    if (node.kind !== "primitive") return undefined;
    const from = node.args[0].type, to = node.result.type;
    if (from !== "float64" && to !== "float64") return undefined;
    return node.op === "fastCast" ? convert(a, from, to) : OPERATIONS[node.op]?.(a, b);
  },
});
