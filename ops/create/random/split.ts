// Makes seeds from a seed.
import { rangeError } from "../../../dispatch/errors.ts";
import { fillWithBlocks } from "../../../dispatch/philox.ts";
import { checkCount } from "../../core/arguments.ts";
import { withTemporaries } from "../../core/ownership.ts";
import { isTensor, type Tensor, viewOf } from "../../core/tensor.ts";
import type { Seed } from "./options.ts";
import { checkSeed, draw, STREAMS } from "./source.ts";

/** As many as `unstack` gives, so that a number and a tensor are refused alike. */
const MAX_SEEDS = 2 ** 20;

export function split(given: Seed, asked: number): bigint[] | Tensor[] {
  const seed = checkSeed(given), count = checkCount("the count", asked);
  if (count > MAX_SEEDS) throw rangeError(`${count} seeds are more than the limit of ${MAX_SEEDS}`);
  if (isTensor(seed)) {
    const { backend } = viewOf(seed).storage;
    return withTemporaries(() => draw({ backend, seed, shape: [count] }, "split", "uint64").unstack());
  }
  const words = new Uint32Array(4 * Math.ceil(count / 2));
  fillWithBlocks(words, seed, STREAMS.split, 0);
  return [...new BigUint64Array(words.buffer, 0, count)];
}
