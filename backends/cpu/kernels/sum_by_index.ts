// Counts indices, or sums terms by index. No two tasks share a total, so there are no atomics, and the order in
// which floats are added depends on shapes alone.
import { type DType, DTYPES, isFloat } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { SumByIndexAttributes } from "../../../dispatch/stubs.ts";
import { total } from "../reducers.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { denseRun, eachVector, loadVector, storeVector } from "../vector/access.ts";
import type { Expression } from "../wasm/expression.ts";
import { forRange, local, when } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { type CpuKernel, type CpuView, DECLINED, defineKernel } from "./define.ts";
import { loadIndex } from "./indices.ts";
import { dense } from "./map.ts";
import { reduceInto } from "./reduce/mod.ts";
import { eachItem, type Share, shareOut, unravel } from "./tasks.ts";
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

/** An item is one part of the indices, one outer block, and one range of bins. */
interface Args {
  readonly indices: CpuView;
  readonly terms: CpuView | undefined;
  /** Of shape [parts, outer, length, inner]. */
  readonly totals: CpuView;
  readonly ranges: number;
  readonly share: Share;
}

const launch = defineKernel<Form, Args>({
  build(k, { dtype, indices, wraps, adds, ranged }) {
    const { bytes } = DTYPES[dtype],
      lanes = k.lanes(32 / bytes),
      row = { lanes: lanes.count, staging: k.staging };
    const [parts, outer, length, inner] = [0, 1, 2, 3].map((axis) =>
      k.int(({ totals }) => totals.shape[axis])
    );
    const size = k.int((args) => args.indices.shape[0]), ranges = k.int((args) => args.ranges);
    const partSize = k.int((args) => Math.ceil(args.indices.shape[0] / args.totals.shape[0]));
    const rangeSize = k.int((args) => Math.ceil(args.totals.shape[2] / args.ranges));
    const indexStride = k.int((args) => args.indices.strides[0] * DTYPES[indices].bytes);
    const partPitch = k.int(({ totals }) => totals.strides[0] * bytes);
    const pitch = adds === "row" ? local(inner.mul(bytes)) : bytes;
    eachItem(k, (item) => {
      const [part, block, range] = unravel(item, [parts, outer, ranges]);
      const start = local(part.mul(partSize)), low = local(local(range.mul(rangeSize)).min(length));
      const bins = local(length.sub(low).min(rangeSize));
      const totals = local(
        k.address((args) => args.totals).add(part.mul(partPitch)).add(block.mul(length).add(low).mul(pitch)),
      );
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
      forRange(start, start.add(partSize).min(size), 1, () => {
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

/** A part has totals of its own, so it needs enough terms to repay clearing and merging those. */
const MIN_PART_TERMS = 2 ** 15, TERMS_PER_BIN = 8, MAX_PARTS = 64;
/** Each range reads all the indices, which pays only where the totals would not fit one core's cache. */
const RANGE_BYTES = 2 ** 19;
/** Between the totals of two parts, so that their threads share no cache line. */
const GAP_BYTES = 256;

export const sumByIndex: CpuKernel<SumByIndexAttributes> = (
  { backend, inputs, outputs: [output], attributes: { wraps } },
) =>
  withTemporaries(backend, (temporary) => {
    const cpu = backend as Cpu, [indices, given] = inputs as CpuView[], { dtype, shape } = output;
    const [outer, length, inner] = shape, [size] = indices.shape;
    const most = Math.min(MAX_PARTS / outer, size * inner / MIN_PART_TERMS, size / length / TERMS_PER_BIN);
    const parts = Math.max(1, Math.floor(most)), spare = Math.floor(cpu.maxThreads / parts / outer);
    const ranges = Math.max(
      1,
      Math.min(spare, Math.floor(length * inner * DTYPES[dtype].bytes / RANGE_BYTES), length),
    );
    const result = { ...output, shape: [1, ...shape], strides: [0, ...output.strides] };
    const pitch = sizeOf(shape) + GAP_BYTES / DTYPES[dtype].bytes;
    const totals = parts === 1 ? result : {
      ...temporary(dtype, [parts, pitch]),
      shape: [parts, ...shape],
      strides: [pitch, ...output.strides],
    };
    const adds = !given ? "one" : inner === 1 ? "term" : "row";
    const share = shareOut(
      parts * outer * ranges,
      size / parts * (1 + inner / 4) + length * inner / ranges / 4,
    );
    const args = { indices, terms: given && dense(given, dtype, temporary), totals, ranges, share };
    if (
      launch(cpu, { dtype, indices: indices.dtype, wraps, adds, ranged: ranges > 1 }, args, share.tasks)
    ) throw DECLINED;
    if (parts > 1) reduceInto(total, totals, [0], result);
  });
