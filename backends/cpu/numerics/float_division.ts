// Floor division and both remainders of floats. While the quotient is small, one division and an exact product do.
import { defineFunction, unless } from "../../../compiler/ir/control.ts";
import { constant, primitive, type Value } from "../../../compiler/ir/value.ts";
import {
  absolute,
  formatOf,
  fromBits,
  signBits,
  toBits,
  withSign,
} from "../../../compiler/numerics/format.ts";
import type { DivisionResult } from "../../../compiler/numerics/integer_division.ts";
import { isBelow } from "../../../compiler/numerics/math/steps.ts";
import { softFmod } from "../../../compiler/numerics/soft_float.ts";

type Binary = (x: Value, y: Value) => Value;

const floor = (x: Value): Value => primitive("floor", [x], x.type);

/** Veltkamp's split into two floats of half the length, whose products are exact. */
function split(x: Value): [high: Value, low: Value] {
  const scaled = x.mul(2 ** ((formatOf(x.type).fractionBits >> 1) + 1) + 1), high = scaled.sub(scaled.sub(x));
  return [high, x.sub(high)];
}

/** `x - whole * y`, rounded once, by Dekker's product. */
function lessMultiple(x: Value, whole: Value, y: Value): Value {
  const product = whole.mul(y), [q, qLow] = split(whole), [d, dLow] = split(y);
  return x.sub(product).sub(q.mul(d).sub(product).add(q.mul(dLow)).add(qLow.mul(d)).add(qLow.mul(dLow)));
}

/** Whether flooring moves the quotient, given what truncating leaves over. */
function wraps(rest: Value, y: Value): Value {
  return rest.ne(0).and(rest.lt(0).xor(y.lt(0)));
}

const anyFmod: Binary = (x, y) => fromBits(x.type, softFmod(toBits(x), toBits(y)));

const anyRemainder: Binary = (x, y) => {
  const rest = anyFmod(x, y);
  return withSign(absolute(rest.add(wraps(rest, y).select(y, 0))), signBits(y));
};

/** Python's steps, from the result of `fmod`. */
function anyFloorDivide(x: Value, y: Value, rest: Value): Value {
  const byZero = y.eq(0), one = constant(x.type, 1);
  const truncated = byZero.select(x, x.sub(rest)).div(y), near = truncated.sub(wraps(rest, y).select(one, 0));
  const below = floor(near), whole = below.add(near.sub(below).gt(0.5).select(one, 0));
  const zero = fromBits(x.type, signBits(x).xor(signBits(y)));
  return byZero.select(truncated, near.eq(0).select(zero, whole));
}

/** With `fused`, the target rounds a fast product and the difference after it as one. */
export function floatDivisions(fused: boolean): Record<DivisionResult, Binary> {
  /** It is right where `isRare` is false, which takes a quotient below 2^`bits`. */
  function floored(x: Value, y: Value, bits: number): Record<"quotient" | "remainder" | "isRare", Value> {
    const { fractionBits, bias } = formatOf(x.type), reach = 2 ** (bias - 2 * fractionBits - 2);
    // It is right, or one too large. The rest is taken with the divisor's sign turned to plus.
    const guess = floor(x.div(y)), size = absolute(y), turned = fromBits(x.type, toBits(x).xor(signBits(y)));
    const rest = fused ? turned.fastSub(guess.fastMul(size)) : lessMultiple(turned, guess, size);
    const isOver = rest.lt(0);
    return {
      quotient: guess.sub(isOver.select(constant(x.type, 1), 0)),
      remainder: absolute(rest.add(isOver.select(size, 0))),
      isRare: isBelow(guess, 2 ** bits).and(size.lt(reach).and(size.gt(1 / reach))).not(),
    };
  }

  const fmod: Binary = defineFunction("fmod", (x, y) => {
    const { remainder, isRare } = floored(absolute(x), absolute(y), formatOf(x.type).fractionBits);
    return unless(isRare, withSign(remainder, signBits(x)), () => anyFmod(x, y));
  });
  return {
    fmod,
    remainder(x, y) {
      const { remainder, isRare } = floored(x, y, formatOf(x.type).fractionBits);
      return unless(isRare, withSign(remainder, signBits(y)), () => anyRemainder(x, y));
    },
    floorDivide(x, y) {
      // Nearer the end of the significand, Python's own roundings show.
      const { quotient, isRare } = floored(x, y, formatOf(x.type).fractionBits - 2);
      return unless(isRare, quotient, () => anyFloorDivide(x, y, fmod(x, y)));
    },
  };
}
