// Philox4x32-10, of Salmon, Moraes, Dror and Shaw.
import { sizeOf } from "../../dispatch/layout.ts";
import type { ScalarOperand } from "../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../dispatch/stubs.ts";
import type { CpuKernel } from "./elementwise.ts";

/** The upper word of a product of two words. The float product is off by far less than the 2^31 that would show. */
function upperWord(a: number, b: number): number {
  return ((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) * 2 ** -32 + 0.5 >>> 0;
}

/** Replaces the counter in four words from `at` on by its random block. */
export function philox(words: Uint32Array, at: number, key0: number, key1: number): void {
  let a = words[at] | 0, b = words[at + 1] | 0, c = words[at + 2] | 0, d = words[at + 3] | 0;
  for (let round = 0; round < 10; round++) {
    const first = upperWord(c, 0xcd9e8d57) ^ b ^ key0, third = upperWord(a, 0xd2511f53) ^ d ^ key1;
    b = Math.imul(c, 0xcd9e8d57);
    d = Math.imul(a, 0xd2511f53);
    a = first;
    c = third;
    key0 = key0 + 0x9e3779b9 | 0;
    key1 = key1 + 0xbb67ae85 | 0;
  }
  words[at] = a;
  words[at + 1] = b;
  words[at + 2] = c;
  words[at + 3] = d;
}

/** Words are made this many at a time, so that they stay in the cache. */
const BATCH_WORDS = 4096;

function scaleToWords(words: Uint32Array, into: Uint32Array, range: number): void {
  for (let i = 0; i < into.length; i++) {
    const low = words[2 * i], high = words[2 * i + 1];
    const carries = (Math.imul(high, range) >>> 0) + upperWord(low, range) >= 2 ** 32;
    into[i] = range === 2 ** 32 ? high : upperWord(high, range) + (carries ? 1 : 0);
  }
}

function scaleToPairs(pairs: BigUint64Array, into: BigUint64Array, range: bigint): void {
  for (let i = 0; i < into.length; i++) into[i] = (pairs[2 * i + 1] << 64n | pairs[2 * i]) * range >> 128n;
}

export const randomWords: CpuKernel<RandomAttributes> = ({ inputs, outputs: [output], attributes }) => {
  const [seed, largest] = (inputs as ScalarOperand[]).map(({ value }) => BigInt(value));
  const key0 = Number(seed & 0xffffffffn) | 0, key1 = Number(seed >> 32n) | 0;
  const { memory } = output.storage, wide = output.dtype === "uint64", spent = largest === undefined ? 1 : 2;
  const total = sizeOf(output.shape) * (wide ? 2 : 1), words = new Uint32Array(BATCH_WORDS);
  for (let done = 0, block = 0; done < total; done += BATCH_WORDS / spent) {
    const count = Math.min(BATCH_WORDS / spent, total - done);
    for (let at = 0; at < count * spent; at += 4) {
      words[at] = block++;
      words[at + 1] = words[at + 3] = 0;
      words[at + 2] = attributes.stream;
      philox(words, at, key0, key1);
    }
    const into = new Uint32Array(memory, 4 * done, count);
    if (largest === undefined) into.set(words.subarray(0, count));
    else if (!wide) scaleToWords(words, into, Number(largest) + 1);
    else {scaleToPairs(
        new BigUint64Array(words.buffer),
        new BigUint64Array(memory, 4 * done, count / 2),
        largest + 1n,
      );}
  }
};
