// Applies updates at their indices. No two tasks share an element, and each takes its updates in order.
import { type DType, DTYPES, isFloat, isSigned, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { broadcastLayout, sizeOf } from "../../../dispatch/layout.ts";
import type { ScatterAttributes } from "../../../dispatch/stubs.ts";
import { formatOf } from "../../../compiler/numerics/format.ts";
import { REDUCERS } from "../reducers.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { denseRun, eachVector, loadVector, storeVector } from "../vector/access.ts";
import type { Expression } from "../wasm/expression.ts";
import { forRange, local, when } from "../wasm/function.ts";
import { load, store } from "../wasm/memory.ts";
import { type Bins, eachBinRange, planBins } from "./bins.ts";
import { type CpuKernel, type CpuView, DECLINED, defineKernel } from "./define.ts";
import { loadIndex } from "./indices.ts";
import { copyInto } from "./map.ts";
import { reduceInto } from "./reduce/mod.ts";
import { withTemporaries } from "./temporaries.ts";

interface Form extends ScatterAttributes {
  readonly dtype: DType;
  readonly indices: DType;
  /** What each step along the indexed axis updates: one element, a dense row by a copy, or each of a row. */
  readonly moves: "one" | "row" | "each";
  readonly ranged: boolean;
}

interface Args extends Bins {
  /** Both have the shape of the updates. */
  readonly indices: CpuView;
  readonly updates: CpuView;
}

/** Whether the bits `a` take the place of `b`. Floats go by integer ranks, which need no branch. */
function beats({ dtype, combine }: Form, a: Expression, b: Expression): Expression {
  const largest = combine === "max";
  if (!isFloat(dtype)) {
    const [low, high] = largest ? [b, a] : [a, b];
    return isSigned(dtype) ? low.ltSigned(high) : low.lt(high);
  }
  const { wordBits, sign, infinity } = formatOf(dtype), spare = wordBits - 8 * DTYPES[dtype].bytes;
  // The subtraction wraps the NaNs that lie below all numbers round to the top.
  const turn = (sign - infinity << BigInt(spare)) - 1n;
  const rank = (bits: Expression): Expression => {
    const word = spare > 0 ? local(bits.shl(spare)) : bits;
    const order = word.xor(word.shrSigned(wordBits - 1).shr(1));
    return (largest ? order : order.xor(-1)).sub(turn);
  };
  return rank(b).ltSigned(rank(a));
}

const launch = defineKernel<Form, Args>({
  build(k, form) {
    const { combine, dtype, moves, ranged } = form, { bytes } = DTYPES[dtype];
    const type = combine === "mul" || !isFloat(dtype) ? dtype : UNSIGNED_OF_WIDTH[bytes];
    const [indices, updates] = (["indices", "updates"] as const).map((name) => ({
      address: k.address((args) => args[name]),
      strides: [0, 1, 2].map((axis) =>
        k.int((args) => args[name].strides[axis] * DTYPES[args[name].dtype].bytes)
      ),
    }));
    eachBinRange(k, bytes, ({ block, start, end, low, bins, totals, length, inner }) => {
      const pitch = moves === "one" ? bytes : local(inner.mul(bytes));
      const [index, update] = [indices, updates].map(({ address, strides }) =>
        local(address.add(block.mul(strides[0])).add(start.mul(strides[1])))
      );
      const binOf = (address: Expression): Expression => {
        const given = loadIndex(k, form.indices, address, length, true);
        return local(ranged ? given.sub(low) : given);
      };
      function updateOne(column: Expression, index: Expression, update: Expression): void {
        const bin = binOf(index), own = column.add(bin.mul(pitch)), value = local(load(type, update));
        // A store in vain costs less than a branch that cannot be foreseen.
        const at = local(ranged ? bin.lt(bins).select(own, k.scratch.add(bin.and(255).mul(bytes))) : own);
        if (combine === "set") return store(type, at, value);
        const old = local(load(type, at));
        store(type, at, combine === "mul" ? old.mul(value) : beats(form, value, old).select(value, old));
      }
      function copyRow(): void {
        const bin = binOf(index), lanes = 16 / Math.min(bytes, 4);
        when(bin.lt(bins), () =>
          eachVector(
            [denseRun(type, totals.add(bin.mul(pitch))), denseRun(type, update)],
            { lanes, count: inner, staging: k.staging },
            ([to, from], tail) => storeVector(to, loadVector(from, lanes), tail),
          ));
      }
      function updateEach(): void {
        const [ownIndex, ownUpdate] = [index, update].map(local);
        forRange(totals, totals.add(pitch), bytes, (column) => {
          updateOne(column, ownIndex, ownUpdate);
          ownIndex.increase(indices.strides[2]);
          ownUpdate.increase(updates.strides[2]);
        });
      }
      forRange(start, end, 1, () => {
        if (moves === "one") updateOne(totals, index, update);
        else if (moves === "row") copyRow();
        else updateEach();
        index.increase(indices.strides[1]);
        update.increase(updates.strides[1]);
      });
    });
  },
});

export const scatter: CpuKernel<ScatterAttributes> = (
  { backend, inputs, outputs: [output], attributes: { combine } },
) =>
  withTemporaries(backend, (temporary) => {
    const cpu = backend as Cpu,
      [target, given, updates] = inputs as CpuView[],
      [, count, inner] = updates.shape;
    if (sizeOf(updates.shape) === 0) return copyInto(target, output);
    // Only extremes can be found in parts, each from the whole target, and merged.
    const merger = combine === "min" || combine === "max" ? REDUCERS[combine] : undefined;
    const { result, ...bins } = planBins(output, count, merger && temporary);
    copyInto(target, bins.totals);
    const indices = { ...given, ...broadcastLayout(given, updates.shape) };
    const copiesRows = combine === "set" && indices.strides[2] === 0 && updates.strides[2] === 1;
    const form = {
      combine,
      dtype: combine === "set" ? UNSIGNED_OF_WIDTH[DTYPES[output.dtype].bytes] : output.dtype,
      indices: indices.dtype,
      moves: inner === 1 ? "one" : copiesRows ? "row" : "each",
      ranged: bins.ranges > 1,
    } as const;
    if (launch(cpu, form, { ...bins, indices, updates }, bins.share.tasks)) throw DECLINED;
    if (bins.totals !== result) reduceInto(merger!, bins.totals, [0], result);
  });
