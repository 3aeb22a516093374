// Removes what Wasm has no vector instruction for, where a few others do the job.
import { isBigInteger, isFloat, isInteger, RANGES } from "../../../dispatch/dtype.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import { bitsOfType, type Primitive } from "../../../compiler/ir/primitives.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";
import { packHalf, unpackHalf } from "../numerics/halves.ts";

function fill(op: Primitive, [x, y]: readonly Value[], to: Type): Value | undefined {
  switch (op) {
    case "packHalf":
      return packHalf(x);
    case "unpackHalf":
      return unpackHalf(x);
    case "low":
      return x.cast("uint32");
    case "high":
      return x.bitcast("uint64").shr(32).cast("uint32");
    case "join":
      return x.cast("uint64").or(y.cast("uint64").shl(32)).bitcast(to);
    case "mul":
      return bitsOfType(to) === 8 ? x.cast("uint16").mul(y.cast("uint16")).cast(to) : undefined;
    case "min":
    case "max":
      return isBigInteger(to) ? x.lt(y).select(op === "min" ? x : y, op === "min" ? y : x) : undefined;
    case "eq":
      return x.type === "bool" ? x.xor(y).not() : undefined;
    case "lt":
    case "le":
      return x.type !== "bool" ? undefined : op === "lt" ? x.not().and(y) : x.not().or(y);
    case "cast": {
      if (!isFloat(x.type) || !isInteger(to) || bitsOfType(to) >= 32) return undefined;
      const [least, most] = RANGES[to];
      return x.cast("int32").max(least).min(most).cast(to);
    }
    default:
      return undefined;
  }
}

export const fillGaps: Pass = definePass({
  node: (node, args) => node.kind === "primitive" ? fill(node.op, args, node.result.type) : undefined,
});
