// Floor division and both remainders of integers of up to 32 bits. There is no vector instruction for any,
// but float division is exact enough.
import { isSigned } from "../../../dispatch/dtype.ts";
import { bitsOfType } from "../../../compiler/ir/primitives.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { formatOf, signBits, toBits, withSign } from "../../../compiler/numerics/format.ts";
import type { DivisionResult } from "../../../compiler/numerics/integer_division.ts";

/**
 * Half a unit more puts the quotient so far from any whole number that a rounded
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
