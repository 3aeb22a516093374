// The logarithms. Each takes its argument as 2^k (1 + f), with 1 + f between the roots of 1/2 and 2, and sums
// the series of log(1 + f) = 2 atanh(s), for s = f / (2 + f).
import { defineFunction, rarely, unless } from "../../ir/control.ts";
import { variable } from "../../ir/memory.ts";
import { constant, type Value } from "../../ir/value.ts";
import { formatOf, fromBits, hasSign, isZero, toBits } from "../format.ts";
import {
  decompose,
  isNanOrTiny,
  minus,
  mulAdd,
  plus,
  polynomial,
  roughQuotient,
  times,
  twoTo,
  type Unary,
} from "./steps.ts";
import {
  exactSum,
  normalized,
  orderedSum,
  rounded,
  type Wide,
  wideConstant,
  wideProduct,
  wideQuotient,
  withTail,
} from "./wide.ts";

interface Reduced {
  /** An int32. */
  readonly k: Value;
  readonly f: Value;
}

/** For a positive normal number. */
function reduceNormal(x: Value): Reduced {
  const { type, bias, fractionBits, one, leadingOne } = formatOf(x.type);
  const least = toBits(constant(type, Math.SQRT1_2)), bits = toBits(x).sub(least).add(one);
  return {
    k: bits.shr(fractionBits).cast("int32").sub(bias),
    f: minus(fromBits(type, bits.and(leadingOne - 1n).add(least)), 1),
  };
}

/** For a positive finite number. */
function reduce(x: Value): Reduced {
  const normal = variable(x), offset = variable(constant("int32", 0));
  rarely(toBits(x).lt(formatOf(x.type).leadingOne), () => {
    const { fraction, exponent } = decompose(x);
    normal.set(fraction);
    offset.set(exponent);
  });
  const { k, f } = reduceNormal(normal.get());
  return { k: k.add(offset.get()), f };
}

/** `k log(2) + x`, for an x below log(2) in magnitude. */
function addOctaves(k: Value, x: Required<Wide>): Wide {
  const count = k.fastCast(x.high.type), ln2 = wideConstant(count.type, "ln2");
  return withTail(orderedSum(times(count, ln2.high), x.high), mulAdd(count, ln2.low, x.low));
}

/** Within half an ulp, before its parts are added. */
function logarithm({ k, f }: Reduced): Wide {
  const s = roughQuotient(f, plus(f, 2)), z = times(s, s), halfSquare = times(times(f, f), 0.5);
  const series = mulAdd(z, polynomial("log", z), 1 / 3);
  // Written so that s, with its error, enters only the terms from f^3 on.
  const low = s.fastMul(mulAdd(plus(z, z), series, halfSquare)).fastSub(halfSquare).pin();
  return addOctaves(k, { high: f, low });
}

/** The logarithm of a positive finite number, good enough to be multiplied by a thousand (float32: a hundred). */
export function preciseLogarithm(x: Value): Wide {
  const { k, f } = reduce(x), third = wideConstant(x.type, "third");
  const s = wideQuotient({ high: f }, orderedSum(constant(x.type, 2), f));
  const square = wideProduct(s, s), z = rounded(square);
  const series = withTail(orderedSum(third.high, times(z, polynomial("log", z))), third.low);
  const tail = wideProduct(wideProduct(square, s), series);
  const half = orderedSum(s.high, tail.high), low = plus(half.low, plus(s.low, tail.low));
  return normalized(addOctaves(k, { high: plus(half.high, half.high), low: plus(low, low) }));
}

/** `log(x * 2^octaves)`, for an x whose high part is positive and normal. */
export function logOfWide(x: Wide, octaves?: Value): Value {
  const { type, bias } = formatOf(x.high.type), { k, f } = reduceNormal(x.high);
  const whole = x.low ? mulAdd(x.low, twoTo(type, k.min(bias - 1).neg()), f) : f;
  return rounded(logarithm({ k: octaves ? k.add(octaves) : k, f: whole }));
}

/** `usual`, unless x is zero, negative, infinite or NaN. */
function withSpecialCases(x: Value, usual: Value): Value {
  return unless(
    toBits(x).sub(1).ge(formatOf(x.type).infinity - 1n),
    usual,
    () => isZero(x).select(-Infinity, hasSign(x).select(NaN, x)),
  );
}

function inBase(name: string, factor: "log2e" | "log10e"): Unary {
  return defineFunction(name, (x) => {
    const natural = normalized(logarithm(reduce(x)));
    return withSpecialCases(x, rounded(wideProduct(natural, wideConstant(x.type, factor))));
  });
}

export const log: Unary = defineFunction("log", (x) => withSpecialCases(x, rounded(logarithm(reduce(x)))));
export const log2: Unary = inBase("log2", "log2e");
export const log10: Unary = inBase("log10", "log10e");

export const log1p: Unary = defineFunction("log1p", (x) => {
  const sum = exactSum(constant(x.type, 1), x);
  return isNanOrTiny(x, -formatOf(x.type).fractionBits - 2).select(
    x,
    withSpecialCases(sum.high, logOfWide(sum)),
  );
});
