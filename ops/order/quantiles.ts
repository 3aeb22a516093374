// Order statistics. They are read off a sort, in which a row's last element tells whether it has a NaN.
import { type DType, isFloat, workingDType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { encodeValues } from "../core/host_values.ts";
import type { Tensor } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import { filled } from "../create/filled.ts";
import { checkReduction, type Reducing } from "../reduce/reduce_call.ts";
import { plannedReduction, type SkipNaNOptions, skipsNaN } from "../reduce/skip_nan.ts";
import type { Op } from "../types/signatures.ts";

/** How each method moves a place that lies between two elements. */
const METHODS = {
  linear: (place: number): number => place,
  lower: Math.floor,
  higher: Math.ceil,
  nearest: (place: number): number => place % 1 === 0.5 ? 2 * Math.round(place / 2) : Math.round(place),
  midpoint: (place: number): number => (Math.floor(place) + Math.ceil(place)) / 2,
};

type Method = keyof typeof METHODS;

/** The same, where the places depend on the data. */
const METHODS_ON_TENSORS: Record<Method, (places: Tensor) => Tensor> = {
  linear: (places) => places,
  lower: (places) => places.floor(),
  higher: (places) => places.ceil(),
  nearest: (places) => places.round(),
  midpoint: (places) => places.floor().add(places.ceil()).mul(0.5),
};

/** Options of `quantile`. */
export interface QuantileOptions extends SkipNaNOptions {
  /** What to give between two elements, as in NumPy. The default is "linear". */
  readonly method?: "linear" | "lower" | "higher" | "nearest" | "midpoint";
}

/** Gives the result from the elements at or below each place and at or above it. */
type Blend = (low: Tensor, high: Tensor) => Tensor;

/** Integers that were rounded to float32 first could cancel to nothing. */
function blendingDType(dtype: DType): DType {
  return isFloat(dtype) ? workingDType(dtype) : "float64";
}

/** The elements of each result as one sorted column. */
function sortedColumns({ t, axes, count, resultShape }: Reducing): Tensor {
  const kept = t.shape.map((_, axis) => axis).filter((axis) => !axes.includes(axis));
  return t.transpose([...kept, ...axes]).reshape([sizeOf(resultShape), count]).sort().transpose();
}

/** NaN sorts last, so each column has places of its own among what comes before. `blend` also gets their fractions. */
function amongPresent(
  call: Reducing,
  shares: number[],
  method: Method,
  blend: (low: Tensor, high: Tensor, share: Tensor) => Tensor,
): Tensor {
  const sorted = sortedColumns(call), { dtype } = sorted, working = blendingDType(dtype);
  const last = sorted.eq(sorted).countNonzero({ axis: 0, keepdims: true }).sub(1).maximum(0).astype(
    "float64",
  );
  const column = shares.length === 1
    ? shares[0]
    : upload(call.backend, encodeValues(shares, "float64")).expandDims(1);
  const places = METHODS_ON_TENSORS[method](last.mul(column));
  const [low, high] = [places.floor(), places.ceil()].map((whole) =>
    sorted.takeAlongAxis(whole.astype("int32"), 0).astype(working)
  );
  return blend(low, high, places.sub(places.floor()).astype(working)).astype(dtype);
}

/** The values at `places` of each sorted row. The axis of the places comes first in `shape`. */
function atPlaces(t: Tensor, call: Reducing, places: number[], shape: Shape, blend: Blend): Tensor {
  const { backend, count } = call, dtype = floatDType(t.dtype);
  refuseComplex(t);
  if (count === 0) return filled(shape, NaN, { dtype, backend });
  const sorted = sortedColumns(call);
  const pick = (indices: number[]): Tensor =>
    (indices.length === 1 ? sorted.slice(indices[0], null) : sorted.take(indices, { axis: 0 }))
      .astype(blendingDType(t.dtype));
  const low = pick(places.map(Math.floor));
  const between = places.every(Number.isInteger) ? low : blend(low, pick(places.map(Math.ceil)));
  return pick([count - 1]).isNaN().where(NaN, between).astype(dtype).reshape(shape);
}

/**
 * The middle element, or the mean of the middle two, in the float dtype. With a NaN or no element it is NaN.
 *
 * ```ts
 * await median(tensor([3, 1, 8, 4])).item(); // 3.5
 * ```
 */
export const median: Op<[options?: SkipNaNOptions | number], "float", DType> = defineOp(
  "median",
  (t, options) => {
    const call = checkReduction(t, options, ["keepdims", "skipNaN"]);
    const mean: Blend = (low, high) => {
      const sum = low.add(high);
      return sum.isFinite().where(sum.mul(0.5), low.mul(0.5).add(high.mul(0.5)));
    };
    if (skipsNaN(call)) {
      return plannedReduction(
        call,
        "median",
        (own) => amongPresent({ ...call, t: own }, [0.5], "linear", mean),
      );
    }
    return composite(() => atPlaces(t, call, [(call.count - 1) / 2], call.resultShape, mean));
  },
);

/** Goes from the nearer end, as NumPy does. Where the gap overflows or an end is infinite, it weighs the ends. */
function interpolate(low: Tensor, high: Tensor, share: Tensor): Tensor {
  const gap = high.sub(low), rest = share.neg().add(1);
  const fromEnd = share.lt(0.5).where(low.add(gap.mul(share)), high.sub(gap.mul(rest)));
  return share.eq(0).where(low, gap.isFinite().where(fromEnd, low.mul(rest).add(high.mul(share))));
}

function checkShare(q: unknown): number {
  if (typeof q !== "number") {
    throw typeError(`q must be a number or a list of numbers, not ${show(q)}`);
  }
  if (!(q >= 0 && q <= 1)) throw rangeError(`q must be from 0 to 1, not ${q}`);
  return q + 0;
}

/**
 * The value that a share `q` of the elements lies below, in the float dtype. A list of shares adds a first
 * axis. With a NaN or no element it is NaN.
 *
 * ```ts
 * await quantile(tensor([1, 2, 3, 4, 5]), [0.25, 0.5]).toArray(); // [2, 3]
 * ```
 */
export const quantile: Op<
  [q: number | readonly number[], options?: QuantileOptions | number],
  "float",
  DType
> = defineOp("quantile", (t, q, options) => {
  const call = checkReduction(t, options, ["keepdims", "method", "skipNaN"]);
  const { method = "linear" } = call.options, shares = Array.from(Array.isArray(q) ? q : [q], checkShare);
  if (typeof method !== "string" || !Object.hasOwn(METHODS, method)) {
    throw rangeError(`${show(method)} is not a method; the methods are ${Object.keys(METHODS).join(", ")}`);
  }
  const places = shares.map((share) => METHODS[method as Method](share * (call.count - 1)));
  const shape = Array.isArray(q) ? [q.length, ...call.resultShape] : call.resultShape;
  if (skipsNaN(call)) {
    return composite(() => amongPresent(call, shares, method as Method, interpolate).reshape(shape));
  }
  const blend: Blend = (low, high) => {
    const fractions = encodeValues(places.map((place) => [place % 1]), low.dtype);
    return interpolate(low, high, upload(call.backend, fractions));
  };
  return composite(() => atPlaces(t, call, places, shape, blend));
});
