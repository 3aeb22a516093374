// The reducer of each reduction stub, exported under the stub's name.
import { type DType, isBigInteger, isFloat, isSigned, RANGES, reachesItsEnds } from "../dispatch/dtype.ts";
import { floatMean, floatProduct, floatRootSumOfSquares, floatSum } from "./float_folds.ts";
import { type Fold, type Reducer, simpleFold } from "./folds.ts";
import { constant, type Value } from "./ir/value.ts";
import {
  formatOf,
  fromBits,
  fromTotalOrder,
  isNan,
  orderedInteger,
  toBits,
  totalOrder,
  totalOrderOfNumber,
} from "./numerics/format.ts";

function accumulatorOf(dtype: DType): DType {
  return dtype === "float64" || dtype === "uint64" ? dtype : isFloat(dtype) ? "float32" : "int64";
}

export const sum: Reducer = {
  name: "sum",
  over(dtype) {
    const type = accumulatorOf(dtype);
    return isFloat(type) ? floatSum(type) : simpleFold(constant(type, 0), (a, b) => a.add(b));
  },
};

/** The two words of 64-bit integers are summed apart, so that the total cannot wrap. */
function wideIntegerSum(): Fold {
  const merge = (a: Value[], b: Value[]): Value[] => a.map((part, i) => part.add(b[i]));
  return {
    identity: [constant("int64", 0), constant("int64", 0)],
    step: (state, element) => merge(state, [element.low().cast("int64"), element.shr(32).cast("int64")]),
    merge,
    finish: ([low, high]) =>
      high.add(low.shr(32)).cast("float64").mul(2 ** 32).add(low.low().cast("float64")),
  };
}

export const mean: Reducer = {
  name: "mean",
  over(dtype) {
    const type = isBigInteger(dtype) || dtype === "float64" ? "float64" : "float32";
    const divide = (total: Value, count: Value): Value => total.cast(type).div(count.cast(type));
    if (reachesItsEnds(dtype)) return floatMean(type, divide);
    const fold = isBigInteger(dtype) ? wideIntegerSum() : sum.over(dtype);
    const divided = (sum: Fold): Fold => ({
      ...sum,
      finish: (state, count) => divide(sum.finish(state, count), count),
      shallow: sum.shallow && divided(sum.shallow),
    });
    return divided(fold);
  },
};

export const prod: Reducer = {
  name: "prod",
  over(dtype) {
    const type = accumulatorOf(dtype);
    return isFloat(type) ? floatProduct(type) : simpleFold(constant(type, 1), (a, b) => a.mul(b));
  },
};

export const rootSumOfSquares: Reducer = { name: "rootSumOfSquares", over: floatRootSumOfSquares };

export const unitScale: Reducer = {
  name: "unitScale",
  over(dtype) {
    // The exponent lies in the top word, and 32-bit maxima are cheap everywhere.
    const { word, wordBits, infinity, leadingOne } = formatOf(dtype), low = wordBits - 32;
    const [all, one] = [infinity, leadingOne].map((bits) => bits >> BigInt(low));
    const exponentOf = (x: Value): Value => toBits(x).shr(low).cast("uint32").and(all);
    return {
      ...simpleFold(constant("uint32", one), (a, b) => a.max(b), exponentOf),
      finish: ([largest]) =>
        fromBits(dtype, constant("uint32", all).sub(largest.min(all - one)).cast(word).shl(low)),
    };
  },
};

/** Maps elements to integers of which the best is the greatest. */
interface Ranking {
  readonly lowest: Value;
  rank(element: Value): Value;
  /** The element that has a rank, where the two zeros were kept apart. */
  element(rank: Value): Value;
}

/** Inverting the bits reverses the order of integers. NaN is best either way. */
function ranking(dtype: DType, largest: boolean, zerosDiffer: boolean): Ranking {
  const directed = (x: Value): Value => largest ? x : x.not();
  if (!isFloat(dtype)) {
    const type = isBigInteger(dtype) ? dtype : isSigned(dtype) ? "int32" : "uint32";
    return {
      lowest: constant(type, RANGES[type][0]),
      rank: (x) => directed(x.cast(type)),
      element: directed,
    };
  }
  const type = dtype === "float64" ? "int64" : "int32", [lowest, highest] = RANGES[type];
  if (!zerosDiffer) {
    const rank = (x: Value): Value => isNan(x).select(highest, directed(orderedInteger(x)));
    return { lowest: constant(type, lowest), rank, element: (best) => best };
  }
  // Subtracting this wraps the NaNs below minus infinity round to the top.
  const turn = totalOrderOfNumber(dtype, -Infinity) - lowest;
  return {
    lowest: constant(type, lowest),
    rank: (x) => directed(totalOrder(x)).sub(turn),
    element: (rank) => fromTotalOrder(dtype, directed(rank.add(turn))),
  };
}

function extreme(name: string, largest: boolean): Reducer {
  return {
    name,
    over(dtype) {
      const { lowest, rank, element } = ranking(dtype, largest, true);
      return { ...simpleFold(lowest, (a, b) => a.max(b), rank), finish: ([best]) => element(best) };
    },
  };
}

function argExtreme(name: string, largest: boolean): Reducer {
  return {
    name,
    over(dtype) {
      const { lowest, rank } = ranking(dtype, largest, false);
      const pick = (second: Value, a: Value[], b: Value[]): Value[] =>
        a.map((field, i) => second.select(b[i], field));
      return {
        // If no element beats the lowest rank, all have it, and the first is right.
        identity: [lowest, constant("uint32", 0)],
        step(state, element, index) {
          const next = [rank(element), index];
          return pick(next[0].gt(state[0]), state, next);
        },
        merge: (a, b) => pick(b[0].gt(a[0]).or(b[0].eq(a[0]).and(b[1].lt(a[1]))), a, b),
        finish: ([, index]) => index,
      };
    },
  };
}

export const max: Reducer = extreme("max", true);
export const min: Reducer = extreme("min", false);
export const argmax: Reducer = argExtreme("argmax", true);
export const argmin: Reducer = argExtreme("argmin", false);
