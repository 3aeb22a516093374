// Counts indices, or sums terms by index. No two tasks share a total, so there are no atomics, and the order in
// which floats are added depends on shapes alone.
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import type { SumByIndexAttributes } from "../../../dispatch/stubs.ts";
import { total } from "../reducers.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { denseRun, eachVector, loadVector, storeVector } from "../vector/access.ts";
import type { Expression } from "../wasm/expression.ts";
import { forRange, local, when } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { type Bins, eachBinRange, planBins } from "./bins.ts";
import { type CpuKernel, type CpuView, DECLINED, defineKernel } from "./define.ts";
import { loadIndex } from "./indices.ts";
import { dense } from "./map.ts";
import { reduceInto } from "./reduce/mod.ts";
import { withTemporaries } from "./temporaries.ts";

interface Form {
  readonly dtype: DType;
  readonly indices: DType;
  readonly wraps: boolean;
  /** What an index adds: one, a term, or a row of terms. */
  readonly adds: "one" | "term" | "row";
  /** Whether the bins are cut into ranges. */
  readonly ranged: boolean;
}

interface Args extends Bins {
  readonly indices: CpuView;
  readonly terms: CpuView | undefined;
}

const launch = defineKernel<Form, Args>({
  build(k, { dtype, indices, wraps, adds, ranged }) {
    const { bytes } = DTYPES[dtype],
      lanes = k.lanes(32 / bytes),
      row = { lanes: lanes.count, staging: k.staging };
    const size = k.int((args) => args.count);
    const indexStride = k.int((args) => args.indices.strides[0] * DTYPES[indices].bytes);
    eachBinRange(k, bytes, ({ block, start, end, low, bins, totals, length, inner }) => {
      const pitch = adds === "row" ? local(inner.mul(bytes)) : bytes;
      const zero = lanes.constant(dtype, isFloat(dtype) ? -0 : 0);
      eachVector(
        [denseRun(dtype, totals)],
        { ...row, count: bins.mul(inner) },
        ([to], tail) => storeVector(to, zero, tail),
      );

      const index = local(k.address((args) => args.indices).add(start.mul(indexStride)));
      const term = local(
        adds === "one" ? 0 : k.address((args) => args.terms!).add(block.mul(size).add(start).mul(pitch)),
      );
      const addRow = (address: Expression): void =>
        eachVector(
          [denseRun(dtype, address), denseRun(dtype, term)],
          { ...row, count: inner },
          (runs, tail) =>
            storeVector(runs[0], lanes.apply("add", runs.map((run) => loadVector(run, lanes.count))), tail),
        );
      forRange(start, end, 1, () => {
        const given = loadIndex(k, indices, index, length, wraps),
          bin = local(ranged ? given.sub(low) : given);
        const address = totals.add(bin.mul(pitch));
        if (adds === "row") when(bin.lt(bins), () => addRow(address));
        else {
          // Another task's term goes to a spare place, of many so that the additions need not wait for each other.
          const at = local(
            ranged ? bin.lt(bins).select(address, k.scratch.add(bin.and(255).mul(bytes))) : address,
          );
          store(dtype, at, load(dtype, at).add(adds === "one" ? 1 : load(dtype, term)));
        }
        index.increase(indexStride);
        term.increase(pitch);
      });
    });
  },
});

export const sumByIndex: CpuKernel<SumByIndexAttributes> = (
  { backend, inputs, outputs: [output], attributes: { wraps } },
) =>
  withTemporaries(backend, (temporary) => {
    const [indices, given] = inputs as CpuView[], { dtype, shape: [, , inner] } = output;
    const { result, ...bins } = planBins(output, indices.shape[0], { temporary, inRanges: true });
    const adds = !given ? "one" : inner === 1 ? "term" : "row";
    const form = { dtype, indices: indices.dtype, wraps, adds, ranged: bins.ranges > 1 } as const;
    const args = { ...bins, indices, terms: given && dense(given, dtype, temporary) };
    if (launch(backend as Cpu, form, args, bins.share.tasks)) throw DECLINED;
    if (bins.totals !== result) reduceInto(total, bins.totals, [0], result);
  });
