// What one workgroup does with its tile of a long row: find its digits, and order them in shared memory.
import { barrier, builtin, repeat } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { type KernelBuilder, WORKGROUP_SIZE } from "../define.ts";
import { declareKeys, type KeyType } from "./keys.ts";
import type { Job } from "./rows.ts";

/** A digit has 8 bits, so that each of its values has a thread. */
export const RADIX = WORKGROUP_SIZE;
/** Odd, so that threads that each read a run of this length meet in no bank. A tile and `RADIX` words fill 16 KiB. */
export const ITEMS = 15;
export const TILE = ITEMS * WORKGROUP_SIZE;
/** An entry is a digit above an element's slot in the tile. */
export const SLOT_BITS = 12;

export function tilesOf({ length }: Job): number {
  return Math.ceil(length / TILE);
}

/**
 * What a key's digit is. `RADIX` stands for none.
 * - `byte`: its byte at `shift`.
 * - `narrowing`: that byte if the higher ones are the threshold's, 0 if they are less, else none.
 * - `verdict`: 0 below the row's threshold, 1 at it, else none.
 */
export type DigitKind = "byte" | "narrowing" | "verdict";

export interface PassForm {
  readonly type: KeyType;
  readonly digit: DigitKind;
}

export interface Pass extends Job {
  readonly shift: number;
  /** Some bytes, as a bit for each. With them, the pass does nothing unless keys differ in one. */
  readonly onlyFor?: number;
  /** A key for each row. */
  readonly thresholds?: Binding;
}

export interface Tile {
  readonly row: Value;
  /** Its number in its row. */
  readonly index: Value;
  /** Where it starts in its row, and in the source. */
  readonly column: Value;
  readonly first: Value;
  readonly size: Value;
  /** The bits of this thread's elements. Slots past the row's end repeat its last. */
  load(): Memory;
  keyOf(bits: Value): Value;
  /** That of its row's first element. */
  keyOfRow(): Value;
  digitOf(bits: Value, slot: Value): Value;
  /** That of its first element, which all its threads agree on. */
  firstDigit(): Value;
}

/** Neighbouring threads take neighbouring slots. */
export function eachSlot(body: (item: Value, slot: Value) => void): void {
  repeat(ITEMS, (item) => body(item, item.mul(WORKGROUP_SIZE).add(builtin("thread"))));
}

export function declareTile<Args extends Pass>(k: KernelBuilder<Args>, { type, digit }: PassForm): Tile {
  const source = k.input("source", type, (pass) => pass.source.values), keyOf = declareKeys(k, type);
  const tiles = k.index("tiles", tilesOf), length = k.index("length", (pass) => pass.length);
  const shift = k.index("shift", (pass) => pass.shift);
  const row = builtin("workgroupIndex").div(tiles), index = builtin("workgroupIndex").sub(row.mul(tiles));
  const column = index.mul(TILE), first = row.mul(length).add(column), size = length.sub(column).min(TILE);
  const threshold = digit === "byte"
    ? undefined
    : k.input("thresholds", type, (p) => p.thresholds!).load(row);

  function digitOfKey(key: Value): Value {
    if (!threshold) return key.shr(shift).cast("uint32").and(RADIX - 1);
    const otherwise = digit === "verdict"
      ? key.eq(threshold).select(1, RADIX)
      : key.sub(threshold).shr(shift).min(RADIX).cast("uint32");
    return key.lt(threshold).select(0, otherwise);
  }

  function load(): Memory {
    const bits = localArray(type, ITEMS, "bits");
    eachSlot((item, slot) => bits.store(item, source.load(first.add(slot.min(size.sub(1))))));
    return bits;
  }

  const digitOf = (bits: Value, slot: Value): Value => slot.lt(size).select(digitOfKey(keyOf(bits)), RADIX);
  return {
    row,
    index,
    column,
    first,
    size,
    load,
    keyOf,
    keyOfRow: () => keyOf(source.load(row.mul(length))),
    digitOf,
    firstDigit: () => digitOfKey(keyOf(source.load(first))),
  };
}

export const SCAN_WORDS = 2 * WORKGROUP_SIZE;

/** Sums a value over the earlier threads, and over all. It uses `SCAN_WORDS` from `base` until the next barrier. */
export function sumOverThreads(shared: Memory, base: number, value: Value): [before: Value, total: Value] {
  const thread = builtin("thread");
  let sum = value, half = base;
  for (let reach = 1; reach < WORKGROUP_SIZE; reach *= 4) {
    shared.store(thread.add(half), sum);
    barrier();
    for (const back of [reach, 2 * reach, 3 * reach]) {
      sum = sum.add(thread.ge(back).select(shared.load(thread.max(back).sub(back).add(half)), 0));
    }
    half = half === base ? base + WORKGROUP_SIZE : base;
  }
  shared.store(thread.add(half), sum);
  barrier();
  return [sum.sub(value), shared.load(half + WORKGROUP_SIZE - 1)];
}

/** A thread has 16 counters, two to a word. A ninth word, left zero, keeps the scan clear of bank conflicts. */
const COUNTER_WORDS = 9;

/** Sorts the tile's entries, which lie in `shared`, by their four bits at `shift`. Ties keep their order. */
function sortByNibble(shared: Memory, shift: Value): void {
  const thread = builtin("thread");
  const entries = localArray("uint32", ITEMS, "entries"), ranks = localArray("uint32", ITEMS, "ranks");
  const counterOf = (item: Value): [word: Value, half: Value] => {
    const nibble = entries.load(item).shr(shift);
    return [nibble.and(7).mul(WORKGROUP_SIZE).add(thread), nibble.and(8).shl(1)];
  };
  repeat(ITEMS, (item) => entries.store(item, shared.load(thread.mul(ITEMS).add(item))));
  barrier();

  repeat(COUNTER_WORDS, (word) => shared.store(word.mul(WORKGROUP_SIZE).add(thread), 0));
  repeat(ITEMS, (item) => {
    const [word, half] = counterOf(item), counts = shared.load(word);
    ranks.store(item, counts);
    shared.store(word, counts.add(constant("uint32", 1).shl(half)));
  });
  barrier();

  const own = thread.mul(COUNTER_WORDS), partial = localArray("uint32", COUNTER_WORDS, "partial");
  const sum = variable(constant("uint32", 0));
  repeat(COUNTER_WORDS, (word) => {
    partial.store(word, sum.get());
    sum.set(sum.get().add(shared.load(own.add(word))));
  });
  const [before, total] = sumOverThreads(shared, COUNTER_WORDS * WORKGROUP_SIZE, sum.get());
  // The nibbles counted in the upper halves come after all those in the lower.
  const start = before.add(total.shl(16));
  repeat(COUNTER_WORDS, (word) => shared.store(own.add(word), start.add(partial.load(word))));
  barrier();

  repeat(ITEMS, (item) => {
    const [word, half] = counterOf(item);
    ranks.store(item, ranks.load(item).add(shared.load(word)).shr(half).and(0xffff));
  });
  barrier();
  repeat(ITEMS, (item) => shared.store(ranks.load(item), entries.load(item)));
  barrier();
}

/** Sorts the tile's entries by the lowest `nibbles` of their digits. A barrier must come before it. */
export function sortEntries(shared: Memory, nibbles: number): void {
  repeat(nibbles, (nibble) => sortByNibble(shared, nibble.mul(4).add(SLOT_BITS)));
}
