import { isFloat } from "../../dispatch/dtype.ts";
import { constant, primitive, type Value } from "../ir/value.ts";
import * as format from "../numerics/format.ts";
import { formula, type Rule } from "../program.ts";

function rounding(name: "floor" | "ceil" | "trunc" | "round"): Rule {
  return formula(name, (x) => isFloat(x.type) ? primitive(name, [x], x.type) : x);
}

function classification(name: string, ofFloat: (x: Value) => Value, ofInteger: boolean): Rule {
  return formula(name, (x) => isFloat(x.type) ? ofFloat(x) : constant("bool", ofInteger));
}

/** The bits of floats of one sign count up with their magnitude. */
function stepToward(x: Value, y: Value): Value {
  const from = format.orderedInteger(x), to = format.orderedInteger(y), bits = format.toBits(x);
  const moved = from.lt(to).eq(format.hasSign(x)).select(bits.sub(1), bits.add(1));
  const next = from.eq(to).select(format.toBits(y), from.eq(0).select(format.signBits(y).or(1), moved));
  return format.fromBits(x.type, format.areOrdered(x, y).select(next, format.formatOf(x.type).nan));
}

export const floor: Rule = rounding("floor");
export const ceil: Rule = rounding("ceil");
export const trunc: Rule = rounding("trunc");
export const round: Rule = rounding("round");
export const nextafter: Rule = formula("nextafter", stepToward);
export const isNaN: Rule = classification("isNaN", format.isNan, false);
export const isInf: Rule = classification(
  "isInf",
  (x) => format.magnitudeBits(x).eq(format.formatOf(x.type).infinity),
  false,
);
export const isFinite: Rule = classification("isFinite", format.isFinite, true);
