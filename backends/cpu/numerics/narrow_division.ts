// Floor division and both remainders. There is no vector instruction for any, but float division is exact enough.
import { isSigned } from "../../../dispatch/dtype.ts";
import { defineFunction, unless } from "../../../compiler/ir/control.ts";
import { bitsOfType } from "../../../compiler/ir/primitives.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import { absolute, formatOf, fromBits, signBits, toBits } from "../../../compiler/numerics/format.ts";
import type { DivisionResult } from "../../../compiler/numerics/integer_division.ts";
import { softFmod } from "../../../compiler/numerics/soft_float.ts";

type Binary = (x: Value, y: Value) => Value;

/**
 * For integers of up to 32 bits. Half a unit more puts the quotient so far from any whole number that a rounded
 * reciprocal cannot carry it across one, and the reciprocal of a scalar is computed only once.
 */
export function divideNarrow(result: DivisionResult, x: Value, y: Value): Value {
  const type = bitsOfType(x.type) === 32 ? "float64" : "float32", divisor = y.cast(type);
  const nudge = isSigned(y.type) ? withSign(constant(type, 0.5), signBits(divisor)) : 0.5;
  const centred = x.cast(type).add(nudge).mul(constant(type, 1).div(divisor)).sub(0.5);
  // Beside a number this large the quotient rounds to a whole one, which shows in the lowest bits.
  const quotient = toBits(centred.add(1.5 * 2 ** formatOf(type).fractionBits)).cast(x.type);
  let value = result === "floorDivide" ? quotient : x.sub(quotient.mul(y));
  if (result === "fmod" && isSigned(x.type)) {
    value = value.ne(0).and(x.xor(y).lt(0)).select(value.sub(y), value);
  }
  return y.eq(0).select(0, value);
}

function withSign(magnitude: Value, sign: Value): Value {
  return fromBits(magnitude.type, toBits(magnitude).or(sign));
}

/** Veltkamp's split into two floats of half the length, whose products are exact. */
function split(x: Value): [high: Value, low: Value] {
  const scaled = x.mul(2 ** ((formatOf(x.type).fractionBits >> 1) + 1) + 1), high = scaled.sub(scaled.sub(x));
  return [high, x.sub(high)];
}

/** Subtracts a whole multiple of the divisor exactly, by Dekker's product. */
export const floatFmod: Binary = defineFunction("fmod", (x, y) => {
  const { fractionBits, bias } = formatOf(x.type), a = absolute(x), b = absolute(y);
  // It is right, or one too large.
  const quotient = primitive("trunc", [a.div(b)], x.type), product = quotient.mul(b);
  const [q, qLow] = split(quotient), [d, dLow] = split(b);
  const lost = q.mul(d).sub(product).add(q.mul(dLow)).add(qLow.mul(d)).add(qLow.mul(dLow));
  const rest = a.sub(product).sub(lost), reach = 2 ** (bias - 2 * fractionBits - 2);
  const ordinary = quotient.lt(2 ** fractionBits).and(b.lt(reach).and(b.gt(1 / reach)));
  const usual = withSign(absolute(rest.add(rest.lt(0).select(b, 0))), signBits(x));
  return unless(ordinary.not(), usual, () => fromBits(x.type, softFmod(toBits(x), toBits(y))));
});

/** Whether flooring moves the quotient, given what truncating leaves over. */
function wraps(rest: Value, y: Value): Value {
  return rest.ne(0).and(rest.lt(0).xor(y.lt(0)));
}

export const floatRemainder: Binary = (x, y) => {
  const rest = floatFmod(x, y);
  return withSign(absolute(rest.add(wraps(rest, y).select(y, 0))), signBits(y));
};

/** Python's steps. */
export const floatFloorDivide: Binary = (x, y) => {
  const rest = floatFmod(x, y), byZero = y.eq(0), one = constant(x.type, 1);
  const truncated = byZero.select(x, x.sub(rest)).div(y), near = truncated.sub(wraps(rest, y).select(one, 0));
  const floor = primitive("floor", [near], x.type), whole = floor.add(near.sub(floor).gt(0.5).select(one, 0));
  const zero = fromBits(x.type, signBits(x).xor(signBits(y)));
  return byZero.select(truncated, near.eq(0).select(zero, whole));
};
