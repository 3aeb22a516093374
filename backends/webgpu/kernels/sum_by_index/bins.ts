// Slots that many threads update at once: in device memory, or first in a workgroup's own.
import { barrier, builtin, forRange, repeat, when } from "../../../../compiler/ir/control.ts";
import { type Memory, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { WORKGROUP_SIZE } from "../define.ts";

/** All the shared memory that every device has. */
const SHARED_WORDS = 4096;
/** With this many copies, each thread of a subgroup has a memory bank to itself. */
const MAX_COPIES = 32;

/** How many copies of the slots a workgroup keeps: a power of two, or 0 if they do not fit. */
export function copiesFor(slots: number, words: number): number {
  return Math.min(MAX_COPIES, Math.floor(2 ** Math.floor(Math.log2(SHARED_WORDS / words / slots))));
}

export type Merge = "add" | "max";
export type Update = (slot: Value, words: readonly Value[]) => void;

/**
 * Merges a number of several words, low word first. Whoever makes a word wrap carries into the next, so the
 * total is right once all threads are done.
 */
function mergeWords(
  merge: Merge,
  words: readonly Value[],
  locate: (word: number) => [memory: Memory, index: Value],
): void {
  const carry = variable(constant("uint32", 0));
  words.forEach((word, i) => {
    const [memory, index] = locate(i), amount = word.add(carry.get());
    carry.set(amount.lt(word).cast("uint32"));
    // Reading first spares most threads the update of a maximum.
    when(amount.gt(merge === "max" ? memory.load(index) : 0), () => {
      const old = memory.atomic(merge, index, amount);
      carry.set(old.add(amount).lt(old).cast("uint32"));
    });
  });
}

/** `planes` has an array for each word of a slot. */
export function globalBins(merge: Merge, planes: readonly Memory[]): Update {
  return (slot, words) => mergeWords(merge, words, (word) => [planes[word], slot]);
}

/** Gathers the updates of `work` in shared memory, in several copies so that few collide, and then hands them on. */
export function withLocalBins(
  merge: Merge,
  planes: readonly Memory[],
  slots: Value,
  copies: Value,
  work: (update: Update) => void,
): void {
  const shared = sharedArray("uint32", SHARED_WORDS, { atomic: true }), thread = builtin("thread");
  const planeSize = slots.mul(copies), own = thread.and(copies.sub(1));
  const placeOf = (slot: Value, copy: Value, word: number): Value =>
    planeSize.mul(word).add(slot.mul(copies)).add(copy);
  repeat(SHARED_WORDS / WORKGROUP_SIZE, (round) => shared.store(round.mul(WORKGROUP_SIZE).add(thread), 0));
  barrier();
  work((slot, words) => mergeWords(merge, words, (word) => [shared, placeOf(slot, own, word)]));
  barrier();
  forRange(thread, slots, WORKGROUP_SIZE, (slot) => {
    const totals = planes.map(() => variable(constant("uint32", 0)));
    forRange(0, copies, 1, (round) => {
      // Threads start at different copies, and so in different banks.
      const copy = round.add(thread).and(copies.sub(1));
      let carry = constant("uint32", 0);
      totals.forEach((total, word) => {
        const before = total.get(), part = shared.load(placeOf(slot, copy, word));
        if (merge === "max") return total.set(before.max(part));
        const sum = before.add(part), carried = sum.add(carry);
        total.set(carried);
        carry = sum.lt(part).or(carried.lt(sum)).cast("uint32");
      });
    });
    globalBins(merge, planes)(slot, totals.map((total) => total.get()));
  });
}
