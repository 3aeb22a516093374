// e^a + e^b - 1 where the powers add up to nearly 1, so that floats would lose most of the difference. It is
// worked out in integers of twice a float's width.
import { forRange } from "../../ir/control.ts";
import { variable } from "../../ir/memory.ts";
import { bitsOfType } from "../../ir/primitives.ts";
import { constant, type Value } from "../../ir/value.ts";
import { formatOf, fromBits, toBits } from "../format.ts";
import { scaledToBits } from "../significand.ts";
import { LN2_BITS } from "./coefficients.ts";
import { decompose, nearestWhole, negateIf } from "./steps.ts";

/** Two unsigned words, with the point after the highest bit. Arithmetic wraps at 2. */
interface Fixed {
  readonly high: Value;
  readonly low: Value;
}

const ONE = 1n << 127n;

/** From a number times 2^127. */
function fixedConstant(word: "uint32" | "uint64", bits: bigint): Fixed {
  const width = BigInt(bitsOfType(word));
  return { high: constant(word, bits >> 128n - width), low: constant(word, bits >> 128n - 2n * width) };
}

function fixedVariable(initial: Fixed): { get(): Fixed; set(value: Fixed): void } {
  const high = variable(initial.high), low = variable(initial.low);
  return {
    get: () => ({ high: high.get(), low: low.get() }),
    set(value) {
      high.set(value.high);
      low.set(value.low);
    },
  };
}

function pick(condition: Value, a: Fixed, b: Fixed): Fixed {
  return { high: condition.select(a.high, b.high), low: condition.select(a.low, b.low) };
}

function subtract(a: Fixed, b: Fixed): Fixed {
  return { high: a.high.sub(b.high).sub(a.low.lt(b.low).cast(a.low.type)), low: a.low.sub(b.low) };
}

/** Short by a few of the last place. */
function multiply(a: Fixed, b: Fixed): Fixed {
  const { type } = a.high, first = a.high.mul(b.high);
  const second = first.add(a.high.mulHigh(b.low)), low = second.add(a.low.mulHigh(b.high));
  const high = a.high.mulHigh(b.high).add(second.lt(first).cast(type)).add(low.lt(second).cast(type));
  return { high: high.shl(1).or(low.shr(bitsOfType(type) - 1)), low: low.shl(1) };
}

/** By an int32 that is not negative. */
function shiftRight({ high, low }: Fixed, places: Value): Fixed {
  const width = bitsOfType(high.type), count = places.min(2 * width - 1).bitcast("uint32");
  const within = count.and(width - 1), top = high.shr(within), far = count.ge(width);
  const bottom = low.shr(within).or(high.shl(1).shl(within.xor(width - 1)));
  return { high: far.select(0, top), low: far.select(top, bottom) };
}

/** |x| as a fraction in [1, 2) and an exponent, and as it wraps. */
function toFixed(x: Value): { fraction: Fixed; exponent: Value; wrapped: Fixed } {
  const { word, wordBits, fractionBits, sign } = formatOf(x.type), { fraction, exponent } = decompose(x);
  const high = toBits(fraction).shl(wordBits - 1 - fractionBits).or(sign), low = constant(word, 0);
  const raised = { high: high.shl(exponent.max(0).bitcast("uint32")), low };
  return { fraction: { high, low }, exponent, wrapped: shiftRight(raised, exponent.neg().max(0)) };
}

/** By a uint32. */
function timesCount({ high, low }: Fixed, count: Value): Fixed {
  const factor = count.cast(high.type);
  return { high: high.mul(factor).add(low.mulHigh(factor)), low: low.mul(factor) };
}

/** `factor * (1 - e^-x) / x`, for an x below 1.25. */
function timesSeries(factor: Fixed, x: Fixed): Fixed {
  const word = x.high.type === "uint64" ? "uint64" : "uint32", terms = word === "uint64" ? 32 : 20;
  // Each coefficient 1 / n! is a whole multiple of the last. Cutting that one short scales them all alike.
  let factorial = 1n;
  for (let n = 2; n <= terms; n++) factorial *= BigInt(n);
  const last = ONE / factorial & -1n << BigInt(128 - 2 * bitsOfType(word));
  const term = fixedVariable(fixedConstant(word, last)), sum = fixedVariable(fixedConstant(word, 0n));
  forRange(0, terms, 1, (done) => {
    sum.set(subtract(term.get(), multiply(x, sum.get())));
    term.set(timesCount(term.get(), constant("uint32", terms).sub(done)));
  });
  return multiply(factor, multiply(sum.get(), fixedConstant(word, ONE * ONE / (last * factorial))));
}

/** For -1.25 < a < 0 and b <= a, where e^b is within a small factor of -a. */
export function excessOfPowers(a: Value, b: Value): Value {
  const format = formatOf(a.type), { word, wordBits } = format;
  // 1 - e^a, over 2 to the exponent of a.
  const first = toFixed(a), lack = timesSeries(first.fraction, first.wrapped);

  // e^b is 2^-n e^-r, with r between 0 and 1.04.
  const n = nearestWhole(b, -Math.LOG2E).integer.sub(1).max(0);
  const octaves = timesCount(fixedConstant(word, LN2_BITS), n.bitcast("uint32"));
  const r = subtract(toFixed(b).wrapped, octaves),
    power = subtract(fixedConstant(word, ONE), timesSeries(r, r));

  const exponent = first.exponent.max(n.neg());
  const p = shiftRight(power, exponent.add(n)), q = shiftRight(lack, exponent.sub(first.exponent));
  const negative = p.high.eq(q.high).select(p.low.lt(q.low), p.high.lt(q.high));
  const { high, low } = subtract(pick(negative, q, p), pick(negative, p, q));
  const zeros = high.or(1).leadingZeros(), top = high.shl(zeros).or(low.shr(1).shr(zeros.xor(wordBits - 1)));
  const scale = exponent.sub(wordBits - 1).sub(zeros.cast("int32"));
  return negateIf(negative, fromBits(a.type, scaledToBits(format, top.or(top.eq(0).cast(word)), scale)));
}
