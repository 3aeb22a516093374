// Each fold is written out on its own, so that V8 profiles it apart from the others.
import {
  type DType,
  FLOAT_FORMATS,
  type FloatDType,
  isBigInteger,
  isFloat,
  RANGES,
} from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import type { ReductionAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import type { ReferenceKernel } from "./elements.ts";
import { exponentOf, twoTo } from "./math/scaling.ts";
import { reduceElements, type Reduction, type Totals } from "./reduce_elements.ts";
import { ordered, WORDS } from "./words.ts";

const { toNumber } = WORDS;

/** Neumaier's summation: it keeps what each addition rounds away. */
function compensatedTotals(slots: number): Totals {
  const sums = new Float64Array(slots), errors = new Float64Array(slots);
  return {
    absorb(values, width) {
      for (let slot = 0; slot < width; slot++) {
        const value = values[slot], before = sums[slot], sum = sums[slot] = before + value;
        errors[slot] += Math.abs(before) >= Math.abs(value) ? before - sum + value : value - sum + before;
        values[slot] = 0;
      }
    },
    result() {
      for (let slot = 0; slot < slots; slot++) if (Number.isFinite(sums[slot])) sums[slot] += errors[slot];
      return sums;
    },
    clear() {
      sums.fill(0);
      errors.fill(0);
    },
  };
}

function exactTotals(slots: number): Totals {
  const sums = new BigInt64Array(slots);
  return {
    absorb(values, width) {
      for (let slot = 0; slot < width; slot++) {
        sums[slot] += BigInt(values[slot]);
        values[slot] = 0;
      }
    },
    result: () => sums,
    clear: () => void sums.fill(0n),
  };
}

const IN_FLOAT64 = { gathers: "float64", identity: 0 } as const;
const COMPENSATED = { length: 64, dtype: "float64", totals: compensatedTotals } as const;

const NARROW_FLOAT_SUM: Reduction = { ...IN_FLOAT64, adds: true, fold: (sum: number, x: number) => sum + x };
const FLOAT64_SUM: Reduction = {
  ...IN_FLOAT64,
  adds: true,
  fold: (sum: number, x: number) => sum + x,
  runs: COMPENSATED,
};
/** A float64 holds the sum of 2^20 integers of 32 bits exactly. */
const INTEGER_SUM: Reduction = {
  ...IN_FLOAT64,
  adds: true,
  fold: (sum: number, x: number) => sum + x,
  runs: { length: 2 ** 20, dtype: "int64", totals: exactTotals },
};
const BIGINT_SUM: Reduction = {
  gathers: "int64",
  identity: 0n,
  fold: (sum: bigint, x: bigint) => BigInt.asIntN(64, sum + x),
};
const BIGINT_FLOAT_SUM: Reduction = {
  ...IN_FLOAT64,
  fold: (sum: number, _: bigint, high: number, low: number) => sum + toNumber(high, low),
  runs: COMPENSATED,
};

function sumOf(dtype: DType): Reduction {
  if (isFloat(dtype)) return dtype === "float64" ? FLOAT64_SUM : NARROW_FLOAT_SUM;
  return isBigInteger(dtype) ? BIGINT_SUM : INTEGER_SUM;
}

const floatMean = (sum: number, count: number): number => sum / count;
const integerMean = (_: bigint, count: number, high: number, low: number): number =>
  toNumber(high, low) / count;

function meanOf(dtype: DType): Reduction {
  return {
    ...isBigInteger(dtype) ? BIGINT_FLOAT_SUM : sumOf(dtype),
    finish: isFloat(dtype) || isBigInteger(dtype) ? floatMean : integerMean,
  };
}

/** A reduction of float64 at another scale, and the results that need it. */
interface Retry extends Reduction {
  needs(result: number): boolean;
}

const IN_RUNS = { ...IN_FLOAT64, runs: COMPENSATED } as const;

const HUGE_MEAN: Retry = {
  ...IN_RUNS,
  needs: (mean) => !Number.isFinite(mean),
  fold: (sum: number, x: number) => sum + x * 2 ** -32,
  // Rounding may have carried a mean of finite numbers past the largest.
  finish: (sum: number, count: number) =>
    Number.isFinite(sum) ? Math.sign(sum) * Math.min(Math.abs(sum) / count * 2 ** 32, Number.MAX_VALUE) : sum,
};

const ROOT: Reduction = {
  ...IN_RUNS,
  fold: (sum: number, x: number) => sum + x * x,
  finish: (sum: number) => Math.sqrt(sum),
};
const HUGE_ROOT: Retry = {
  ...IN_RUNS,
  needs: (root) => root === Infinity,
  fold: (sum: number, x: number) => sum + x * 2 ** -600 * (x * 2 ** -600),
  finish: (sum: number) => Math.sqrt(sum) * 2 ** 600,
};
const TINY_ROOT: Retry = {
  ...IN_RUNS,
  needs: (root) => root < 2 ** -400,
  fold: (sum: number, x: number) => sum + x * 2 ** 600 * (x * 2 ** 600),
  finish: (sum: number) => Math.sqrt(sum) * 2 ** -600,
};

function unitScaleIn(dtype: FloatDType): Reduction {
  const { bias } = FLOAT_FORMATS[dtype], least = twoTo(1 - bias), greatest = twoTo(bias);
  return {
    ...IN_FLOAT64,
    fold: (size: number, x: number) => Math.max(size, Math.abs(x)),
    finish: (size: number) => twoTo(1 - exponentOf(size < greatest ? Math.max(size, least) : greatest)),
  };
}

const FLOAT32_UNIT_SCALE = unitScaleIn("float32"), FLOAT64_UNIT_SCALE = unitScaleIn("float64");

const FLOAT_PRODUCT: Reduction = {
  gathers: "float64",
  identity: 1,
  inOrder: true,
  fold: (product: number, x: number) => product * x,
};
const INTEGER_PRODUCT: Reduction = {
  gathers: "int64",
  identity: 1n,
  fold: (product: bigint, x: number | bigint) => BigInt.asIntN(64, product * BigInt(x)),
};

interface Folds {
  readonly int: (best: number, x: number) => number | boolean;
  readonly float: (best: number, x: number) => number | boolean;
}

const BIGINT_ABOVE = ordered((below) => (best: bigint, x: bigint) => below(best, x));
const BIGINT_BELOW = ordered((below) => (best: bigint, x: bigint) => below(x, best));

/** It starts from the worst value, so a search that finds nothing better gives the first index. */
function extreme(largest: boolean, givesIndex: boolean, folds: Folds): (dtype: DType) => Reduction {
  return (dtype) => {
    const kind = { givesIndex, searches: givesIndex };
    if (isFloat(dtype)) {
      return { ...kind, fold: folds.float, gathers: "float64", identity: largest ? -Infinity : Infinity };
    }
    const worst = RANGES[dtype][largest ? 0 : 1];
    if (dtype !== "int64" && dtype !== "uint64") {
      return { ...kind, fold: folds.int, gathers: dtype, identity: Number(worst) };
    }
    const fold = (largest ? BIGINT_ABOVE : BIGINT_BELOW)[dtype];
    return { givesIndex, searches: true, fold, gathers: dtype, identity: worst };
  };
}

function kernel(
  reductionOf: (dtype: DType) => Reduction,
  ...retries: Retry[]
): ReferenceKernel<ReductionAttributes> {
  return ({ inputs: [input], outputs: [output], attributes: { axes } }) => {
    const run = (reduction: Reduction): void =>
      reduceElements(reduction, input as View<ArrayBuffer>, axes, output);
    run(reductionOf(input.dtype));
    // The other dtypes have room in the float64 that gathers them.
    for (const retry of input.dtype === "float64" ? retries : []) {
      const results = new Float64Array(output.storage.memory, 0, sizeOf(output.shape));
      if (!results.some(retry.needs)) continue;
      const before = results.slice();
      run(retry);
      before.forEach((result, i) => retry.needs(result) || (results[i] = result));
    }
  };
}

export const reductions = {
  sum: kernel(sumOf),
  mean: kernel(meanOf, HUGE_MEAN),
  rootSumOfSquares: kernel(() => ROOT, HUGE_ROOT, TINY_ROOT),
  unitScale: kernel((dtype) => dtype === "float64" ? FLOAT64_UNIT_SCALE : FLOAT32_UNIT_SCALE),
  prod: kernel((dtype) => isFloat(dtype) ? FLOAT_PRODUCT : INTEGER_PRODUCT),
  max: kernel(extreme(true, false, {
    int: (best, x) => x > best ? x : best,
    float: (best, x) => x < best ? best : Math.max(best, x),
  })),
  min: kernel(extreme(false, false, {
    int: (best, x) => x < best ? x : best,
    float: (best, x) => x > best ? best : Math.min(best, x),
  })),
  argmax: kernel(extreme(true, true, {
    int: (best, x) => x > best,
    float: (best, x) => !(x <= best) && best === best,
  })),
  argmin: kernel(extreme(false, true, {
    int: (best, x) => x < best,
    float: (best, x) => !(x >= best) && best === best,
  })),
};
