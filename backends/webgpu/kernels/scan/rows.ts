// Scans along the last axis. Memory is cut into tiles without regard to the rows, so that every access is an
// aligned vector whether there is one long row or many short ones; a running value restarts where a row does.
// Every sum is a tree, of a depth near the logarithm of the length, which is what bounds a float's error.
import { barrier, builtin, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Binding } from "../../runtime/buffers.ts";
import type { Access } from "../access.ts";
import { defineKernel, type Launcher, WORKGROUP_SIZE } from "../define.ts";
import { type Combine, combinerOf, enter, leave, nameOf, runningDType, type ScanForm } from "./form.ts";

/** A run is four neighbouring elements. A thread loads four runs, each next to its neighbour thread's. */
const RUN = 4, RUNS = 4 * WORKGROUP_SIZE;
export const TILE = RUN * RUNS;

export interface RowArgs {
  readonly input: Access;
  /** The elements, or one total for each tile. */
  readonly output: Access;
  /** The scanned totals of the tiles. It is not read for a tile that starts a row. */
  readonly carries: Binding;
  /** The elements that this launch covers. */
  readonly start: number;
  readonly size: number;
  /** The length of a row, and how many of its elements each element of this level stands for. */
  readonly length: number;
  readonly span: number;
}

/** Scans four values from `at` on. `joins[i]` says whether value i ends in the row that the one before ends in. */
function scanFour(values: Memory, at: Value, joins: readonly Value[], combine: Combine): void {
  // Each step is the value that it changes and the one that it takes in.
  for (const [to, from] of [[1, 0], [3, 2], [2, 1], [3, 1]]) {
    const joined = to - from === 1 ? joins[to] : joins[2].and(joins[3]);
    when(joined, () => values.store(at.add(to), combine(values.load(at.add(from)), values.load(at.add(to)))));
  }
}

/** Scans a value of each thread. `reach` counts the threads before this one that end in its row. */
function scanThreads(own: Value, reach: Value, combine: Combine): { own: Value; before: Value } {
  const thread = builtin("thread"), value = variable(own), halves = sharedArray(own.type, 2 * WORKGROUP_SIZE);
  // The halves take turns, which saves a barrier in each step.
  repeat(Math.log2(WORKGROUP_SIZE), (step) => {
    const at = step.and(1).mul(WORKGROUP_SIZE).add(thread), distance = constant("uint32", 1).shl(step);
    halves.store(at, value.get());
    barrier();
    when(
      distance.le(reach.min(thread)),
      () => value.set(combine(halves.load(at.sub(distance)), value.get())),
    );
  });
  halves.store(thread, value.get());
  barrier();
  return { own: value.get(), before: halves.load(thread.max(1).sub(1)) };
}

export const launchRowScan: Launcher<ScanForm, RowArgs> = defineKernel<ScanForm, RowArgs>({
  name: (form) => `${nameOf(form)}_rows`,
  build(k, form) {
    const type = runningDType(form), combine = combinerOf(form);
    const input = k.input("input", form.input, (args) => args.input);
    const carries = form.totals ? undefined : k.input("carries", type, (args) => args.carries);
    const output = k.output("output", form.output, (args) => args.output);
    const inputAt = k.index("inputAt", (args) => args.input.offset / RUN);
    const outputAt = k.index("outputAt", (args) => args.output.offset / RUN);
    const runCount = k.index("runs", (args) => Math.ceil(args.size / RUN));
    const length = k.index("length", (args) => args.length), span = k.index("span", (args) => args.span);
    const thread = builtin("thread"), group = builtin("workgroupIndex");
    const tile = k.index("firstTile", (args) => args.start / TILE).add(group);

    /** How many elements before the tile's `index`-th end in the same row. Past the end it is any number. */
    const reachOf = (index: Value): Value => {
      const last = tile.mul(TILE).add(index).add(1).mul(span).sub(1);
      return last.sub(last.div(length).mul(length)).div(span);
    };
    const four = (reach: (i: number) => Value): Value[] => [0, 1, 2, 3].map(reach);
    const eachRun = (body: (run: Value, at: Value, place: Value) => void): void =>
      repeat(4, (round) => {
        const run = round.mul(WORKGROUP_SIZE).add(thread);
        body(run, round.mul(RUN), group.mul(RUNS).add(run));
      });

    const values = localArray(type, 4 * RUN, "values"), reaches = localArray("uint32", 4 * RUN, "reaches");
    const runTotals = sharedArray(type, RUNS);
    // A tile's total is that of its last row, so earlier rows need no loading for it.
    const lastReach = form.totals ? reachOf(constant("uint32", TILE - 1)) : undefined;
    eachRun((run, at, place) => {
      const lanes = localArray(form.input, RUN), exists = place.lt(runCount);
      const counts = lastReach
        ? exists.and(constant("uint32", RUNS - 1).sub(run).mul(RUN).le(lastReach))
        : exists;
      when(counts, () => input.loadVector(inputAt.add(place), lanes));
      repeat(RUN, (lane) => values.store(at.add(lane), enter(form, lanes.load(lane))));
    });
    eachRun((run, at) => {
      // Most runs lie within one row, and are spared three divisions.
      const last = reachOf(run.mul(RUN).add(RUN - 1));
      repeat(RUN, (lane) => reaches.store(at.add(lane), last.add(lane).sub(RUN - 1)));
      when(last.lt(RUN - 1), () => {
        repeat(RUN - 1, (lane) => reaches.store(at.add(lane), reachOf(run.mul(RUN).add(lane))));
      });
      scanFour(values, at, four((i) => reaches.load(at.add(i)).ne(0)), combine);
      runTotals.store(run, values.load(at.add(RUN - 1)));
    });
    barrier();

    // Now each thread takes the totals of four neighbouring runs.
    const first = thread.mul(4), totals = localArray(type, 4, "totals");
    const runReaches = four((i) => reachOf(first.add(i).mul(RUN).add(RUN - 1)).div(RUN));
    repeat(4, (i) => totals.store(i, runTotals.load(first.add(i))));
    scanFour(totals, constant("uint32", 0), runReaches.map((reach) => reach.ne(0)), combine);
    const { own, before } = scanThreads(totals.load(3), runReaches[3].div(4), combine);
    if (!carries) return when(thread.eq(WORKGROUP_SIZE - 1), () => output.store(tile, own));
    runTotals.store(first.add(3), own);
    for (let i = 0; i < 3; i++) {
      const total = totals.load(i), joins = thread.ne(0).and(runReaches[i].gt(i));
      runTotals.store(first.add(i), joins.select(combine(before, total), total));
    }
    barrier();

    const carry = carries.load(tile.max(1).sub(1));
    eachRun((run, at, place) => {
      const lanes = localArray(form.output, RUN), earlier = runTotals.load(run.max(1).sub(1));
      repeat(RUN, (lane) => {
        const value = variable(values.load(at.add(lane))), reach = reaches.load(at.add(lane));
        when(run.ne(0).and(reach.gt(lane)), () => value.set(combine(earlier, value.get())));
        when(reach.gt(run.mul(RUN).add(lane)), () => value.set(combine(carry, value.get())));
        lanes.store(lane, leave(form, value.get()));
      });
      when(place.lt(runCount), () => output.storeVector(outputAt.add(place), lanes));
    });
  },
});
