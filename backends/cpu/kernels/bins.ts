// How the kernels that write by index share out their work. An item is one part of the indices, one outer block and
// one range of bins. No two items share a total.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { Expression } from "../wasm/expression.ts";
import { local } from "../wasm/function.ts";
import type { CpuView, KernelBuilder } from "./define.ts";
import { eachItem, type Share, shareOut, unravel } from "./tasks.ts";
import type { Temporary } from "./temporaries.ts";

export interface Bins {
  /** Of shape [parts, outer, length, inner]. */
  readonly totals: CpuView;
  /** How many indices each outer block has. */
  readonly count: number;
  readonly ranges: number;
  readonly share: Share;
}

/** A part has totals of its own, so it needs enough terms to repay clearing and merging those. */
const MIN_PART_TERMS = 2 ** 15, TERMS_PER_BIN = 8, MAX_PARTS = 64;
/** Each range reads all the indices, which pays only where the totals would not fit one core's cache. */
const RANGE_BYTES = 2 ** 19;
/** Between the totals of two parts, so that their threads share no cache line. */
const GAP_BYTES = 256;

/** The ways in which the work may be cut, besides into outer blocks. */
interface Cuts {
  /** For the totals of parts. */
  readonly temporary?: Temporary;
  readonly inRanges: boolean;
}

/** `result` is the output as one part. If there is only one, it is also the totals. */
export function planBins(
  output: CpuView,
  count: number,
  { temporary, inRanges }: Cuts,
): Bins & { result: CpuView } {
  const { dtype, shape } = output, [outer, length, inner] = shape, { bytes } = DTYPES[dtype];
  const most = Math.min(MAX_PARTS / outer, count * inner / MIN_PART_TERMS, count / length / TERMS_PER_BIN);
  const parts = temporary ? Math.max(1, Math.floor(most)) : 1;
  const spare = inRanges ? Math.floor((output.storage.backend as Cpu).maxThreads / parts / outer) : 1;
  const ranges = Math.max(1, Math.min(spare, Math.floor(length * inner * bytes / RANGE_BYTES), length));
  const result = { ...output, shape: [1, ...shape], strides: [0, ...output.strides] };
  const pitch = sizeOf(shape) + GAP_BYTES / bytes;
  const totals = parts === 1 ? result : {
    ...temporary!(dtype, [parts, pitch]),
    shape: [parts, ...shape],
    strides: [pitch, ...output.strides],
  };
  const share = shareOut(
    parts * outer * ranges,
    count / parts * (1 + inner / 4) + length * inner / ranges / 4,
  );
  return { result, totals, count, ranges, share };
}

/** An item takes the indices from `start` to below `end`, and has so many `bins` from `low` on, at `totals`. */
type BinRange = Record<
  "block" | "start" | "end" | "low" | "bins" | "totals" | "length" | "inner",
  Expression
>;

export function eachBinRange<Args extends Bins>(
  k: KernelBuilder<Args>,
  bytes: number,
  visit: (range: BinRange) => void,
): void {
  const [parts, outer, length, inner] = [0, 1, 2, 3].map((axis) => k.int(({ totals }) => totals.shape[axis]));
  const count = k.int((args) => args.count), ranges = k.int((args) => args.ranges);
  const partSize = k.int((args) => Math.ceil(args.count / args.totals.shape[0]));
  const rangeSize = k.int((args) => Math.ceil(args.totals.shape[2] / args.ranges));
  const partPitch = k.int(({ totals }) => totals.strides[0] * bytes);
  eachItem(k, (item) => {
    const [part, block, range] = unravel(item, [parts, outer, ranges]);
    const start = local(part.mul(partSize)), low = local(local(range.mul(rangeSize)).min(length));
    const end = start.add(partSize).min(count), bins = local(length.sub(low).min(rangeSize));
    const first = block.mul(length).add(low).mul(inner).mul(bytes);
    const totals = local(k.address((args) => args.totals).add(part.mul(partPitch)).add(first));
    visit({ block, start, end, low, bins, totals, length, inner });
  });
}
