// How terms become words that integer atomics can add. A float is put in fixed point, scaled by the largest
// exponent among the terms of its slot. So no thread retries, however many collide, and their order does not matter.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { constant, join, type Value } from "../../../../compiler/ir/value.ts";
import {
  formatOf,
  fromBits,
  hasSign,
  isFinite,
  isNan,
  magnitudeBits,
  toBits,
} from "../../../../compiler/numerics/format.ts";
import { exponentOf, significandOf } from "../../../../compiler/numerics/soft_float.ts";
import { fromWords, toWords } from "../../numerics/words.ts";
import type { Formula } from "../../../../compiler/program.ts";

/** A float's total has a word more than the float, which leaves room for 2^31 terms and a sign. */
export function wordsOfTotal(dtype: DType): number {
  return DTYPES[dtype].bytes / 4 + (isFloat(dtype) ? 1 : 0);
}

/** The biased exponent, at least 1. Only -0, which changes no sum, has scale 0. */
export function scaleOf(term: Value): Value {
  return toBits(term).eq(formatOf(term.type).sign).select(0, exponentOf(magnitudeBits(term)));
}

/** Low word first, in two's complement. A slot with an infinite scale counts what pulls it up, and down. */
export function toFixedPoint(term: Value, scale: Value): Value[] {
  const { fractionBits, wordBits, bias } = formatOf(term.type);
  const drop = scale.sub(scaleOf(term)), negative = hasSign(term);
  const kept = drop.lt(wordBits).select(
    significandOf(magnitudeBits(term)).shl(wordBits - 1 - fractionBits).shr(drop.min(wordBits - 1)),
    0,
  );
  const words = [
    ...toWords(negative.select(kept.neg(), kept)),
    negative.and(kept.ne(0)).select(0xffffffff, 0),
  ];
  const pulls = [negative.not(), negative].map((way) =>
    isNan(term).or(way.and(isFinite(term).not())).cast("uint32")
  );
  return words.map((word, i) => scale.eq(2 * bias + 1).select(pulls[i] ?? 0, word));
}

function fromFixedPoint(type: DType, scale: Value, [low, middle, high]: Value[]): Value {
  const { fractionBits, wordBits, word, bias, sign, infinity, nan } = formatOf(type);
  const whole = high
    ? join("int64", middle, high).cast(type).mul(2 ** 32).add(low.cast(type))
    : join("int64", low, middle).cast(type);
  const finite = whole.mul(2 ** (1 - wordBits)).mul(fromBits(type, scale.cast(word).shl(fractionBits)));
  const special = middle.eq(0).select(infinity, low.eq(0).select(sign | infinity, constant(word, nan)));
  return fromBits(type, scale.eq(0).select(sign, scale.eq(2 * bias + 1).select(special, toBits(finite))));
}

/** A slot's total, from its words and, for a float, its scale after them. */
export const finishTotal: Formula = {
  name: "finishTotal",
  build: (args, type) =>
    isFloat(type) ? fromFixedPoint(type, args.at(-1)!, args.slice(0, -1)) : fromWords(type, args),
};
