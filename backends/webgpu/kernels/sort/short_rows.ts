// Sorts rows that fit in shared memory, several to a workgroup, in one dispatch.
import { builtin, forRange, unless, when } from "../../../../compiler/ir/control.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { defineKernel } from "../define.ts";
import { declareKeys, type KeyType } from "./keys.ts";
import { SHORT_ROW, Slots } from "./merge.ts";
import { declareSourceIndices, declareTarget, type Job } from "./rows.ts";

/** The power of two that a row is padded to, as its exponent. */
function pitchBits({ length }: Job): number {
  return 32 - Math.clz32(length - 1);
}

const launch = defineKernel<KeyType, Job>({
  name: (type) => `sort_short_rows_${type}`,
  build(k, type) {
    const source = k.input("source", type, (job) => job.source.values), given = declareSourceIndices(k);
    const values = declareTarget(k, "values", type), indices = declareTarget(k, "indices", "uint32");
    const [rows, length, keep] = (["rows", "length", "keep"] as const)
      .map((name) => k.index(name, (job) => job[name]));
    const keyOf = declareKeys(k, type), slots = new Slots(type);
    const bits = k.index("pitchBits", pitchBits), pitch = constant("uint32", 1).shl(bits);
    const firstRow = builtin("workgroupIndex").mul(constant("uint32", SHORT_ROW[type]).shr(bits));
    const rowOf = (slot: Value): Value => firstRow.add(slot.shr(bits));
    const columnOf = (slot: Value): Value => slot.and(pitch.sub(1));

    // Padding has the largest key, and stays behind its equals.
    slots.fill((slot) => {
      const column = columnOf(slot),
        from = rowOf(slot).min(rows.sub(1)).mul(length).add(column.min(length.sub(1)));
      return column.lt(length).select(keyOf(source.load(from)), -1);
    });
    slots.sortRuns(pitch);
    forRange(Math.log2(slots.items), bits, 1, (level) => slots.merge(constant("uint32", 1).shl(level)));
    slots.drain((slot, origin) => {
      const row = rowOf(slot), rank = columnOf(slot), column = columnOf(origin);
      when(row.lt(rows).and(rank.lt(keep)), () => {
        const from = row.mul(length).add(column), to = row.mul(keep).add(rank);
        when(values.present, () => values.buffer.store(to, source.load(from)));
        when(indices.present, () => {
          indices.buffer.store(to, unless(given.present, column, () => given.buffer.load(from)));
        });
      });
    });
  },
});

export function sortShortRows(job: Job): void {
  const { type } = job.ordering;
  launch(job.space.gpu, type, job, Math.ceil(job.rows / (SHORT_ROW[type] >> pitchBits(job))));
}
