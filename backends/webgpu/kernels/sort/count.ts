// Counts the digits of each tile, and sums those counts along each row.
import { barrier, builtin, forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import { bitsOfType } from "../../../../compiler/ir/primitives.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { defineKernel, type KernelBuilder } from "../define.ts";
import { type Job, temporary } from "./rows.ts";
import { declareTile, eachSlot, type Pass, type PassForm, RADIX, type Tile, tilesOf } from "./tile.ts";

/** Each buffer holds sets of `RADIX` counts. A row's tiles form `groups` groups of `span`. */
export interface Groups {
  readonly span: number;
  readonly groups: number;
  /** It is zero between passes. A last word has a bit for each byte in which the keys of some row differ. */
  readonly ofGroup: Binding;
}

export interface Tally extends Groups {
  /** For each tile its own, and those of the earlier tiles of its group. */
  readonly counts: Binding;
  readonly beforeTile: Binding;
  /** For each group those of the earlier groups of its row, and then those of the whole row. */
  readonly beforeGroup: Binding;
}

type Counting = Pass & Groups & Partial<Tally>;

/** Whether a pass of a sort has anything to do, and which word of `ofGroup` says so. */
export function declareNeed<Args extends Counting>(
  k: KernelBuilder<Args>,
  ofGroup: Memory,
): { isNeeded: Value; lastWord: Value } {
  const bytes = k.index("onlyFor", (pass) => pass.onlyFor ?? 0), isNeeded = variable(bytes.eq(0));
  const lastWord = k.index("lastWord", ({ rows, groups }) => rows * groups * RADIX);
  when(bytes.ne(0), () => isNeeded.set(ofGroup.load(lastWord).and(bytes).ne(0)));
  return { isNeeded: isNeeded.get(), lastWord };
}

/** A bit for each byte in which one of this thread's keys differs from the first of its row. */
function differingBytes(tile: Tile, bits: Memory): Value {
  const first = tile.keyOfRow(), differing = variable(constant(first.type, 0));
  eachSlot((item) => differing.set(differing.get().or(tile.keyOf(bits.load(item)).xor(first))));
  return range(bitsOfType(first.type) / 8)
    .map((byte) => differing.get().shr(8 * byte).cast("uint32").and(RADIX - 1).min(1).shl(byte))
    .reduce((a, b) => a.or(b));
}

/** Floats crowd into a few exponents, and atomics on one word take turns, so threads spread over copies. */
const COPIES = 4;
/** The odd pitch puts a digit's copies in different banks. It also leaves this word free, after the first copy. */
const PITCH = RADIX + 1, DIFFERING = RADIX;

/** Adds each tile's counts to its group's and, but for a narrowing digit, stores them. */
export const countDigits = defineKernel<PassForm, Counting>({
  name: ({ digit, type }) => `sort_count_${digit}_${type}`,
  build(k, form) {
    const tile = declareTile(k, form), thread = builtin("thread");
    const ofGroup = k.output("ofGroup", "uint32", (pass) => pass.ofGroup, { atomic: true });
    const span = k.index("span", (pass) => pass.span), groups = k.index("groups", (pass) => pass.groups);
    const bins = sharedArray("uint32", COPIES * PITCH, { atomic: true });

    function addToBins(bits: Memory): void {
      const copy = thread.and(COPIES - 1).mul(PITCH);
      eachSlot((item, slot) => {
        const digit = tile.digitOf(bits.load(item), slot);
        when(digit.lt(RADIX), () => void bins.atomic("add", copy.add(digit), 1));
      });
    }

    if (form.digit === "byte") bins.store(DIFFERING, 0);
    repeat(COPIES, (i) => bins.store(i.mul(PITCH).add(thread), 0));
    barrier();
    if (form.digit === "byte") {
      const isFirst = k.index("isFirst", (pass) => Number(pass.shift === 0)).ne(0);
      const { isNeeded, lastWord } = declareNeed(k, ofGroup);
      when(isNeeded, () => {
        const bits = tile.load();
        addToBins(bits);
        when(isFirst, () => void bins.atomic("or", DIFFERING, differingBytes(tile, bits)));
      });
      barrier();
      when(isFirst.and(thread.eq(0)), () => void ofGroup.atomic("or", lastWord, bins.load(DIFFERING)));
    } else {
      addToBins(tile.load());
      barrier();
    }
    const count = range(COPIES).map((i) => bins.load(thread.add(i * PITCH))).reduce((a, b) => a.add(b));
    const group = tile.row.mul(groups).add(tile.index.div(span));
    when(count.ne(0), () => void ofGroup.atomic("add", group.mul(RADIX).add(thread), count));
    if (form.digit !== "narrowing") {
      k.output("counts", "uint32", (pass) => pass.counts!).store(k.globalThread(), count);
    }
  },
});

/** Loads that are in flight together. */
const BATCH = 16;

/** Of each row, one workgroup sums the tiles of each group, and one more sums the groups. */
const sumCounts = defineKernel<null, Job & Tally>({
  name: () => "sort_sum_counts",
  build(k) {
    const counts = k.input("counts", "uint32", (args) => args.counts);
    const [beforeTile, ofGroup, beforeGroup] = (["beforeTile", "ofGroup", "beforeGroup"] as const)
      .map((name) => k.output(name, "uint32", (args) => args[name]));
    const tiles = k.index("tiles", tilesOf), span = k.index("span", (args) => args.span);
    const groups = k.index("groups", (args) => args.groups);
    const row = builtin("workgroupIndex").div(groups.add(1));
    const group = builtin("workgroupIndex").sub(row.mul(groups.add(1)));
    const at = (set: Value): Value => set.mul(RADIX).add(builtin("thread"));

    /** Visits each set with the sum of those before it, and gives the sum of all. */
    function scan(from: Memory, start: Value, end: Value, visit: (set: Value, before: Value) => void): Value {
      const sum = variable(constant("uint32", 0));
      forRange(start, end, BATCH, (set) => {
        const loaded = localArray("uint32", BATCH, "loaded");
        repeat(BATCH, (i) => loaded.store(i, from.load(at(set.add(i).min(end.sub(1))))));
        repeat(BATCH, (i) =>
          when(set.add(i).lt(end), () => {
            visit(set.add(i), sum.get());
            sum.set(sum.get().add(loaded.load(i)));
          }));
      });
      return sum.get();
    }

    when(group.lt(groups), () => {
      const start = row.mul(tiles).add(group.mul(span)), end = start.add(span).min(row.add(1).mul(tiles));
      scan(counts, start, end, (set, before) => beforeTile.store(at(set), before));
    }, () => {
      const total = scan(ofGroup, row.mul(groups), row.add(1).mul(groups), (set, before) => {
        beforeGroup.store(at(set.add(row)), before);
        ofGroup.store(at(set), 0);
      });
      beforeGroup.store(k.globalThread(), total);
    });
  },
});

export function allocateTally(job: Job): Tally {
  const { space, rows } = job, tiles = tilesOf(job), span = Math.max(Math.ceil(Math.sqrt(tiles)), BATCH);
  const groups = Math.ceil(tiles / span);
  const sets = (count: number): Binding => temporary(job, "uint32", rows * count * RADIX);
  const ofGroup = space.bind(space.zeros("uint32", [rows * groups * RADIX + 1]));
  return {
    span,
    groups,
    ofGroup,
    counts: sets(tiles),
    beforeTile: sets(tiles),
    beforeGroup: sets(groups + 1),
  };
}

export function fillTally(form: PassForm, pass: Pass & Tally): void {
  const { space: { gpu }, rows, groups } = pass;
  countDigits(gpu, form, pass, rows * tilesOf(pass));
  sumCounts(gpu, null, pass, rows * (groups + 1));
}
