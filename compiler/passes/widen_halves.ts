// Removes float16 and bfloat16. Values become float32 and are rounded after each operation; places hold bits.
import { type FloatDType, isFloat, isHalf } from "../../dispatch/dtype.ts";
import { Memory } from "../ir/memory.ts";
import type { Node, Type } from "../ir/nodes.ts";
import { bitsOfType, type Primitive } from "../ir/primitives.ts";
import { emit, primitive, type Value } from "../ir/value.ts";
import { float32ToBfloat16Bits, floatToFloatBits, integerToFloatBits } from "../numerics/convert.ts";
import { toBits } from "../numerics/format.ts";
import { definePass, type Pass, type Walk } from "./rewrite.ts";

/** In float32, sums and products of float16 values meet neither subnormals nor overflow. */
const SAFE_IN_HARDWARE: Partial<Record<Primitive, Primitive>> = {
  add: "fastAdd",
  sub: "fastSub",
  mul: "fastMul",
};

function createPass(hardwareConverts: boolean): Pass {
  /** The uint32 bits that a widened value came from. A store takes these, and so rounds only once. */
  const origins = new WeakMap<Value, Value>();

  function widen(type: FloatDType, bits: Value): Value {
    const wide = type === "bfloat16"
      ? bits.shl(16).bitcast("float32")
      : hardwareConverts
      ? primitive("unpackHalf", [bits], "float32")
      : floatToFloatBits(type, "float32", bits).bitcast("float32");
    origins.set(wide, bits);
    return wide;
  }

  /** The bits of the nearest half to a value of any type that this pass leaves. */
  function narrow(type: FloatDType, value: Value): Value {
    if (value.type === "float64") return floatToFloatBits("float64", type, toBits(value));
    if (!isFloat(value.type) && bitsOfType(value.type) > 16) return integerToFloatBits(type, value);
    const wide = value.cast("float32");
    if (type === "bfloat16") return float32ToBfloat16Bits(toBits(wide));
    // The pin keeps a compiler from cancelling this against the next widening.
    if (hardwareConverts) return primitive("packHalf", [wide], "uint32").pin();
    return floatToFloatBits("float32", type, toBits(wide));
  }

  const stored = (type: FloatDType, value: Value): Value =>
    (origins.get(value) ?? narrow(type, value)).cast("uint16");
  /** A copy without an origin, for a value that goes on under another type. */
  const anew = (value: Value): Value => primitive("bitcast", [value], value.type);

  function rewritePrimitive(op: Primitive, args: Value[], from: Type, to: Type): Value | undefined {
    if (op === "bitcast") {
      if (!isHalf(from) && !isHalf(to)) return undefined;
      const bits = isHalf(from) ? stored(from, args[0]) : args[0].bitcast("uint16");
      return isHalf(to) ? widen(to, bits.cast("uint32")) : bits.bitcast(to);
    }
    if (!isHalf(to)) return op === "cast" && isHalf(from) ? anew(args[0]).cast(to) : undefined;
    if (op === "shuffleXor") return undefined;
    if (op === "select") {
      const [ifTrue, ifFalse] = [origins.get(args[1]), origins.get(args[2])];
      return ifTrue && ifFalse ? widen(to, args[0].select(ifTrue, ifFalse)) : undefined;
    }
    if (op === "cast") return widen(to, narrow(to, args[0]));
    const direct = to === "float16" ? SAFE_IN_HARDWARE[op] : undefined;
    return widen(
      to,
      narrow(to, primitive(direct ?? op, direct ? args.map((arg) => arg.pin()) : args, "float32")),
    );
  }

  function rewrite(node: Node, args: Value[], walk: Walk): Value | "done" | undefined {
    if (node.kind === "primitive") {
      return rewritePrimitive(node.op, args, node.args[0].type, node.result.type);
    }
    if (!("place" in node) || !isHalf(node.place.type)) return undefined;
    const { type } = node.place, place = walk.place(node.place);
    if (node.kind === "load") {
      const memory = new Memory(place);
      return widen(type, (args.length ? memory.load(args[0]) : memory.get()).cast("uint32"));
    }
    if (node.kind !== "store") return undefined;
    emit({ ...node, place, args: args.with(0, stored(type, args[0])) });
    return "done";
  }

  return definePass({
    type: (type) => isHalf(type) ? "float32" : type,
    place: (place) => isHalf(place.type) ? { ...place, type: "uint16" } : place,
    node: rewrite,
  });
}

/** Converts with integer operations. */
export const widenHalves: Pass = createPass(false);

/** Converts float16 with the hardware's instructions, on a device where they were seen to be exact. */
export const widenHalvesInHardware: Pass = createPass(true);
