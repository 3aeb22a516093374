// Rounds floats to whole numbers, on their bits.
import { defineFamily } from "../../../compiler/ir/control.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { formatOf, fromBits, hasSign, magnitudeBits, signBits } from "../../../compiler/numerics/format.ts";

export type Rounding = "floor" | "ceil" | "trunc" | "round";

/** Exact for every float type. `round` ties to even. */
export const toWhole: (rounding: Rounding, x: Value) => Value = defineFamily(
  "whole",
  (rounding: Rounding, x: Value) => {
    const { word, fractionBits, bias, one, leadingOne } = formatOf(x.type), magnitude = magnitudeBits(x);
    const exponent = magnitude.shr(fractionBits).cast("uint32").sub(bias).min(fractionBits);
    // The bits below the point. Large values, infinities and NaN have none.
    const fraction = constant(word, leadingOne - 1n).shr(exponent);
    let increment: Value, reachesOne: Value;
    if (rounding === "round") {
      // Between 1 and 2 the bit that tells odd from even is the exponent's lowest, which is set, as it should be.
      const odd = magnitude.and(fraction.add(1)).ne(0).and(fraction.ne(0));
      increment = fraction.shr(1).add(odd.cast(word));
      reachesOne = magnitude.gt(one - leadingOne);
    } else {
      const outward = rounding === "trunc"
        ? constant("bool", false)
        : rounding === "floor"
        ? hasSign(x)
        : hasSign(x).not();
      increment = outward.select(fraction, 0);
      reachesOne = outward.and(magnitude.ne(0));
    }
    const whole = magnitude.lt(one).select(
      reachesOne.select(constant(word, one), 0),
      magnitude.add(increment).and(fraction.not()),
    );
    return fromBits(x.type, whole.or(signBits(x)));
  },
);
