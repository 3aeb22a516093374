import { isFloat } from "../../../dispatch/dtype.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

const FOLDS: Partial<Record<Primitive, (a: bigint, b: bigint) => bigint | boolean>> = {
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  eq: (a, b) => a === b,
};

function fold(op: Primitive, [a, b, c]: readonly Value[]): Value | undefined {
  if (a.constant === undefined || isFloat(a.type)) return undefined;
  if (op === "select") return a.constant ? b : c;
  if (op === "not" && a.type === "bool") return constant("bool", !a.constant);
  const folded = b?.constant === undefined ? undefined : FOLDS[op]?.(BigInt(a.constant), BigInt(b.constant));
  return folded === undefined ? undefined : constant(op === "eq" ? "bool" : a.type, folded);
}

/** Writes out each `repeat`, and works out what the number of the round decides, such as a coefficient. */
export const writeOutLoops: Pass = definePass({
  node(node, args, walk) {
    if (node.kind === "primitive") return fold(node.op, args);
    if (node.kind !== "repeat") return undefined;
    for (let round = 0; round < node.count; round++) {
      walk.bind(node.index, constant("uint32", round));
      walk.copy(node.body);
    }
    return "done";
  },
});
