// Picks elements by index.
import { type DType, DTYPES, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { planGather } from "../../../dispatch/plan_moves.ts";
import type { GatherAttributes } from "../../../dispatch/stubs.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { copyRow } from "../vector/access.ts";
import type { Expression } from "../wasm/expression.ts";
import { forRange, local } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { type CpuKernel, type CpuView, DECLINED, defineKernel } from "./define.ts";
import { loadIndex } from "./indices.ts";
import { eachRow, rankOf, tile, type Tiled } from "./tiles.ts";

interface GatherForm {
  /** Elements move as unsigned integers. */
  readonly bits: DType;
  readonly indices: DType;
  readonly rank: number;
  /** Whether one index picks a whole dense row. */
  readonly byRows: boolean;
}

const launchGather = defineKernel<GatherForm, Tiled & { readonly length: number; readonly stride: number }>({
  key: ({ bits, indices, rank, byRows }) => `${bits}${indices}${rank}${byRows}`,
  build(k, { bits, indices, rank, byRows }) {
    const length = k.int((args) => args.length), stride = k.int((args) => args.stride * DTYPES[bits].bytes);
    eachRow(k, rank, [bits, bits, indices], (parts, count) => {
      const [to, from, pick] = parts.map(({ address }) => local(address));
      const picked = (): Expression => from.add(loadIndex(k, indices, pick, length, true).mul(stride));
      if (byRows) return copyRow(bits, to, picked(), { count, staging: k.staging });
      forRange(0, count, 1, () => {
        store(bits, to, load(bits, picked()));
        [to, from, pick].forEach((address, i) => address.increase(parts[i].stride));
      });
    });
  },
});

export const gather: CpuKernel<GatherAttributes> = (
  { backend, inputs, outputs: [output], attributes: { axis } },
) => {
  const [source, picks] = inputs as CpuView[], { bytes } = DTYPES[output.dtype];
  const iteration = planGather(output, source, picks, axis);
  const byRows = iteration.walks.every(({ strides }, i) => strides.at(-1) === (i < 2 ? 1 : 0));
  const tiled = tile(iteration, byRows ? 0.1 * bytes : 2, { keepsAxes: true });
  const form = { bits: UNSIGNED_OF_WIDTH[bytes], indices: picks.dtype, rank: rankOf(tiled), byRows };
  const args = {
    ...tiled,
    views: [output, source, picks],
    length: source.shape[axis],
    stride: source.strides[axis],
  };
  if (launchGather(backend as Cpu, form, args, tiled.share.tasks)) throw DECLINED;
};
