// Replaces the exact float32 and float64 operations by sequences that are exact on real hardware.
import { isFloat, isInteger, isSigned } from "../../../dispatch/dtype.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import { bitsOfType, type Primitive } from "../../../compiler/ir/primitives.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import {
  floatBitsToInteger,
  floatToFloatBits,
  integerToFloatBits,
} from "../../../compiler/numerics/convert.ts";
import { exactAdd, exactDiv, exactMul } from "../numerics/exact_float32.ts";
import {
  areOrdered,
  fromBits,
  isZero,
  negate,
  orderedInteger,
  toBits,
} from "../../../compiler/numerics/format.ts";
import { softSqrt } from "../../../compiler/numerics/soft_float.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

const FLOAT32: Partial<Record<Primitive, (x: Value, y: Value) => Value>> = {
  add: exactAdd,
  sub: (x, y) => exactAdd(x, negate(y)),
  mul: exactMul,
  div: exactDiv,
  sqrt: (x) => fromBits(x.type, softSqrt(toBits(x))),
};

/** Float64 is either native and seen to be exact, or emulated by a later pass. */
const HARDWARE: Partial<Record<Primitive, Primitive>> = {
  add: "fastAdd",
  sub: "fastSub",
  mul: "fastMul",
  div: "fastDiv",
  sqrt: "fastSqrt",
};

function integerToFloat(x: Value, to: "float32" | "float64"): Value {
  const width = bitsOfType(x.type);
  if (width === 64) return fromBits(to, integerToFloatBits(to, x));
  const word = x.cast(isSigned(x.type) ? "int32" : "uint32");
  if (width < 32 || to === "float64") return word.fastCast(to);
  // Both halves convert exactly, so the addition is the one rounding.
  return word.shr(16).fastCast(to).fastMul(65536).fastAdd(word.and(0xffff).fastCast(to)).pin();
}

function cast(x: Value, to: Type): Value | undefined {
  if (isFloat(x.type)) {
    if (isFloat(to)) return fromBits(to, floatToFloatBits(x.type, to, toBits(x)));
    return isInteger(to) ? floatBitsToInteger(to, toBits(x)) : isZero(x).not();
  }
  if (to !== "float32" && to !== "float64") return undefined;
  return x.type === "bool" ? x.select(constant(to, 1), 0) : integerToFloat(x, to);
}

export const makeFloatsExact: Pass = definePass({
  node(node, args) {
    if (node.kind !== "primitive") return undefined;
    const { op, result: { type } } = node, [x, y] = args;
    if (op === "cast") return cast(x, type);
    if (!isFloat(x.type)) return undefined;
    if (op === "eq" || op === "lt" || op === "le") {
      return areOrdered(x, y).and(primitive(op, [orderedInteger(x), orderedInteger(y)], "bool"));
    }
    const hardware = HARDWARE[op];
    if (!hardware) return undefined;
    // An operand may be a choice among constants, and NVIDIA's compiler takes x * 0 for 0.
    if (type === "float64") return primitive(hardware, args.map((arg) => arg.pin()), type).pin();
    return FLOAT32[op]!(x, y);
  },
});
