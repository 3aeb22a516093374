// Counts the digits of each tile, and sums those counts along each row.
import { barrier, builtin, forRange, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import { constant } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import { defineKernel } from "../define.ts";
import { type Job, temporary } from "./rows.ts";
import { declareTile, eachSlot, type Pass, type PassForm, RADIX, tilesOf } from "./tile.ts";

/** Floats crowd into a few exponents, and atomics on one word take turns, so threads spread over copies. */
const COPIES = 4;

/** Stores each tile's counts or, for a narrowing digit, adds them to its row's. */
export const countDigits = defineKernel<PassForm, Pass & { counts: Binding }>({
  name: ({ digit, type }) => `sort_count_${digit}_${type}`,
  build(k, form) {
    const tile = declareTile(k, form), thread = builtin("thread"), atomic = form.digit === "narrowing";
    const counts = k.output("counts", "uint32", (pass) => pass.counts, { atomic });
    // The odd pitch puts a digit's copies in different banks.
    const bins = sharedArray("uint32", COPIES * (RADIX + 1), { atomic: true });
    const bits = tile.load(), copy = thread.and(COPIES - 1).mul(RADIX + 1);
    repeat(COPIES, (i) => bins.store(i.mul(RADIX + 1).add(thread), 0));
    barrier();
    eachSlot((item, slot) => {
      const digit = tile.digitOf(bits.load(item), slot);
      when(digit.lt(RADIX), () => void bins.atomic("add", copy.add(digit), 1));
    });
    barrier();
    const count = Array.from({ length: COPIES }, (_, i) => bins.load(thread.add(i * (RADIX + 1))))
      .reduce((a, b) => a.add(b));
    if (atomic) when(count.ne(0), () => void counts.atomic("add", tile.row.mul(RADIX).add(thread), count));
    else counts.store(k.globalThread(), count);
  },
});

interface Sums {
  readonly counts: Binding;
  readonly before: Binding;
  readonly totals: Binding;
  /** How many sets of counts a row has, and how many of them a workgroup sums. */
  readonly sets: number;
  readonly span: number;
}

/** Loads that are in flight together. */
const BATCH = 16;

const sumCounts = defineKernel<null, Sums>({
  name: () => "sort_sum_counts",
  build(k) {
    const counts = k.input("counts", "uint32", (args) => args.counts);
    const before = k.output("before", "uint32", (args) => args.before);
    const totals = k.output("totals", "uint32", (args) => args.totals);
    const sets = k.index("sets", (args) => args.sets), span = k.index("span", (args) => args.span);
    const groups = k.index("groups", (args) => Math.ceil(args.sets / args.span));
    const row = builtin("workgroupIndex").div(groups), thread = builtin("thread");
    const start = row.mul(sets).add(builtin("workgroupIndex").sub(row.mul(groups)).mul(span));
    const end = start.add(span).min(row.add(1).mul(sets)), sum = variable(constant("uint32", 0));
    forRange(start, end, BATCH, (set) => {
      const loaded = localArray("uint32", BATCH, "loaded");
      repeat(BATCH, (i) => loaded.store(i, counts.load(set.add(i).min(end.sub(1)).mul(RADIX).add(thread))));
      repeat(BATCH, (i) =>
        when(set.add(i).lt(end), () => {
          before.store(set.add(i).mul(RADIX).add(thread), sum.get());
          sum.set(sum.get().add(loaded.load(i)));
        }));
    });
    totals.store(k.globalThread(), sum.get());
  },
});

/** Each buffer holds sets of `RADIX` counts. A row's tiles form `groups` groups of `span`. */
export interface Tally {
  readonly span: number;
  readonly groups: number;
  /** For each tile its own, and those of the earlier tiles of its group. */
  readonly counts: Binding;
  readonly beforeTile: Binding;
  /** For each group its own, and those of the earlier groups of its row. */
  readonly ofGroup: Binding;
  readonly beforeGroup: Binding;
  readonly ofRow: Binding;
}

export function allocateTally(job: Job): Tally {
  const tiles = tilesOf(job), span = Math.max(Math.ceil(Math.sqrt(tiles)), 2 * BATCH);
  const groups = Math.ceil(tiles / span);
  const sets = (count: number): Binding => temporary(job, "uint32", job.rows * count * RADIX);
  const ofGroup = sets(groups), ofRow = groups > 1 ? sets(1) : ofGroup;
  return {
    span,
    groups,
    counts: sets(tiles),
    beforeTile: sets(tiles),
    ofGroup,
    beforeGroup: sets(groups),
    ofRow,
  };
}

/** With one group to a row, `beforeGroup` is left unwritten. */
export function fillTally(form: PassForm, pass: Pass, tally: Tally): void {
  const { space: { gpu }, rows } = pass, tiles = tilesOf(pass);
  const { span, groups, counts, beforeTile, ofGroup, beforeGroup, ofRow } = tally;
  countDigits(gpu, form, { ...pass, counts }, rows * tiles);
  sumCounts(gpu, null, { counts, before: beforeTile, totals: ofGroup, sets: tiles, span }, rows * groups);
  if (groups === 1) return;
  sumCounts(
    gpu,
    null,
    { counts: ofGroup, before: beforeGroup, totals: ofRow, sets: groups, span: groups },
    rows,
  );
}
