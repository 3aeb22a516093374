// The reductions that a CPU does otherwise than the compiler's own: float64 costs it little, and it has narrow lanes.
import { isBigInteger, isFloat, isInteger, RANGES, reachesItsEnds } from "../../dispatch/dtype.ts";
import { floatSum, isTinySum, square } from "../../compiler/float_folds.ts";
import { constant, type Value } from "../../compiler/ir/value.ts";
import { isFinite } from "../../compiler/numerics/format.ts";
import * as shared from "../../compiler/reducers.ts";
import { type Reducer, simpleFold } from "../../compiler/folds.ts";

/** The quotient is rounded once. A CPU keeps subnormals, so only an overflow needs the compiler's own. */
const mean: Reducer = {
  name: "mean",
  sure: shared.mean,
  over(dtype) {
    if (isBigInteger(dtype)) return shared.mean.over(dtype);
    const fold = shared.sum.over(dtype), type = dtype === "float64" ? dtype : "float32";
    return {
      ...fold,
      finish: (state, count) =>
        fold.finish(state, count).cast("float64").div(count.cast("float64")).cast(type),
      doubts: reachesItsEnds(dtype) ? ([sum, error]) => isFinite(sum.add(error)).not() : undefined,
    };
  },
};

const rootSumOfSquares: Reducer = {
  name: "rootSumOfSquares",
  sure: shared.rootSumOfSquares,
  over(dtype) {
    // A float64 holds the square of any float32.
    if (dtype === "float32") {
      const wide = simpleFold(constant("float64", 0), (a, b) => a.add(b), (x) => square(x.cast("float64")));
      return { ...wide, finish: ([sum]) => sum.sqrt() };
    }
    const fold = floatSum(dtype, square);
    return {
      ...fold,
      finish: (state, count) => fold.finish(state, count).sqrt(),
      doubts: ([sum, error]) => isTinySum(sum).or(isFinite(sum.add(error)).not()),
    };
  },
};

/** Floats are multiplied in order. Apart, one run of factors might overflow and another vanish. */
const prod: Reducer = {
  name: "prod",
  over: (dtype) =>
    isFloat(dtype)
      ? { ...simpleFold(constant("float64", 1), (a, b) => a.mul(b)), inOrder: true }
      : shared.prod.over(dtype),
};

function extreme(name: "min" | "max"): Reducer {
  return {
    name,
    over(dtype) {
      if (isFloat(dtype)) return shared[name].over(dtype);
      const type = isInteger(dtype) ? dtype : "uint8";
      return simpleFold(constant(type, RANGES[dtype][name === "max" ? 0 : 1]), (a, b) => a[name](b));
    },
  };
}

/** Compares floats as they are, where the compiler's own ranks them as integers. */
function argExtreme(name: "argmin" | "argmax"): Reducer {
  const largest = name === "argmax";
  const beats = (x: Value, best: Value): Value =>
    (largest ? x.le(best) : best.le(x)).not().and(best.eq(best));
  const pick = (second: Value, a: Value[], b: Value[]): Value[] =>
    a.map((field, i) => second.select(b[i], field));
  return {
    name,
    over(dtype) {
      const fold = shared[name].over(dtype), type = dtype === "float64" ? dtype : "float32";
      return !isFloat(dtype) ? fold : {
        ...fold,
        identity: [constant(type, largest ? -Infinity : Infinity), fold.identity[1]],
        loses: (x, other) => largest ? x.lt(other) : other.lt(x),
        step(state, element, index) {
          const x = element.cast(type);
          return pick(beats(x, state[0]), state, [x, index]);
        },
        merge: (a, b) => pick(beats(b[0], a[0]).or(beats(a[0], b[0]).not().and(b[1].lt(a[1]))), a, b),
      };
    },
  };
}

export const REDUCERS: Record<keyof typeof shared, Reducer> = {
  ...shared,
  mean,
  prod,
  rootSumOfSquares,
  min: extreme("min"),
  max: extreme("max"),
  argmin: argExtreme("argmin"),
  argmax: argExtreme("argmax"),
};

/** Adds up partial results in their own dtype. Zeros that all have a sign keep it. */
export const total: Reducer = {
  name: "total",
  over: (dtype) => simpleFold(constant(dtype, -0), (a, b) => a.add(b)),
};

/** Adds up floats in float64, and leaves the total there. */
export const wideTotal: Reducer = { name: "wideTotal", over: () => total.over("float64") };
