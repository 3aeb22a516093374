// Moves each tile's elements to their places by digit. It orders the tile in shared memory first, so that
// neighbouring threads write neighbouring words.
import { barrier, builtin, returnIf, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import { fromWords, toWords, wordCount } from "../../numerics/words.ts";
import { defineKernel } from "../define.ts";
import { declareNeed, fillTally, type Tally } from "./count.ts";
import { declareSourceIndices, declareTarget } from "./rows.ts";
import {
  declareTile,
  eachSlot,
  ITEMS,
  type Pass,
  type PassForm,
  RADIX,
  SLOT_BITS,
  sortEntries,
  sumOverThreads,
  TILE,
  tilesOf,
} from "./tile.ts";

const scatter = defineKernel<PassForm, Pass & Tally>({
  name: ({ digit, type }) => `sort_scatter_${digit}_${type}`,
  build(k, form) {
    const { type } = form, tile = declareTile(k, form), selects = form.digit === "verdict";
    const given = selects ? undefined : declareSourceIndices(k);
    const values = declareTarget(k, "values", type), indices = declareTarget(k, "indices", "uint32");
    const [counts, beforeTile, beforeGroup] = (["counts", "beforeTile", "beforeGroup"] as const)
      .map((name) => k.input(name, "uint32", (pass) => pass[name]));
    const span = k.index("span", (pass) => pass.span), groups = k.index("groups", (pass) => pass.groups);
    const keep = k.index("keep", (pass) => pass.keep), thread = builtin("thread");
    const own = builtin("workgroupIndex").mul(RADIX), firstGroup = tile.row.mul(groups.add(1));
    const group = firstGroup.add(tile.index.div(span)).mul(RADIX), row = firstGroup.add(groups).mul(RADIX);
    const earlier = (digit: Value | number): Value =>
      beforeTile.load(own.add(digit)).add(beforeGroup.load(group.add(digit)));
    if (selects) {
      const addsNoTie = counts.load(own.add(1)).eq(0).or(beforeGroup.load(row).add(earlier(1)).ge(keep));
      returnIf(counts.load(own).eq(0).and(addsNoTie));
    } else returnIf(declareNeed(k, k.input("ofGroup", "uint32", (pass) => pass.ofGroup)).isNeeded.not());

    // After the tile comes, for each digit, the way from a place in the sorted tile to one in the row.
    const shared = sharedArray("uint32", TILE + RADIX), bits = tile.load(), inEarlierTiles = earlier(thread);
    // The upper bytes of small integers are all alike, and such a tile is in order as it is.
    const isMixed = selects ? undefined : counts.load(own.add(tile.firstDigit())).ne(tile.size);
    const inOtherTiles = beforeGroup.load(row.add(thread)).sub(counts.load(own.add(thread)));
    const [lesser] = sumOverThreads(shared, 0, inOtherTiles);
    shared.store(thread.add(TILE), lesser.add(inEarlierTiles));
    barrier();
    eachSlot((item, slot) => {
      shared.store(slot, tile.digitOf(bits.load(item), slot).min(RADIX - 1).shl(SLOT_BITS).or(slot));
    });
    barrier();
    if (isMixed) when(isMixed, () => sortEntries(shared, 2));
    else sortEntries(shared, 1);
    const entries = localArray("uint32", ITEMS, "entries");
    eachSlot((item, slot) => entries.store(item, shared.load(slot)));
    const originOf = (item: Value): Value => entries.load(item).and(2 ** SLOT_BITS - 1);

    /** Puts a word of each element into the sorted order. */
    function reorder(wordOf: (item: Value, slot: Value) => Value): Memory {
      const words = localArray("uint32", ITEMS, "words");
      barrier();
      eachSlot((item, slot) => shared.store(slot, wordOf(item, slot)));
      barrier();
      eachSlot((item) => words.store(item, shared.load(originOf(item))));
      return words;
    }

    function write(target: Memory, valueOf: (item: Value) => Value): void {
      eachSlot((item, slot) => {
        const to = shared.load(entries.load(item).shr(SLOT_BITS).add(TILE)).add(slot);
        when(
          slot.lt(tile.size).and(to.lt(keep)),
          () => target.store(tile.row.mul(keep).add(to), valueOf(item)),
        );
      });
    }

    when(values.present, () => {
      const parts = Array.from(
        { length: wordCount(type) },
        (_, i) => reorder((item) => toWords(bits.load(item))[i]),
      );
      write(values.buffer, (item) => fromWords(type, parts.map((words) => words.load(item))));
    });
    const writePlaces = (): void => write(indices.buffer, (item) => tile.column.add(originOf(item)));
    when(indices.present, () => {
      if (!given) return writePlaces();
      when(given.present, () => {
        const moved = reorder((_, slot) => given.buffer.load(tile.first.add(slot.min(tile.size.sub(1)))));
        write(indices.buffer, (item) => moved.load(item));
      }, writePlaces);
    });
  },
});

/** Sorts each row by one digit, keeping the order of ties. Elements without a digit come last. */
export function sortByDigit(form: PassForm, pass: Pass & Tally): void {
  fillTally(form, pass);
  scatter(pass.space.gpu, form, pass, pass.rows * tilesOf(pass));
}
