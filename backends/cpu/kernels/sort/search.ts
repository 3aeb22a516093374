import { type DType, DTYPES, isFloat, isHalf } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { SearchAttributes } from "../../../../dispatch/stubs.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { times } from "../../vector/vector.ts";
import type { Expression } from "../../wasm/expression.ts";
import { doWhile, local, when } from "../../wasm/function.ts";
import { store } from "../../wasm/memory.ts";
import { type CpuKernel, type CpuView, defineKernel } from "../define.ts";
import { copyInto, dense } from "../map.ts";
import { eachItem, type Share, shareOut } from "../tasks.ts";
import { withTemporaries } from "../temporaries.ts";
import { guesser } from "./guess.ts";
import { Keys } from "./keys.ts";

/** Searches that run side by side, so that their loads overlap. The blocks are padded to whole items. */
const TOGETHER = 4;

/** Each task checks that it can guess. So many elements take about as long to check as a value to search for. */
const CHECKS_PER_VALUE = 8;

interface Args {
  readonly sorted: CpuView;
  readonly values: CpuView;
  readonly output: CpuView;
  readonly share: Share;
}

const launch = defineKernel<SearchAttributes & { readonly dtype: DType }, Args>({
  build(k, { dtype, right, even }) {
    const keys = new Keys({ dtype, descending: false }), sorted = k.address((args) => args.sorted);
    const length = k.int((args) => args.sorted.shape[0]),
      stride = k.int((args) => args.sorted.strides[0] * DTYPES[dtype].bytes);
    const values = k.address((args) => args.values), output = k.address((args) => args.output);
    const search = (item: Expression): void => {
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
    };
    if (!even) return eachItem(k, search);
    const pays = k.int(({ sorted, output, share }) =>
      Number(sorted.shape[0] * share.tasks <= CHECKS_PER_VALUE * sizeOf(output.shape))
    );
    const { isSound, place } = guesser(dtype, { sorted, stride, length, pays });
    eachItem(k, (item) =>
      when(
        isSound,
        () =>
          place(
            local(values.add(item.mul(TOGETHER * keys.bytes))),
            local(output.add(item.mul(4 * TOGETHER))),
            TOGETHER,
          ),
        () => search(item),
      ));
  },
});

export const searchsorted: CpuKernel<SearchAttributes> = (
  { backend, inputs, outputs: [output], attributes: { right, even } },
) =>
  withTemporaries(backend, (temporary) => {
    const sorted = inputs[0] as CpuView, given = inputs[1], { dtype } = sorted;
    const values = given.kind === "view" ? dense(given, dtype, temporary) : temporary(dtype, []);
    if (given.kind === "scalar") copyInto(given, values);
    const share = shareOut(Math.ceil(sizeOf(output.shape) / TOGETHER), 10 * Math.log2(2 * sorted.shape[0]));
    launch(backend as Cpu, { dtype, right, even: even && right && isFloat(dtype) && !isHalf(dtype) }, {
      sorted,
      values,
      output,
      share,
    }, share.tasks);
  });
