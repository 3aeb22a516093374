import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { SearchAttributes } from "../../../../dispatch/stubs.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { times } from "../../vector/vector.ts";
import type { Expression } from "../../wasm/expression.ts";
import { doWhile, local } from "../../wasm/function.ts";
import { store } from "../../wasm/memory.ts";
import { type CpuKernel, type CpuView, defineKernel } from "../define.ts";
import { copyInto, dense } from "../map.ts";
import { eachItem, type Share, shareOut } from "../tasks.ts";
import { withTemporaries } from "../temporaries.ts";
import { Keys } from "./keys.ts";

/** Searches that run side by side, so that their loads overlap. The blocks are padded to whole items. */
const TOGETHER = 4;

interface Args {
  readonly sorted: CpuView;
  readonly values: CpuView;
  readonly output: CpuView;
  readonly share: Share;
}

const launch = defineKernel<SearchAttributes & { readonly dtype: DType }, Args>({
  build(k, { dtype, right }) {
    const keys = new Keys({ dtype, descending: false }), sorted = k.address((args) => args.sorted);
    const length = k.int((args) => args.sorted.shape[0]),
      stride = k.int((args) => args.sorted.strides[0] * DTYPES[dtype].bytes);
    const values = k.address((args) => args.values), output = k.address((args) => args.output);
    eachItem(k, (item) => {
      const wanted = times(
        TOGETHER,
        (i) => keys.of(keys.load(values.add(item.mul(TOGETHER).add(i).mul(keys.bytes)))),
      );
      const liesAfter = (i: number, place: Expression): Expression =>
        keys.of(keys.load(sorted.add(place.mul(stride))))[right ? "le" : "lt"](wanted[i]);
      // Each place lies from its start to `left` beyond.
      const starts = wanted.map(() => local(0)), left = local(length);
      doWhile((exitIf) => {
        exitIf(left.le(1));
        const half = local(left.shr(1));
        starts.forEach((start, i) => start.increase(liesAfter(i, start.add(half)).mul(half)));
        left.set(left.sub(half));
        return left;
      });
      starts.forEach((start, i) =>
        store("int32", output.add(item.mul(4 * TOGETHER)), start.add(liesAfter(i, start)), 4 * i)
      );
    });
  },
});

export const searchsorted: CpuKernel<SearchAttributes> = (
  { backend, inputs, outputs: [output], attributes: { right } },
) =>
  withTemporaries(backend, (temporary) => {
    const sorted = inputs[0] as CpuView, given = inputs[1], { dtype } = sorted;
    const values = given.kind === "view" ? dense(given, dtype, temporary) : temporary(dtype, []);
    if (given.kind === "scalar") copyInto(given, values);
    const share = shareOut(Math.ceil(sizeOf(output.shape) / TOGETHER), 10 * Math.log2(2 * sorted.shape[0]));
    launch(backend as Cpu, { dtype, right }, { sorted, values, output, share }, share.tasks);
  });
