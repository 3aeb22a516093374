// Applies updates at their indices. No two tasks share an element, and each takes its updates in order.
import { type DType, DTYPES, isFloat, isSigned, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { broadcastLayout, sizeOf } from "../../../dispatch/layout.ts";
import type { ScatterAttributes } from "../../../dispatch/stubs.ts";
import { formatOf } from "../../../compiler/numerics/format.ts";
import { REDUCERS } from "../reducers.ts";
import type { Cpu } from "../runtime/cpu.ts";
import { copyRow } from "../vector/access.ts";
import { times } from "../vector/vector.ts";
import type { Expression, Term } from "../wasm/expression.ts";
import { forRange, type Local, local, when } from "../wasm/function.ts";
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
  /** A step along the indexed axis has one element, a row with an index for each, or a row with one, perhaps to copy. */
  readonly moves: "one" | "each" | "row" | "copy";
}

interface Args extends Bins {
  /** Both have the shape of the updates. */
  readonly indices: CpuView;
  readonly updates: CpuView;
}

/** A load may wait until the stores before it have their addresses, so several updates are loaded before any is stored. */
const BATCH = 4;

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
    const { combine, dtype, moves } = form, { bytes } = DTYPES[dtype];
    const type = combine === "mul" || !isFloat(dtype) ? dtype : UNSIGNED_OF_WIDTH[bytes];
    const [indices, updates] = (["indices", "updates"] as const).map((name) => ({
      address: k.address((args) => args[name]),
      strides: [0, 1, 2].map((axis) =>
        k.int((args) => args[name].strides[axis] * DTYPES[args[name].dtype].bytes)
      ),
    }));

    function update(at: Expression, value: Expression): void {
      if (combine === "set") return store(type, at, value);
      const old = local(load(type, at));
      // A store in vain costs less than a branch that cannot be foreseen.
      store(type, at, combine === "mul" ? old.mul(value) : beats(form, value, old).select(value, old));
    }

    /** Takes `count` updates along an axis, from the one at `first`. `nextPlace` gives the address of each in turn. */
    function updateLine(
      first: Expression,
      axis: number,
      count: Expression,
      nextPlace: () => Expression,
    ): void {
      const from = local(first), rest = local(count.and(BATCH - 1));
      const next = (): [Expression, Expression] => {
        const at = nextPlace(), value = local(load(type, from));
        from.increase(updates.strides[axis]);
        return [at, value];
      };
      forRange(0, rest, 1, () => update(...next()));
      forRange(rest, count, BATCH, () => times(BATCH, next).forEach((loaded) => update(...loaded)));
    }

    eachBinRange(k, bytes, ({ block, start, end, low, bins, totals, length, inner }) => {
      const [index, row] = [indices, updates].map(({ address, strides }) =>
        local(address.add(block.mul(strides[0])).add(start.mul(strides[1])))
      );
      const nextBin = (address: Local, axis: number): Expression => {
        const bin = loadIndex(k, form.indices, address, length, true);
        address.increase(indices.strides[axis]);
        return bin;
      };
      if (moves === "one") {
        return updateLine(
          row,
          1,
          local(end.sub(start)),
          () => local(totals.add(nextBin(index, 1).mul(bytes))),
        );
      }
      const pitch = local(inner.mul(bytes));
      const updateRow = (first: Expression, distance: () => Term): void => {
        const column = local(first);
        updateLine(row, 2, inner, () => {
          const at = local(column.add(distance()));
          column.increase(bytes);
          return at;
        });
      };
      forRange(start, end, 1, () => {
        const own = local(index);
        if (moves === "each") updateRow(totals, () => nextBin(own, 2).mul(pitch));
        else {
          const bin = local(nextBin(own, 2).sub(low)), to = totals.add(bin.mul(pitch));
          when(
            bin.lt(bins),
            () =>
              moves === "row"
                ? updateRow(to, () => 0)
                : copyRow(type, to, row, { count: inner, staging: k.staging }),
          );
        }
        index.increase(indices.strides[1]);
        row.increase(updates.strides[1]);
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
    const indices = { ...given, ...broadcastLayout(given, updates.shape) };
    const isCopy = combine === "set" && updates.strides[2] === 1;
    const moves = inner === 1 ? "one" : indices.strides[2] !== 0 ? "each" : isCopy ? "copy" : "row";
    // To pass over another range's update takes as long as to apply it, unless it is a row.
    const cuts = { temporary: merger && temporary, inRanges: moves === "row" || moves === "copy" };
    const { result, ...bins } = planBins(output, count, cuts);
    copyInto(target, bins.totals);
    const form = {
      combine,
      dtype: combine === "set" ? UNSIGNED_OF_WIDTH[DTYPES[output.dtype].bytes] : output.dtype,
      indices: indices.dtype,
      moves,
    } as const;
    if (launch(cpu, form, { ...bins, indices, updates }, bins.share.tasks)) throw DECLINED;
    if (bins.totals !== result) reduceInto(merger!, bins.totals, [0], result);
  });
