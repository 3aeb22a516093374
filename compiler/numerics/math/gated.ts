// silu and gelu's form with tanh. Each is x times the sigmoid of an odd function of x.
import { defineFunction } from "../../ir/control.ts";
import type { Type } from "../../ir/nodes.ts";
import { constant, type Value } from "../../ir/value.ts";
import { absolute, hasSign, negate } from "../format.ts";
import { excessOver, exponential } from "./exponential.ts";
import { byType, isBelow, limited, scaled, shifted, type Unary, withTangent } from "./steps.ts";
import {
  exactSum,
  normalized,
  orderedSum,
  rounded,
  type Wide,
  wideProduct,
  wideQuotient,
  withTail,
} from "./wide.ts";

/** `x * sigmoid(gate(x))`, which rounds to x or to -0 from `limit` on. `gate` only gets magnitudes. */
function gated(x: Value, limit: number, gate: (a: Value) => Wide): Value {
  const a = limited(absolute(x), limit), negative = hasSign(x), { high, low } = gate(a);
  const power = exponential({ high: negate(high), low: low && negate(low) });
  const one = constant(x.type, 1), significand = rounded(excessOver(one, power));
  const divisor = orderedSum(one, shifted(significand, power.exponent.max(-100)));
  const size = rounded(
    wideQuotient(wideProduct({ high: a }, { high: negative.select(significand, 1) }), divisor),
  );
  const below = negate(scaled(size, negative.select(power.exponent, 0)));
  return withTangent(x, 0.5, negative.select(below, isBelow(x, limit).select(size, x)));
}

export const silu: Unary = defineFunction(
  "silu",
  (x) => gated(x, byType(x.type, { float32: 112, float64: 760 }), (a) => ({ high: a })),
);

/** 2 sqrt(2 / π), and that times 0.044715, each as the sum of two float64. */
const LINEAR = [1.5957691216057308, -9.96930880911092e-17],
  CUBIC = [0.07135481627260025, -6.175149918155315e-19];

function wideOf(type: Type, [high, low]: readonly number[]): Required<Wide> {
  const head = type === "float32" ? Math.fround(high) : high;
  return { high: constant(type, head), low: constant(type, high - head + low) };
}

/** The exponential magnifies an error in this polynomial by its value, so it is worked out in wide numbers. */
function cubicGate(a: Value): Wide {
  const x = { high: a }, linear = wideOf(a.type, LINEAR);
  const rest = wideProduct(wideProduct(x, x), wideOf(a.type, CUBIC));
  const factor = withTail(withTail(exactSum(linear.high, rest.high), rest.low), linear.low);
  return normalized(wideProduct(factor, x));
}

export const geluTanh: Unary = defineFunction(
  "geluTanh",
  (x) => gated(x, byType(x.type, { float32: 11, float64: 22 }), cubicGate),
);
