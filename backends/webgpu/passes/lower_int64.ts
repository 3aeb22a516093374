// Leaves 64-bit integers only in the operations that the device has for them: all but a few, or none.
import { isBigInteger, isSigned } from "../../../dispatch/dtype.ts";
import type { Type } from "../../../compiler/ir/nodes.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import { join, primitive, type Value } from "../../../compiler/ir/value.ts";
import * as pairs from "../numerics/word_pairs.ts";
import { definePass, type Pass } from "../../../compiler/passes/rewrite.ts";

/** For a device with 64-bit integers. */
export const completeInt64: Pass = definePass({
  node(node, [a, b]) {
    if (node.kind !== "primitive") return undefined;
    if (node.op === "mulHigh") {
      return a.type === "uint64"
        ? pairs.mulHighByHalves(a, b)
        : a.cast("uint64").mul(b.cast("uint64")).high();
    }
    if (node.op === "cast" && isBigInteger(node.result.type) && !isBigInteger(a.type)) {
      // Deno's compiler extends by the sign of the result, not of the operand, and Mesa 22.3 misjudges how an
      // extended sign compares with a constant. So no compiler is left to extend one.
      const bits = isSigned(a.type) ? join("uint64", a.cast("uint32"), signWord(a)) : a.cast("uint64");
      return bits.bitcast(node.result.type);
    }
    // Deno's compiler aborts on a 64-bit count of leading zeros.
    if (node.op === "leadingZeros" && a.type === "uint64") {
      return pairs.leadingZerosOfWords(a.low(), a.high());
    }
    return undefined;
  },
});

/** The high word of a signed integer of up to 32 bits. */
function signWord(x: Value): Value {
  return x.cast("int32").shr(31).cast("uint32");
}

function castPair(x: Value, from: Type, to: Type): Value {
  if (isBigInteger(from)) {
    return isBigInteger(to) ? x : to === "bool" ? x.low().or(x.high()).ne(0) : x.low().cast(to);
  }
  return pairs.pair(x.cast("uint32"), isSigned(from) ? signWord(x) : 0);
}

function onPairs(op: Primitive, args: Value[], from: Type, to: Type): Value | undefined {
  const [a, b] = args, signed = isSigned(from);
  switch (op) {
    case "add":
      return pairs.addPairs(a, b);
    case "sub":
      return pairs.subPairs(a, b);
    case "mul":
      return pairs.mulPairs(a, b);
    case "mulHigh":
      return pairs.mulHighPairs(a, b);
    case "div":
      return pairs.divPairs(a, b);
    case "eq":
      return pairs.equalPairs(a, b);
    case "lt":
      return pairs.lessPairs(a, b, signed);
    case "le":
      return pairs.lessPairs(b, a, signed).not();
    case "min":
      return pairs.lessPairs(a, b, signed).select(a, b);
    case "max":
      return pairs.lessPairs(a, b, signed).select(b, a);
    case "and":
    case "or":
    case "xor":
    case "not":
      return pairs.eachWord(args, (words) => primitive(op, words, "uint32"));
    case "shl":
      return pairs.shiftPairLeft(a, b);
    case "shr":
      return pairs.shiftPairRight(a, b, signed);
    case "leadingZeros":
      return pairs.leadingZerosOfWords(a.low(), a.high());
    case "cast":
      return castPair(a, from, to);
    case "bitcast":
      return a;
    case "join":
      return join("pair", a, b);
    default:
      return undefined;
  }
}

/** For a device without them. Float64 must be gone by now. */
export const emulateInt64: Pass = definePass({
  type: (type) => isBigInteger(type) ? "pair" : type,
  node(node, args) {
    if (node.kind !== "primitive") return undefined;
    const from = node.args[0].type, to = node.result.type;
    if (isBigInteger(from) || isBigInteger(to)) return onPairs(node.op, args, from, to);
    return node.op === "mulHigh" ? pairs.mulHighByHalves(args[0], args[1]) : undefined;
  },
});
