// Philox4x32-10, of Salmon, Moraes, Dror and Shaw.
import { repeat } from "../ir/control.ts";
import { variable } from "../ir/memory.ts";
import { constant, join, type Value } from "../ir/value.ts";

function philox(counter: readonly Value[], key: readonly Value[]): Value[] {
  const state = counter.map(variable);
  repeat(10, (round) => {
    const [a, b, c, d] = state.map((word) => word.get());
    const next = [
      c.mulHigh(0xcd9e8d57).xor(b).xor(key[0].add(round.mul(0x9e3779b9))),
      c.mul(0xcd9e8d57),
      a.mulHigh(0xd2511f53).xor(d).xor(key[1].add(round.mul(0xbb67ae85))),
      a.mul(0xd2511f53),
    ];
    next.forEach((word, i) => state[i].set(word));
  });
  return state.map((word) => word.get());
}

/** The whole part of `largest + 1` times the fraction whose digits are `high` and `low`. */
function scaleFraction(low: Value, high: Value, largest: Value): Value {
  const range = largest.add(1), middle = high.mul(range);
  const carry = middle.add(low.mulHigh(range)).lt(middle).cast(range.type);
  return range.eq(0).select(high, high.mulHigh(range).add(carry));
}

/** The elements that come from one counter's four words: of any bits, or half as many from 0 to `largest`. */
export function randomElements(
  dtype: "uint32" | "uint64",
  counter: Value,
  stream: Value,
  seed: Value,
  largest?: Value,
): Value[] {
  const zero = constant("uint32", 0),
    words = philox([counter, zero, stream, zero], [seed.low(), seed.high()]);
  const draws = dtype === "uint32" ? words : [0, 2].map((i) => join(dtype, words[i], words[i + 1]));
  return largest
    ? draws.flatMap((low, i) => i % 2 === 0 ? scaleFraction(low, draws[i + 1], largest) : [])
    : draws;
}
