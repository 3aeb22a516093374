// Cheaper spellings of some primitives, from what is known of their arguments. An engine finds none of these:
// it takes three instructions for a select, and four for an unsigned comparison.
import { type DType, isFloat, isSigned } from "../../../dispatch/dtype.ts";
import type { Primitive } from "../../../compiler/ir/primitives.ts";
import type { Lanes } from "./lanes.ts";
import { bitsOf, type Vector } from "./vector.ts";

function isNatural({ dtype, constant, natural }: Vector): boolean {
  if (constant === undefined || isFloat(dtype)) return natural ?? false;
  return constant >= 0 && constant < 2n ** BigInt(bitsOf(dtype) - 1);
}

/** What is known of a primitive's result. */
export function factsOf(op: Primitive, args: readonly Vector[]): Pick<Vector, "natural" | "opposite"> {
  const [x, y] = args;
  if (x.dtype === "bool") return op === "not" ? { opposite: x } : {};
  if (op === "and") return { natural: args.some(isNatural) };
  if (op === "shr") return { natural: isNatural(x) || !isSigned(x.dtype) && Number(y.constant) > 0 };
  return { natural: (op === "min" || op === "max") && args.every(isNatural) };
}

function compare(lanes: Lanes, op: "lt" | "le", x: Vector, y: Vector): Vector | undefined {
  const signed = `int${x.bits}` as DType;
  if (!isSigned(x.dtype) && (x.bits === 64 || isNatural(x) && isNatural(y))) {
    // 64-bit lanes are compared only as signed.
    const turn = (v: Vector): Vector =>
      isNatural(x) && isNatural(y) ? v : lanes.apply("xor", [v, lanes.constant(v.dtype, 1n << 63n)]);
    return lanes.apply(op, [x, y].map((v) => ({ ...turn(v), dtype: signed })), "bool");
  }
  const quick = isSigned(x.dtype) ? "lt" : "le";
  return op === quick ? undefined : lanes.apply("not", [lanes.apply(quick, [y, x], "bool")]);
}

/** The result of a primitive, if others give it sooner. */
export function shortcut(lanes: Lanes, op: Primitive, args: readonly Vector[]): Vector | undefined {
  const [x, y, z] = args;
  if (op === "not") return x.opposite;
  if (op === "select" && x.opposite) return lanes.apply(op, [x.opposite, z, y]);
  if ((op === "lt" || op === "le") && !isFloat(x.dtype)) return compare(lanes, op, x, y);
  if (op === "shr" && x.dtype === "int64" && Number(y.constant) === 63) {
    const [zero, ones] = [0, -1].map((value) => lanes.constant("int64", value));
    return lanes.apply("select", [lanes.apply("lt", [x, zero], "bool"), ones, zero]);
  }
  return undefined;
}
