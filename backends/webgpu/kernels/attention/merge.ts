// Merges the softmaxes that the splits of the keys have made.
import type { DType } from "../../../../dispatch/dtype.ts";
import { forRange, returnIf, when } from "../../../../compiler/ir/control.ts";
import { variable } from "../../../../compiler/ir/memory.ts";
import { constant } from "../../../../compiler/ir/value.ts";
import { inverseOf, lowestPeak } from "../../../../compiler/numerics/softmax.ts";
import type { Access } from "../access.ts";
import { defineKernel, type Launcher } from "../define.ts";
import { larger, weightOf } from "./frame.ts";

/** Each operand is dense. The splits' sums and norms lie one split after another. */
export interface MergeArgs {
  readonly sums: Access;
  readonly splitNorms: Access;
  readonly output: Access;
  readonly norms: Access;
  readonly splits: number;
  readonly rows: number;
  readonly width: number;
}

export const launchMerge: Launcher<DType, MergeArgs> = defineKernel<DType, MergeArgs>({
  name: (type) => `attention_merge_${type}`,
  build(k, type) {
    const [splits, rows, width] = (["splits", "rows", "width"] as const).map((name) =>
      k.index(name, (args) => args[name])
    );
    const [sums, splitNorms] = (["sums", "splitNorms"] as const).map((name) =>
      k.input(name, type, (args) => args[name])
    );
    const [output, norms] = (["output", "norms"] as const).map((name) => ({
      buffer: k.output(name, type, (args) => args[name]),
      offset: k.index("offset", (args) => args[name].offset),
    }));
    const element = k.globalThread(), row = element.div(width);
    returnIf(row.ge(rows));
    const peak = variable(constant(type, lowestPeak(type))),
      total = variable(constant(type, 0)),
      sum = variable(constant(type, 0));
    forRange(0, splits, 1, (split) => {
      const at = split.mul(rows).add(row).mul(2), own = splitNorms.load(at), next = larger(peak.get(), own);
      const [before, now] = [peak.get(), own].map((old) => weightOf(old, next));
      total.set(total.get().fastMul(before).fastAdd(splitNorms.load(at.add(1)).fastMul(now)));
      sum.set(
        sum.get().fastMul(before).fastAdd(sums.load(split.mul(rows).mul(width).add(element)).fastMul(now)),
      );
      peak.set(next);
    });
    const inverse = inverseOf(total.get());
    output.buffer.store(output.offset.add(element), sum.get().fastMul(inverse));
    when(element.eq(row.mul(width)), () => {
      [peak.get(), inverse].forEach((value, i) =>
        norms.buffer.store(norms.offset.add(row.mul(2)).add(i), value)
      );
    });
  },
});
