// fmod, remainder and floor division of float32 and float64, as C and Python define them.
import { defineFunction, returnIf, unless } from "../../../compiler/ir/control.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { normalSignificand } from "./exact_float32.ts";
import {
  absolute,
  formatOf,
  fromBits,
  hasExponentIn,
  isZero,
  magnitudeBits,
  signBits,
  toBits,
  withSign,
} from "../../../compiler/numerics/format.ts";
import { correctStep, DIVISION_STEP_BITS, UNDERESTIMATE } from "../../../compiler/numerics/significand.ts";
import { softFmod } from "../../../compiler/numerics/soft_float.ts";
import { toWhole } from "./whole_numbers.ts";

type Binary = (x: Value, y: Value) => Value;

/** |x| = quotient * |y| + rest, exactly. */
interface ShortDivision {
  /** A uint32. */
  readonly quotient: Value;
  readonly rest: Value;
}

function divideShort(x: Value, y: Value): ShortDivision {
  const a = magnitudeBits(x), b = magnitudeBits(y), below = a.lt(b);
  const inverse = constant("float32", UNDERESTIMATE).fastDiv(absolute(y));
  // Beside 2^23 a number rounds to a whole one, which shows in the low bits.
  const estimate = toBits(absolute(x).fastMul(inverse).fastFloor().fastAdd(2 ** 23)).sub(0x4b000000);
  const dividend = normalSignificand(a).shl(a.shr(23).sub(b.shr(23)));
  const { digits, rest } = correctStep(dividend, normalSignificand(b), estimate);
  const lastPlace = b.and(0x7f800000).sub(23 << 23).bitcast("float32");
  return {
    quotient: below.select(0, digits),
    rest: below.select(absolute(x), rest.cast("int32").fastCast("float32").fastMul(lastPlace)),
  };
}

/** Takes the short way for the usual float32 operands: an ordinary divisor, and a quotient that one step finds. */
function shortOrGeneral(
  name: string,
  short: (x: Value, y: Value, d: ShortDivision) => Value,
  general: Binary,
): Binary {
  return defineFunction(name, (x, y) => {
    if (x.type !== "float32") return general(x, y);
    const fits = hasExponentIn(y, -64, 64).and(
      magnitudeBits(x).lt(magnitudeBits(y).add(DIVISION_STEP_BITS << 23)),
    );
    // Outside a branch, the work on a scalar divisor is shared by a thread's elements.
    return unless(fits.not(), short(x, y, divideShort(x, y)), () => general(x, y));
  });
}

/** Whether flooring moves the quotient, given what truncating leaves over. */
function wraps(rest: Value, x: Value, y: Value): Value {
  return isZero(rest).not().and(toBits(x).xor(toBits(y)).ge(formatOf(x.type).sign));
}

function generalFmod(x: Value, y: Value): Value {
  return fromBits(x.type, softFmod(toBits(x), toBits(y)));
}

export const floatFmod: Binary = shortOrGeneral(
  "fmod",
  (x, _, { rest }) => withSign(rest, signBits(x)),
  generalFmod,
);

function remainderBy(subtract: Binary): Binary {
  return shortOrGeneral("remainder", (x, y, { rest }) => {
    return withSign(wraps(rest, x, y).select(subtract(absolute(y), rest), rest), signBits(y));
  }, (x, y) => {
    const rest = generalFmod(x, y);
    return withSign(absolute(unless(wraps(rest, x, y), rest, () => rest.add(y))), signBits(y));
  });
}

/**
 * The divisor is ordinary, so the hardware's difference is right even if it flushes the rest. That is an exact
 * product, so fusing it changes nothing.
 */
export const floatRemainder: Binary = remainderBy((x, y) => x.fastSub(y));

/** For hardware that does not round to nearest even. */
export const floatRemainderAnyRounding: Binary = remainderBy((x, y) => x.sub(y));

export const floatFloorDivide: Binary = shortOrGeneral("floorDivide", (x, y, { quotient, rest }) => {
  // Python's steps cannot stray by a half from a quotient this small, so they give the true floor.
  const magnitude = quotient.add(wraps(rest, x, y).cast("uint32")).cast("int32").fastCast("float32");
  return withSign(magnitude, signBits(x).xor(signBits(y)));
}, (x, y) => {
  const rest = generalFmod(x, y), byZero = isZero(y);
  const truncated = byZero.select(x, x.sub(rest)).div(y);
  returnIf(byZero, () => truncated);
  const near = truncated.sub(wraps(rest, x, y).select(constant(x.type, 1), 0));
  returnIf(isZero(near), () => fromBits(x.type, signBits(x).xor(signBits(y))));
  const floor = toWhole("floor", near);
  return unless(near.sub(floor).gt(0.5), floor, () => floor.add(1));
});
