// Sums and products of floats that stay accurate at any length, and at both ends of the range.
import type { DType } from "../dispatch/dtype.ts";
import { type Fold, simpleFold } from "./folds.ts";
import { defineFunction, unless } from "./ir/control.ts";
import { constant, type Value } from "./ir/value.ts";
import {
  absolute,
  formatOf,
  formatOfWord,
  fromBits,
  isFinite,
  isZero,
  magnitudeBits,
  signBits,
  toBits,
} from "./numerics/format.ts";

type Term = (element: Value) => Value;

/** Each merge keeps its own rounding error, so the total's error is that of 32 steps at any length. */
export function floatSum(type: DType, term: Term = (x) => x): Fold {
  const add = (sum: Value, element: Value): Value => sum.fastAdd(term(element.cast(type)).pin());
  return {
    identity: [constant(type, 0), constant(type, 0)],
    step: ([sum, error], element) => [add(sum, element), error],
    merge([a, errorA], [b, errorB]) {
      const ordered = magnitudeBits(a).ge(magnitudeBits(b));
      const large = ordered.select(a, b).pin(),
        small = ordered.select(b, a).pin(),
        sum = large.fastAdd(small).pin();
      const lost = small.fastSub(sum.fastSub(large).pin()).pin();
      return [sum, errorA.fastAdd(errorB).pin().fastAdd(lost)];
    },
    // Beside an infinite sum the error is NaN.
    finish: ([sum, error]) => isFinite(sum).select(sum.fastAdd(error), sum).pin(),
    shallow: {
      identity: [constant(type, 0)],
      step: ([sum], element) => [add(sum, element)],
      merge: ([a], [b]) => [a.fastAdd(b).pin()],
      finish: ([sum]) => sum,
    },
  };
}

type Choice = (sums: Value[], count: Value) => Value;

/** Of folds whose states have one length. */
function sideBySide(folds: readonly Fold[], choose: Choice): Fold {
  const { length } = folds[0].identity;
  const own = (state: Value[], i: number): Value[] => state.slice(i * length, (i + 1) * length);
  return {
    identity: folds.flatMap(({ identity }) => identity),
    step: (state, element, index) => folds.flatMap((fold, i) => fold.step(own(state, i), element, index)),
    merge: (a, b) => folds.flatMap((fold, i) => fold.merge(own(a, i), own(b, i))),
    finish: (state, count) => choose(folds.map((fold, i) => fold.finish(own(state, i), count)), count),
  };
}

/** One sum for each term. No one scale suits all data, and a second pass would halve the speed. */
function sumsAtScales(type: DType, terms: readonly Term[], choose: Choice): Fold {
  const folds = terms.map((term) => floatSum(type, term));
  return { ...sideBySide(folds, choose), shallow: sideBySide(folds.map(({ shallow }) => shallow!), choose) };
}

/**
 * `x` times a power of two, also where `x` is a subnormal float32, which the hardware's product might take for 0.
 * `unit` holds the bits of the least normal number times that power.
 */
export function scaledExactly(x: Value, scale: Value, unit: Value): Value {
  const withLeadingOne = fromBits(x.type, toBits(x).or(unit));
  return magnitudeBits(x).lt(formatOf(x.type).leadingOne)
    .select(withLeadingOne.fastSub(fromBits(x.type, signBits(x).or(unit))), x.fastMul(scale));
}

function lifted(x: Value, exponent: number): Value {
  if (x.type === "float64") return x.fastMul(2 ** exponent);
  const unit = BigInt(exponent + 1) * formatOf(x.type).leadingOne;
  return scaledExactly(x, constant(x.type, 2 ** exponent), constant("uint32", unit));
}

/** No count reaches this, so a sum of terms that are divided by it stays in range. */
export const ABOVE_COUNTS = 2 ** 32;

/** The largest number in the place of anything beyond it. Rounding may carry a mean of finite numbers there. */
export function belowInfinity(x: Value): Value {
  return fromBits(x.type, signBits(x).or(magnitudeBits(x).min(formatOf(x.type).infinity - 1n)));
}

/** `divide` gives a sum over the count, rounded to `type`. */
export function floatMean(type: DType, divide: (sum: Value, count: Value) => Value): Fold {
  const lift = type === "float32" ? 64 : 0;
  const terms: Term[] = [(x) => lift ? lifted(x, lift) : x, (x) => x.fastMul(1 / ABOVE_COUNTS)];
  return sumsAtScales(type, terms, ([usual, lowered], count) => {
    const fits = isFinite(usual);
    const mean = divide(fits.select(usual, lowered), count)
      .mul(fits.select(constant(type, 2 ** -lift), ABOVE_COUNTS));
    return isFinite(lowered).select(belowInfinity(mean), mean);
  });
}

export const square: Term = (x) => x.fastMul(x);

/** Whether a sum of squares is so small that terms which underflowed might count. */
export function isTinySum(sum: Value): Value {
  return sum.lt(2 ** (-(formatOf(sum.type).bias + 1) * 9 / 16));
}

/** Squares span twice the exponents that a float has, and a sum needs room besides: that takes three scales. */
export function floatRootSumOfSquares(type: DType): Fold {
  const range = formatOf(type).bias + 1, lift = range * 3 / 4, drop = range / 2 + 2;
  const terms: Term[] = [
    square,
    (x) => square(lifted(absolute(x), lift).pin()),
    // The 64 is nothing beside a sum that overflows. It keeps these squares normal, since subnormals are slow.
    (x) => square(absolute(x).fastAdd(64).fastMul(2 ** -drop).pin()),
  ];
  return sumsAtScales(type, terms, ([usual, raised, lowered]) => {
    const isTiny = isTinySum(usual), fits = isFinite(usual);
    const pick = (ifTiny: Value, ifUsual: Value, ifHuge: Value): Value =>
      isTiny.select(ifTiny, fits.select(ifUsual, ifHuge));
    const [down, none, up] = [-lift, 0, drop].map((exponent) => constant(type, 2 ** exponent));
    return pick(raised, usual, lowered).sqrt().mul(pick(down, none, up));
  });
}

const combineBeyondRange = defineFunction("combineBeyondRange", (a: Value, b: Value): Value => {
  const { type, sign, infinity } = formatOfWord(a), overflowed = infinity + 1n;
  const marked = [a, b].map((bits) => bits.and(sign - 1n).eq(overflowed));
  // Two below the pattern is the largest number.
  const [x, y] = [a, b].map((bits, i) => fromBits(type, marked[i].select(bits.sub(2), bits)).pin());
  const product = x.fastMul(y).pin();
  return isFinite(x).and(isFinite(y)).and(isZero(product).not())
    .select(signBits(product).or(overflowed), toBits(product));
});

/**
 * A product of floats in any order. It runs on their bits, with a pattern of its own for one that has overflowed:
 * times zero that gives zero, where a true infinity gives NaN.
 */
export const FLOAT_PRODUCT = {
  enter(x: Value): Value {
    const { infinity, nan } = formatOf(x.type);
    return magnitudeBits(x).gt(infinity).select(nan, toBits(x));
  },
  combine(a: Value, b: Value): Value {
    const { type } = formatOfWord(a),
      product = fromBits(type, a).pin().fastMul(fromBits(type, b).pin()).pin();
    // The pattern is a NaN.
    return unless(isFinite(product).not(), toBits(product), () => combineBeyondRange(a, b));
  },
  leave(bits: Value): Value {
    const { type, sign, infinity } = formatOfWord(bits);
    return fromBits(type, bits.and(sign - 1n).eq(infinity + 1n).select(bits.sub(1), bits));
  },
};

export function floatProduct(type: DType): Fold {
  const { word, one } = formatOf(type), { enter, combine, leave } = FLOAT_PRODUCT;
  return {
    ...simpleFold(constant(word, one), combine, (x) => enter(x.cast(type))),
    finish: ([bits]) => leave(bits),
  };
}
