// A stable merge sort of one workgroup's slots. Each thread sorts a run in its registers, and then sorted
// stretches are merged in pairs through shared memory.
import { barrier, breakIf, builtin, forRange, loop, repeat } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import { WORKGROUP_SIZE } from "../define.ts";
import type { KeyType } from "./keys.ts";

/** The keys that fill 16 KiB. */
export const SHORT_ROW: Readonly<Record<KeyType, number>> = { uint32: 4096, uint64: 2048 };

/** A workgroup's slots. A thread holds the keys of `items` neighbouring ones, and the slots that they came from. */
export class Slots {
  readonly items: number;
  readonly #shared: Memory;
  readonly #keys: Memory;
  readonly #origins: Memory;
  readonly #first: Value;

  constructor(readonly type: KeyType) {
    this.items = SHORT_ROW[type] / WORKGROUP_SIZE;
    this.#shared = sharedArray(type, SHORT_ROW[type]);
    this.#keys = localArray(type, this.items, "keys");
    this.#origins = localArray("uint32", this.items, "origins");
    this.#first = builtin("thread").mul(this.items);
  }

  /** Shuffles each run, so that threads that step through theirs together meet in no bank. */
  #placeOf(slot: Value): Value {
    return slot.xor(slot.shr(Math.log2(2 * this.items)).and(this.items - 1));
  }

  #read(slot: Value): Value {
    return this.#shared.load(this.#placeOf(slot));
  }

  /** Keys fill the shared memory, so they and the origins take turns in it. */
  #share(own: Memory): void {
    barrier();
    repeat(
      this.items,
      (i) => this.#shared.store(this.#placeOf(this.#first.add(i)), own.load(i).cast(this.type)),
    );
    barrier();
  }

  /** For work on device memory, where neighbouring threads should take neighbouring slots. */
  #eachAcross(visit: (slot: Value) => void): void {
    repeat(this.items, (i) => visit(i.mul(WORKGROUP_SIZE).add(builtin("thread"))));
  }

  fill(keyAt: (slot: Value) => Value): void {
    this.#eachAcross((slot) => this.#shared.store(this.#placeOf(slot), keyAt(slot)));
    barrier();
    repeat(this.items, (i) => {
      this.#keys.store(i, this.#read(this.#first.add(i)));
      this.#origins.store(i, this.#first.add(i));
    });
  }

  /** Sorts each thread's run, or the rows in it. Only neighbours swap, so ties keep their order. */
  sortRuns(pitch: Value): void {
    const order = (low: Value): void => {
      const high = low.add(1), inOneRow = high.and(pitch.sub(1)).ne(0);
      const swaps = this.#keys.load(high).lt(this.#keys.load(low)).and(inOneRow);
      for (const own of [this.#keys, this.#origins]) {
        const a = own.load(low), b = own.load(high);
        own.store(low, swaps.select(b, a));
        own.store(high, swaps.select(a, b));
      }
    };
    forRange(0, pitch.min(this.items), 2, () => {
      repeat(this.items / 2, (pair) => order(pair.mul(2)));
      repeat(this.items / 2 - 1, (pair) => order(pair.mul(2).add(1)));
    });
  }

  /** How many of the first `count` keys of a merge come from its left side. */
  #fromLeft(left: Value, width: Value, count: Value): Value {
    const low = variable(count.max(width).sub(width)), high = variable(count.min(width));
    const last = left.add(width).add(count).sub(1);
    loop(() => {
      breakIf(low.get().ge(high.get()));
      const guess = low.get().add(high.get()).shr(1);
      const isEnough = this.#read(last.sub(guess)).lt(this.#read(left.add(guess)));
      low.set(isEnough.select(low.get(), guess.add(1)));
      high.set(isEnough.select(guess, high.get()));
    });
    return low.get();
  }

  /** Merges sorted stretches of `width` slots in pairs. Each thread finds where its run starts in both. */
  merge(width: Value): void {
    this.#share(this.#keys);
    const before = this.#first.and(width.shl(1).sub(1)), start = this.#first.sub(before);
    const middle = start.add(width), end = middle.add(width), taken = this.#fromLeft(start, width, before);
    const peek = (slot: Value): Value => this.#read(slot.min(SHORT_ROW[this.type] - 1));
    const [left, right] = [start.add(taken), middle.add(before).sub(taken)]
      .map((slot) => ({ slot: variable(slot), key: variable(peek(slot)) }));
    const sources = localArray("uint32", this.items, "sources");
    repeat(this.items, (i) => {
      const isRight = right.slot.get().lt(end)
        .and(left.slot.get().ge(middle).or(right.key.get().lt(left.key.get())));
      const source = isRight.select(right.slot.get(), left.slot.get()),
        next = source.add(1),
        key = peek(next);
      this.#keys.store(i, isRight.select(right.key.get(), left.key.get()));
      sources.store(i, source);
      for (const [part, value] of [["slot", next], ["key", key]] as const) {
        left[part].set(isRight.select(left[part].get(), value));
        right[part].set(isRight.select(value, right[part].get()));
      }
    });
    this.#share(this.#origins);
    repeat(this.items, (i) => this.#origins.store(i, this.#read(sources.load(i)).cast("uint32")));
  }

  drain(visit: (slot: Value, origin: Value) => void): void {
    this.#share(this.#origins);
    this.#eachAcross((slot) => visit(slot, this.#read(slot).cast("uint32")));
  }
}
