// A stable sort of indices by their keys: by insertion for a few, else a byte at a time from the lowest.
import type { Keys } from "./keys.ts";

const MAX_INSERTION = 48;
const RADIX = 256;

/** Indices, each with one word of its key. */
interface Entries {
  readonly words: Int32Array;
  readonly indices: Int32Array;
}

function insertionSort({ words, indices }: Entries, count: number): void {
  for (let i = 1; i < count; i++) {
    const word = words[i], index = indices[i];
    let at = i;
    for (; at > 0 && words[at - 1] >>> 0 > word >>> 0; at--) {
      words[at] = words[at - 1];
      indices[at] = indices[at - 1];
    }
    words[at] = word;
    indices[at] = index;
  }
}

const counts = new Int32Array(RADIX);

/** Says whether it moved the entries, which it need not if they all have one byte at `shift`. */
function sortByByte({ words, indices }: Entries, to: Entries, count: number, shift: number): boolean {
  counts.fill(0);
  for (let i = 0; i < count; i++) counts[words[i] >>> shift & 255]++;
  if (counts[words[0] >>> shift & 255] === count) return false;
  for (let digit = 0, sum = 0; digit < RADIX; digit++) {
    const own = counts[digit];
    counts[digit] = sum;
    sum += own;
  }
  const { words: toWords, indices: toIndices } = to;
  for (let i = 0; i < count; i++) {
    const word = words[i], at = counts[word >>> shift & 255]++;
    toWords[at] = word;
    toIndices[at] = indices[i];
  }
  return true;
}

/** A bound that at least `keep` of a row's words are within, and seldom many more. */
function boundFor(words: Int32Array, start: number, end: number, keep: number): number {
  let least = 0, below = 0;
  for (let shift = 24;; shift -= 8) {
    const known = shift === 24 ? 0 : -1 << (shift + 8);
    counts.fill(0);
    for (let i = start; i < end; i++) if ((words[i] & known) === least) counts[words[i] >>> shift & 255]++;
    let digit = 0;
    while (below + counts[digit] < keep) below += counts[digit++];
    least |= digit << shift;
    if (shift === 0 || counts[digit] <= (end - start) / 16) return (least | ~(-1 << shift)) >>> 0;
  }
}

/** Sorts rows of one length, in memory that it keeps from row to row. */
export class RowSorter {
  #entries: Entries;
  #spare: Entries;

  constructor(readonly length: number) {
    this.#entries = { words: new Int32Array(length), indices: new Int32Array(length) };
    this.#spare = { words: new Int32Array(length), indices: new Int32Array(length) };
  }

  /** The indices within the row of keys at `start`, of which the first `keep` are in order. The next call reuses the array. */
  sort({ high, low }: Keys, start: number, keep: number): Int32Array {
    const { length } = this, { indices } = this.#entries;
    const selects = length > MAX_INSERTION && keep <= length / 4;
    const bound = selects ? boundFor(high, start, start + length, keep) : 2 ** 32 - 1;
    let count = 0;
    for (let i = 0; i < length; i++) if (high[start + i] >>> 0 <= bound) indices[count++] = i;
    if (low) this.#sortBy(low, start, count);
    this.#sortBy(high, start, count);
    return this.#entries.indices;
  }

  #sortBy(keys: Int32Array, start: number, count: number): void {
    const { words, indices } = this.#entries;
    for (let i = 0; i < count; i++) words[i] = keys[start + indices[i]];
    if (count <= MAX_INSERTION) return insertionSort(this.#entries, count);
    for (let shift = 0; shift < 32; shift += 8) {
      if (!sortByByte(this.#entries, this.#spare, count, shift)) continue;
      [this.#entries, this.#spare] = [this.#spare, this.#entries];
    }
  }
}
