// sin, cos and tan. The argument becomes a count of quarter turns and a rest within ±π/4.
import { defineFunction, when } from "../../ir/control.ts";
import { variable } from "../../ir/memory.ts";
import { constant, join, type Value } from "../../ir/value.ts";
import { absolute, formatOf, fromBits, isFinite, toBits } from "../format.ts";
import { scaledToBits } from "../significand.ts";
import { QUARTER_PI_BITS, SPLITS, TWO_OVER_PI } from "./coefficients.ts";
import {
  byType,
  isBelow,
  mulAdd,
  nearestWhole,
  negateIf,
  oddResult,
  polynomial,
  runOf,
  times,
  type Unary,
} from "./steps.ts";
import { normalized, orderedSum, rounded, type Wide, wideProduct, wideQuotient, withTail } from "./wide.ts";

interface Angle extends Required<Wide> {
  /** A uint32, of which the two lowest bits count. */
  readonly quarters: Value;
}

/** Cody and Waite's reduction: subtracts a multiple of π/2 in parts, of which all but the last are exact. */
function reduceSmall(a: Value): Angle {
  const [first, second, third, last] = byType<readonly number[]>(a.type, SPLITS.halfPi);
  const { float: count, integer } = nearestWhole(a, 2 / Math.PI);
  // The sum is exact even where the rest is the smaller, since it is a multiple of the other's last place.
  const { high, low } = orderedSum(mulAdd(count, -second, mulAdd(count, -first, a)), times(count, -third));
  return { quarters: integer.bitcast("uint32"), high, low: mulAdd(count, -last, low) };
}

/** Three words of 2/π, each as wide as `a`, from the first bit that is not worth whole turns in their product. */
function bitsFor(a: Value): Value[] {
  const { type, bias, fractionBits, wordBits } = formatOf(a.type),
    bits = type === "float32" ? TWO_OVER_PI.slice(0, 9) : TWO_OVER_PI;
  const start = toBits(a).shr(fractionBits).cast("uint32").sub(bias + fractionBits - 62);
  const shift = start.and(31), back = shift.xor(31);
  const loaded = runOf("uint32", bits, start.shr(5), 3 * wordBits / 32 + 1);
  const words = loaded.slice(1).map((next, i) => loaded[i].shl(shift).or(next.shr(1).shr(back)));
  return type === "float32" ? words : [0, 2, 4].map((i) => join("uint64", words[i + 1], words[i]));
}

/** Payne and Hanek's reduction: multiplies by 2/π in integers, and keeps two words around the point. */
function reduceLarge(a: Value): Angle {
  const format = formatOf(a.type), { type, word, wordBits, fractionBits, leadingOne, sign } = format;
  const significand = toBits(a).and(leadingOne - 1n).or(leadingOne), [first, second, third] = bitsFor(a);
  const carried = significand.mulHigh(third), lower = significand.mul(second).add(carried);
  const upper = significand.mul(first).add(significand.mulHigh(second)).add(lower.lt(carried).cast(word));

  // From half a quarter on, the rest is counted back from the next one.
  const fraction = upper.shl(2).or(lower.shr(wordBits - 2)), negative = fraction.ge(sign);
  const flip = negative.select(constant(word, -1), 0),
    top = fraction.xor(flip),
    next = lower.shl(2).xor(flip);
  // No float is so near a multiple of π/2 that the top word is zero.
  const zeros = top.leadingZeros(), leading = top.shl(zeros).or(next.shr(1).shr(zeros.xor(wordBits - 1)));
  const radians = leading.mulHigh(QUARTER_PI_BITS >> BigInt(64 - wordBits));
  const scale = constant("int32", 1 - wordBits).sub(zeros.cast("int32"));
  const toFloat = (integer: Value): Value =>
    negateIf(negative, fromBits(type, scaledToBits(format, integer, scale)));
  const spare = (1n << BigInt(wordBits - 1 - fractionBits)) - 1n;
  return {
    quarters: upper.shr(wordBits - 2).cast("uint32").add(negative.cast("uint32")),
    high: toFloat(radians.and(~spare)),
    low: toFloat(radians.and(spare).or(1)),
  };
}

/** Reduces |x|. Infinity and NaN give some angle. */
function reduce(x: Value): Angle {
  const a = absolute(x), small = reduceSmall(a);
  const quarters = variable(small.quarters), high = variable(small.high), low = variable(small.low);
  when(isBelow(x, byType(x.type, { float32: 2 ** 12, float64: 2 ** 20 })).not(), () => {
    const large = reduceLarge(a);
    quarters.set(large.quarters);
    high.set(large.high);
    low.set(large.low);
  });
  return { quarters: quarters.get(), high: high.get(), low: low.get() };
}

/** The sine of a rest, given its rounded value and that one's square. */
function sineOfRest({ high, low }: Required<Wide>, r: Value, z: Value): Wide {
  return { high, low: mulAdd(times(r, z), polynomial("sin", z), low) };
}

function sine(angle: Angle): Value {
  const { quarters } = angle, r = rounded(angle), z = times(r, r);
  const cosine = mulAdd(z, mulAdd(z, polynomial("cos", z), -0.5), 1);
  const value = quarters.and(1).eq(0).select(rounded(sineOfRest(angle, r, z)), cosine);
  return negateIf(quarters.and(2).ne(0), value);
}

export const sin: Unary = defineFunction(
  "sin",
  (x) => oddResult(x, isFinite(x).select(sine(reduce(x)), NaN)),
);

export const cos: Unary = defineFunction("cos", (x) => {
  const angle = reduce(x);
  return isFinite(x).select(sine({ ...angle, quarters: angle.quarters.add(1) }), NaN);
});

export const tan: Unary = defineFunction("tan", (x) => {
  const angle = reduce(x), rest = orderedSum(angle.high, angle.low), odd = angle.quarters.and(1).ne(0);
  const square = wideProduct(rest, rest), z = rounded(square);
  // The low part of the rest counts by the sine's slope.
  const s = normalized(
    sineOfRest({ high: rest.high, low: times(rest.low, mulAdd(z, -0.5, 1)) }, rest.high, z),
  );
  const tail = mulAdd(times(z, z), polynomial("cos", z), times(square.low, -0.5));
  const c = normalized(withTail(orderedSum(constant(x.type, 1), times(square.high, -0.5)), tail));
  const pick = (a: Wide, b: Wide): Wide => ({
    high: odd.select(a.high, b.high),
    low: odd.select(a.low!, b.low!),
  });
  return oddResult(x, isFinite(x).select(negateIf(odd, rounded(wideQuotient(pick(c, s), pick(s, c)))), NaN));
});
