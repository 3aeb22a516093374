// Floor division and the remainder of 64-bit integers, in fewer steps than by magnitudes.
import { divideIntegers } from "../../../compiler/numerics/integer_division.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";

const onesIf = (condition: Value): Value => condition.select(constant("uint64", 2n ** 64n - 1n), 0);

/** As `divideIntegers`. */
export const divideWide: typeof divideIntegers = (result, x, y, divide = (a, b) => a.div(b)) => {
  if (x.type !== "int64" || result === "fmod") return divideIntegers(result, x, y, divide);
  const [dividend, divisor] = [x, y].map((value) => value.cast("uint64"));
  const sign = onesIf(y.lt(0)), magnitude = divisor.xor(sign).sub(sign).max(1);
  // For a negative x and a positive y, floor(x / y) is ~(~x / y). A negative y first negates x, which is ~(x - 1).
  const below = onesIf(x.lt(y.lt(0).cast("int64")));
  const quotient = divide(dividend.add(sign).xor(below), magnitude).xor(below.xor(sign));
  return y.eq(0).select(0, result === "floorDivide" ? quotient : dividend.sub(quotient.mul(divisor))).cast(
    "int64",
  );
};
