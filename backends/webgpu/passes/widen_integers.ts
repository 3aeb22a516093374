// Removes the 8- and 16-bit integers: a value lives in 32 bits, extended as its sign asks.
import { isInteger, isSigned } from "../../../dispatch/dtype.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import { bitsOfType, type Primitive } from "../../../compiler/ir/primitives.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

const MAY_OVERFLOW: ReadonlySet<Primitive> = new Set(["add", "sub", "mul", "shl", "not"]);

function isNarrow(type: Type): boolean {
  return isInteger(type) && bitsOfType(type) < 32;
}

function widen(type: Type): Type {
  return !isNarrow(type) ? type : isSigned(type) ? "int32" : "uint32";
}

function wrap(wide: Value, type: Type): Value {
  if (!isNarrow(type)) return wide;
  const width = bitsOfType(type);
  return isSigned(type) ? wide.shl(32 - width).shr(32 - width) : wide.and(2 ** width - 1);
}

/** It also spells out what WGSL lacks for bool: casts and order. */
export const widenIntegers: Pass = definePass({
  type: widen,
  node(node, args) {
    if (node.kind !== "primitive") return undefined;
    const { op, result: { type } } = node, [a, b] = args;
    if (op === "cast" && type === "bool") return a.ne(0);
    if (op === "cast" && a.type === "bool") return a.select(constant(widen(type), 1), 0);
    if (a.type === "bool" && op === "lt") return a.not().and(b);
    if (a.type === "bool" && op === "le") return a.not().or(b);
    if (op === "cast" || (op === "bitcast" && isNarrow(type))) return wrap(a.cast(widen(type)), type);
    return isNarrow(type) && MAY_OVERFLOW.has(op) ? wrap(primitive(op, args, widen(type)), type) : undefined;
  },
});
