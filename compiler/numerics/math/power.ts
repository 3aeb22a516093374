// pow, hypot and rsqrt.
import { isSigned } from "../../../dispatch/dtype.ts";
import { breakIf, defineFunction, loop } from "../../ir/control.ts";
import { variable } from "../../ir/memory.ts";
import { constant, type Value } from "../../ir/value.ts";
import {
  absolute,
  areOrdered,
  formatOf,
  fromBits,
  hasSign,
  isFinite,
  isZero,
  magnitudeBits,
  toBits,
} from "../format.ts";
import { boundedExponential, valueOf } from "./exponential.ts";
import { preciseLogarithm } from "./logarithm.ts";
import {
  type Binary,
  decompose,
  isBelow,
  limited,
  negateIf,
  scaled,
  shifted,
  times,
  type Unary,
} from "./steps.ts";
import { normalized, orderedSum, rounded, wideProduct, wideRoot } from "./wide.ts";

/** By squaring, with a round for each bit of the exponent. It wraps. */
export const integerPow: Binary = defineFunction("pow", (x, y) => {
  const negative = isSigned(y.type) ? y.lt(0) : constant("bool", false);
  // Of a negative exponent only the parity counts, and that only for a base of 1 or -1.
  const result = variable(constant(x.type, 1)),
    square = variable(x),
    left = variable(negative.select(y.and(1), y));
  loop(() => {
    const bits = left.get(), factor = square.get();
    breakIf(bits.eq(0));
    result.set(result.get().mul(bits.and(1).eq(0).select(1, factor)));
    square.set(factor.mul(factor));
    left.set(bits.shr(1));
  });
  return negative.and(x.ne(1)).and(x.ne(-1)).select(0, result.get());
});

/** For a y that is not zero. The infinities count as even. */
function parityOf(y: Value): { whole: Value; odd: Value } {
  const { word, bias, fractionBits, leadingOne } = formatOf(y.type), bits = magnitudeBits(y);
  const exponent = bits.shr(fractionBits).cast("uint32").sub(bias);
  const unit = constant(word, leadingOne).shr(exponent.min(fractionBits));
  const whole = isBelow(y, 1).not().and(bits.and(unit.sub(1)).eq(0));
  return { whole, odd: whole.and(exponent.le(fractionBits)).and(bits.or(leadingOne).and(unit).ne(0)) };
}

/**
 * exp(y log x). Where the true result is a float, the error before the last rounding is below half an ulp, so
 * that float is what comes out.
 */
export const floatPow: Binary = defineFunction("pow", (x, y) => {
  const { type, one } = formatOf(x.type), a = absolute(x);
  // At 2^70, every base but 1 already overflows or vanishes.
  const logarithm = normalized(wideProduct(preciseLogarithm(a), { high: limited(y, 2 ** 70) }));
  const ordinary = valueOf(boundedExponential(logarithm));

  const extreme = isZero(x).or(isFinite(x).not()), { whole, odd } = parityOf(y);
  const magnitude = extreme.select(isZero(x).eq(hasSign(y)).select(constant(type, Infinity), 0), ordinary);
  const defined = areOrdered(x, y).and(hasSign(x).not().or(whole).or(extreme));
  const result = defined.select(negateIf(hasSign(x).and(odd), magnitude), NaN);
  return isZero(y).or(toBits(x).eq(one)).select(1, result);
});

export const hypot: Binary = defineFunction("hypot", (x, y) => {
  const { type, infinity } = formatOf(x.type), a = magnitudeBits(x), b = magnitudeBits(y);
  const larger = fromBits(type, a.max(b)), smaller = fromBits(type, a.min(b));
  const p = decompose(larger),
    q = decompose(smaller),
    side = shifted(q.fraction, q.exponent.sub(p.exponent).max(-40));
  const root = wideRoot(orderedSum(times(p.fraction, p.fraction), times(side, side)));
  const result = isZero(smaller).or(isFinite(larger).not()).select(larger, scaled(rounded(root), p.exponent));
  return a.eq(infinity).or(b.eq(infinity)).select(Infinity, result);
});

/** Two exact operations, whose special cases are the right ones. */
export const rsqrt: Unary = (x) => constant(x.type, 1).div(x.sqrt());
