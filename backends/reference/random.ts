// Random words, of any bits or scaled to a range.
import { sizeOf } from "../../dispatch/layout.ts";
import { fillWithBlocks, upperWord } from "../../dispatch/philox.ts";
import type { ScalarOperand } from "../../dispatch/scalar.ts";
import type { RandomAttributes } from "../../dispatch/stubs.ts";
import { elementsOf, layoutOf, type ReferenceKernel } from "./elements.ts";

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

export const randomWords: ReferenceKernel<RandomAttributes> = (
  { inputs: [key, bound], outputs: [output], attributes: { stream } },
) => {
  const keys = elementsOf(key), { shape: [rows = 1], strides: [step = 0], offset } = layoutOf(key);
  const range = bound && BigInt((bound as ScalarOperand).value) + 1n;
  const { memory } = output.storage, wide = output.dtype === "uint64", spent = bound ? 2 : 1;
  const total = sizeOf(output.shape) / rows * (wide ? 2 : 1), words = new Uint32Array(BATCH_WORDS);
  for (let row = 0; row < rows; row++) {
    const seed = BigInt(keys[offset + row * step]);
    for (let done = 0; done < total; done += BATCH_WORDS / spent) {
      const count = Math.min(BATCH_WORDS / spent, total - done), at = 4 * (row * total + done);
      fillWithBlocks(words.subarray(0, Math.ceil(count * spent / 4) * 4), seed, stream, done * spent / 4);
      if (!bound) new Uint32Array(memory, at, count).set(words.subarray(0, count));
      else if (!wide) scaleToWords(words, new Uint32Array(memory, at, count), Number(range));
      else scaleToPairs(new BigUint64Array(words.buffer), new BigUint64Array(memory, at, count / 2), range);
    }
  }
};
