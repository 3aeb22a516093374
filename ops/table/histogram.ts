// Counts by bin. Each element is searched for among the very edges that are returned, so the two always agree.
import { type AnyDType, type DType, DTYPES, isFloat, isInteger } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { floatDType, promote } from "../../dispatch/promotion.ts";
import { applyPromoted } from "../core/apply_promoted.ts";
import { checkInteger, checkNumber, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { encodeValues } from "../core/host_values.ts";
import { joinDevice } from "../core/join_device.ts";
import { SEARCH_SORTED } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { alias } from "../core/ownership.ts";
import { plannedComposite } from "../core/planned.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import { filled } from "../create/filled.ts";
import { iota } from "../create/ranges.ts";
import type { EdgesOf, SumOf } from "../types/result_types.ts";
import type { METHOD } from "../types/signatures.ts";

/** Options of `histogram`. `E` is the dtype of the edges, and `W` that of the weights, if either is a tensor. */
export interface HistogramOptions<E extends DType = never, W extends AnyDType = never> {
  /** The number of equal bins, 10 by default, or their edges in rising order. */
  readonly bins?: number | readonly number[] | Tensor<E>;
  /** The first and last edge of equal bins. The default is the least and the greatest finite element. */
  readonly range?: readonly [number, number];
  /** What each element adds to its bin, instead of 1. It broadcasts to the elements' shape. */
  readonly weights?: Tensor<W>;
}

/** What `histogram` gives. */
export interface HistogramResult<Counts extends AnyDType = DType, Edges extends DType = DType> {
  /** For each bin, the number of its elements or the sum of their weights. */
  counts: Tensor<Counts>;
  /** One more than there are bins. */
  edges: Tensor<Edges>;
}

/** @internal */
export type Binned<D extends DType, E extends DType, W extends AnyDType> = HistogramResult<
  [W] extends [never] ? "int32" : SumOf<W>,
  [E] extends [never] ? EdgesOf<D> : E
>;

/** @internal */
export interface Histogram {
  <D extends DType, E extends DType = never, W extends AnyDType = never>(
    t: Tensor<D>,
    options?: HistogramOptions<E, W>,
  ): NoInfer<Binned<D, E, W>>;
  readonly [METHOD]?: <D extends DType, E extends DType = never, W extends AnyDType = never>(
    this: Tensor<D>,
    options?: HistogramOptions<E, W>,
  ) => NoInfer<Binned<D, E, W>>;
}

/** Recording the formula of equal edges takes longer than a GPU takes to count. */
const planned = plannedComposite();

/** In float32, the bins of integers past 2^24, such as Unix seconds, would collapse. */
function edgeDType(dtype: DType): DType {
  return isInteger(dtype) && DTYPES[dtype].bytes >= 4 ? "float64" : floatDType(dtype);
}

function checkBins(count: unknown): number {
  const bins = checkInteger("bins", count);
  if (bins < 1) throw rangeError(`there must be at least one bin, not ${bins}`);
  return bins;
}

function checkRange(range: unknown): number[] {
  if (!Array.isArray(range) || range.length !== 2) {
    throw typeError(`the range must be [low, high], not ${show(range)}`);
  }
  const [low, high] = Array.from(range, (end) => checkNumber("each end of the range", end));
  if (!(Number.isFinite(low) && Number.isFinite(high) && low <= high)) {
    throw rangeError(`the range must be finite and must not fall, but is ${show(range)}`);
  }
  return [low, high];
}

/** The first and last edge, in float64. */
function endsOf(t: Tensor, range?: number[]): Tensor[] {
  if (range !== undefined || t.size === 0) {
    const target = { dtype: "float64", backend: viewOf(t).storage.backend } as const;
    return (range ?? [0, 1]).map((end) => filled([], end, target));
  }
  if (!isFloat(t.dtype)) return [t.min().astype("float64"), t.max().astype("float64")];
  const finite = t.isFinite(), low = finite.where(t, Infinity).min(), high = finite.where(t, -Infinity).max();
  return [low, high].map((end, ifNone) => low.isFinite().where(end, ifNone).astype("float64"));
}

/** NumPy's formula, in float64. */
function equalEdges(t: Tensor, bins: number, range?: number[]): Tensor {
  const [least, most] = endsOf(t, range), margin = least.eq(most).astype("float64").mul(0.5);
  const low = least.sub(margin), high = most.add(margin), index = iota(viewOf(t).storage.backend, bins + 1);
  // Halving both ends keeps a span past the largest float64 finite.
  const scale = high.sub(low).isFinite().where(1, 0.5), start = low.mul(scale);
  const edges = index.mul(high.mul(scale).sub(start).div(bins)).add(start).div(scale);
  return index.eq(bins).where(high, edges).astype(edgeDType(t.dtype));
}

function givenEdges(t: Tensor, bins: Tensor | readonly unknown[]): Tensor {
  const shape = isTensor(bins) ? bins.shape : [bins.length];
  if (shape.length !== 1 || shape[0] < 2) {
    throw rangeError(`the edges must be a vector of at least two, not of shape ${show(shape)}`);
  }
  if (isTensor(bins)) return alias(bins);
  if (bins.some((edge) => typeof edge === "bigint")) throw typeError("give bigint edges as a tensor");
  const edges = Array.from(bins, (edge) => checkNumber("each edge", edge));
  const fall = edges.findIndex((edge, i) => i > 0 && !(edges[i - 1] <= edge));
  if (fall > 0) throw rangeError(`the edges must rise, but ${edges[fall]} follows ${edges[fall - 1]}`);
  return upload(viewOf(t).storage.backend, encodeValues(edges, edgeDType(t.dtype)));
}

/** Each element's bin, counted from 1. What lies below is in bin 0, and NaN is with what lies above. */
function binsOf(t: Tensor, given: Tensor, { even }: { even: boolean }): Tensor {
  const edges = given.astype(promote(t.dtype, given.dtype)), last = edges.slice(-1);
  const placesIn = (sorted: Tensor): Tensor =>
    applyPromoted(SEARCH_SORTED, [sorted, t], { dtypes: [edges.dtype, edges.dtype], right: true, even });
  if (!isFloat(edges.dtype)) return t.eq(last).where(edges.size - 1, placesIn(edges));
  // The last bin holds its upper edge. Moving that to the next float in the order of a sort saves a pass.
  const beyond = last.eq(Infinity).where(NaN, last.nextafter(Infinity));
  return placesIn(edges.with([-1], beyond));
}

/**
 * Counts the elements in each bin, as NumPy does. A bin holds its lower edge, and the last one its upper edge too.
 * NaN and what lies outside the edges are left out.
 *
 * ```ts
 * const { counts, edges } = histogram(tensor([1, 2, 2, 5]), { bins: 2 });
 * await counts.toArray(); // [3, 1]
 * await edges.toArray(); // [1, 3, 5]
 * ```
 */
export const histogram: Histogram = defineOp<(t: Tensor, options: unknown) => HistogramResult>(
  "histogram",
  (t, options) => {
    const { bins = 10, range, weights } = checkOptions(options, ["bins", "range", "weights"]);
    const areEdges = isTensor(bins) || Array.isArray(bins);
    for (const operand of weights === undefined ? [t] : [t, weights]) viewOf(operand);
    if (areEdges && range !== undefined) {
      throw typeError("a range goes with a number of bins, not with edges");
    }
    const backend = commonBackend([t, bins, weights].filter(isTensor));
    const ends = range === undefined ? undefined : checkRange(range), count = areEdges ? 0 : checkBins(bins);
    const compute = (given: Tensor): Tensor[] => {
      const values = joinDevice(backend, given);
      const edges = areEdges ? givenEdges(values, bins) : equalEdges(values, count, ends);
      const totals = binsOf(values, edges, { even: !areEdges }).bincount({
        length: edges.size + 1,
        weights: weights as Tensor,
      });
      return [totals.slice("1:-1"), edges];
    };
    const [counts, edges] = areEdges || weights
      ? composite(() => compute(t))
      : planned(t, `${count} ${ends}`, compute);
    return { counts, edges };
  },
) as Histogram;
