// Radix select: finds each row's `keep`-th key a byte at a time, and gathers the elements up to it.
import { builtin, when } from "../../../../compiler/ir/control.ts";
import { sharedArray } from "../../../../compiler/ir/memory.ts";
import { defineKernel } from "../define.ts";
import { allocateTally, countDigits, type Groups } from "./count.ts";
import type { KeyType } from "./keys.ts";
import type { Job } from "./rows.ts";
import { sortByDigit } from "./scatter.ts";
import { type Pass, RADIX, SCAN_WORDS, sumOverThreads, tilesOf } from "./tile.ts";

/** Adds to a row's threshold the digit at which its counts reach `keep`, and clears them for the next byte. */
const pickDigit = defineKernel<KeyType, Pass & Groups>({
  name: (type) => `sort_pick_digit_${type}`,
  build(k, type) {
    const counts = k.output("counts", "uint32", (pass) => pass.ofGroup);
    const thresholds = k.output("thresholds", type, (pass) => pass.thresholds!);
    const keep = k.index("keep", (pass) => pass.keep), shift = k.index("shift", (pass) => pass.shift);
    const row = builtin("workgroupIndex"), count = counts.load(k.globalThread());
    counts.store(k.globalThread(), 0);
    const [before] = sumOverThreads(sharedArray("uint32", SCAN_WORDS), 0, count);
    when(before.lt(keep).and(before.add(count).ge(keep)), () => {
      thresholds.store(row, thresholds.load(row).or(builtin("thread").cast(type).shl(shift)));
    });
  },
});

/** Writes the elements that a sort would keep. They are not sorted, but ties are in their first order. */
export function selectFront(job: Job): void {
  const { space, rows, ordering: { type, bytes } } = job;
  const thresholds = space.bind(space.zeros(type, [rows]));
  const ofGroup = space.bind(space.zeros("uint32", [rows, RADIX]));
  for (let shift = 8 * (bytes - 1); shift >= 0; shift -= 8) {
    const pass = { ...job, shift, thresholds, ofGroup, groups: 1, span: tilesOf(job) };
    countDigits(space.gpu, { type, digit: "narrowing" }, pass, rows * tilesOf(job));
    pickDigit(space.gpu, type, pass, rows);
  }
  sortByDigit({ type, digit: "verdict" }, { ...job, ...allocateTally(job), shift: 0, thresholds });
}
