// The primitives of the stubs in dispatch/stubs.ts. Each elementwise op makes one of its own, and those of complex/,
// fft/, linalg/ and network/ lie in their folders.
import type { Backend } from "../../dispatch/backend.ts";
import { type DType, DTYPES } from "../../dispatch/dtype.ts";
import { indexError } from "../../dispatch/errors.ts";
import {
  broadcastLayout,
  broadcastShapes,
  checkLimits,
  type Cut,
  cutLayout,
  permuteLayout,
  rowMajor,
  rowMajorStrides,
  sameShape,
  type Shape,
  sizeOf,
} from "../../dispatch/layout.ts";
import { resultStrides } from "../../dispatch/plan.ts";
import { windowShape } from "../../dispatch/positions.ts";
import type { Stub } from "../../dispatch/registry.ts";
import {
  type AxisAttributes,
  type ReductionAttributes,
  type ScatterAttributes,
  type SearchAttributes,
  type SliceFromAttributes,
  type SortAttributes,
  stubs,
  type WithFromAttributes,
} from "../../dispatch/stubs.ts";
import { type Operand, type View, viewOver } from "../../dispatch/view.ts";
import type { Promotion } from "./apply_promoted.ts";
import { boundAs } from "./operands.ts";
import { type KernelPlan, type KernelPrimitive, kernelPrimitive, placed } from "./primitive.ts";

/** A result that no input decides. */
export interface NewTensor {
  readonly backend: Backend;
  readonly dtype: DType;
  readonly shape: Shape;
}

/** The view with each axis that only repeats its elements cut to one. */
function withoutRepeats(view: View): View {
  const shape = view.shape.map((length, axis) => view.strides[axis] === 0 ? Math.min(length, 1) : length);
  return sameShape(shape, view.shape) ? view : { ...view, shape };
}

/** With `keepsRepeats`, only the distinct elements of a broadcast input are cast, and the result repeats them. */
export const CAST: KernelPrimitive<{ dtype: DType; keepsRepeats?: boolean }> = kernelPrimitive(
  stubs.astype,
  ([input]: View[], { dtype, keepsRepeats }) => {
    const distinct = keepsRepeats ? withoutRepeats(input) : input, { shape } = distinct;
    const strides = resultStrides(shape, [distinct]);
    const layouts = distinct === input
      ? undefined
      : [broadcastLayout({ shape, strides, offset: 0 }, input.shape)];
    return { inputs: [distinct], outputs: [{ dtype, shape, strides }], attributes: undefined, layouts };
  },
);

/** The same elements in new memory, in row-major order. */
export const COPY: KernelPrimitive<undefined> = kernelPrimitive(
  stubs.astype,
  ([{ dtype, shape }]: View[]) => ({
    outputs: [{ dtype, shape }],
    attributes: undefined,
  }),
);

/** A scalar, or a 0-d CPU tensor, in every element. */
export const FILL: KernelPrimitive<NewTensor> = placed(
  kernelPrimitive(stubs.astype, (_, { dtype, shape }: NewTensor) => ({
    outputs: [{ dtype, shape }],
    attributes: undefined,
  })),
);

export const IOTA: KernelPrimitive<{ backend: Backend; count: number }> = placed(
  kernelPrimitive(stubs.iota, (_, { count }) => ({
    outputs: [{ dtype: "int32", shape: [count] }],
    attributes: undefined,
  })),
);

/** The kernels write whole lines of so many bytes, so each key's row is padded to those. */
const RANDOM_LINE_BYTES = 64;

/** With a vector of keys the result has a further first axis, and each entry the values of its key alone. */
export const RANDOM_WORDS: KernelPrimitive<NewTensor & { stream: number }> = placed(
  kernelPrimitive(stubs.randomWords, ([key]: readonly Operand[], { dtype, shape, stream }) => {
    const attributes = { stream };
    if (key.kind === "scalar" || key.shape.length === 0) return { outputs: [{ dtype, shape }], attributes };
    const line = RANDOM_LINE_BYTES / DTYPES[dtype].bytes, row = Math.ceil(sizeOf(shape) / line) * line;
    const [count] = key.shape, strides = [row, ...rowMajorStrides(shape)];
    checkLimits([count, row]);
    const layouts = [{ shape: [count, ...shape], strides, offset: 0 }];
    return { outputs: [{ dtype, shape: [count, row] }], attributes, layouts };
  }),
);

/** Where the parts of a new tensor go. With `replaces` the second lies over the first. Else only scalars overlap. */
export interface Assembly {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly places: readonly (readonly Cut[])[];
  readonly replaces?: boolean;
}

export const ASSEMBLE: KernelPrimitive<Assembly> = kernelPrimitive(
  stubs.assemble,
  (_, { dtype, shape, places }) => {
    const whole = rowMajor(shape);
    return {
      outputs: [{ dtype, shape }],
      attributes: { places: places.map((cuts) => cutLayout(whole, cuts)) },
    };
  },
);

export const GATHER: KernelPrimitive<{ axis: number }> = kernelPrimitive(
  stubs.gather,
  ([source, indices]: View[], { axis }) => {
    const shape = broadcastShapes(source.shape.with(axis, 1), indices.shape);
    if (source.shape[axis] === 0 && sizeOf(shape) > 0) throw indexError(0);
    return { outputs: [{ dtype: source.dtype, shape }], attributes: { axis } };
  },
);

/** An empty result lies over one element, or the kernel would not run and no start be checked. */
function checkingStarts<Attributes>(
  dtype: DType,
  shape: Shape,
  attributes: Attributes,
): KernelPlan<Attributes> {
  if (sizeOf(shape) > 0) return { outputs: [{ dtype, shape }], attributes };
  return { outputs: [{ dtype, shape: [1] }], attributes, layouts: [rowMajor(shape)] };
}

export const SLICE_FROM: KernelPrimitive<SliceFromAttributes> = kernelPrimitive(
  stubs.sliceFrom,
  ([{ dtype, shape }]: View[], attributes) =>
    checkingStarts(dtype, windowShape(shape, attributes.spans), attributes),
);

export const WITH_FROM: KernelPrimitive<WithFromAttributes> = kernelPrimitive(
  stubs.withFrom,
  ([{ dtype, shape }]: [View, ...Operand[]], attributes) => checkingStarts(dtype, shape, attributes),
);

/**
 * With `distinct`, the terms are float32 or float64, and each slot has at most one that is not +0. Their bits are then
 * summed as integers, which takes a single pass, and a slot without a term is +0.
 */
export const SUM_BY_INDEX: KernelPrimitive<
  { dtype: DType; shape: Shape; wraps: boolean; distinct?: boolean }
> = kernelPrimitive(stubs.sumByIndex, ([indices, terms]: View[], { dtype, shape, wraps, distinct }) => {
  if (!distinct) return { outputs: [{ dtype, shape }], attributes: { wraps } };
  const word = dtype === "float64" ? "int64" : "int32";
  const inputs = [indices, viewOver(terms.storage, word, terms)];
  return {
    inputs,
    outputs: [{ dtype: word, shape }],
    attributes: { wraps },
    layouts: [rowMajor(shape)],
    dtype,
  };
});

export type Scattering = KernelPrimitive<ScatterAttributes>;

function scattering(): Scattering {
  return kernelPrimitive(stubs.scatter, ([{ dtype, shape }, indices]: View[], attributes) => {
    if (shape[1] === 0 && sizeOf(indices.shape) > 0) throw indexError(0);
    return { outputs: [{ dtype, shape }], attributes };
  });
}

// They differ in their gradients, and in what those keep.
export const SCATTER_SET: Scattering = scattering();
export const SCATTER_MUL: Scattering = scattering();
export const SCATTER_EXTREME: Scattering = scattering();

/** The results are shown in `shape`, which may leave out axes of length 1 or add some. */
export type Reduction = KernelPrimitive<{ axes: readonly number[]; dtype: DType; shape: Shape }>;

function reduction(stub: Stub<ReductionAttributes>): Reduction {
  return kernelPrimitive(stub, ([input]: View[], { axes, dtype, shape }) => ({
    outputs: [{ dtype, shape: input.shape.map((length, axis) => axes.includes(axis) ? 1 : length) }],
    attributes: { axes },
    layouts: [rowMajor(shape)],
  }));
}

export const SUM: Reduction = reduction(stubs.sum);
export const MEAN: Reduction = reduction(stubs.mean);
export const PROD: Reduction = reduction(stubs.prod);
export const ROOT_SUM_OF_SQUARES: Reduction = reduction(stubs.rootSumOfSquares);
export const UNIT_SCALE: Reduction = reduction(stubs.unitScale);
export const MIN: Reduction = reduction(stubs.min);
export const MAX: Reduction = reduction(stubs.max);
export const ARGMIN: Reduction = reduction(stubs.argmin);
export const ARGMAX: Reduction = reduction(stubs.argmax);

export type Scan = KernelPrimitive<{ axis: number; dtype: DType }>;

function scan(stub: Stub<AxisAttributes>): Scan {
  return kernelPrimitive(stub, ([{ shape }]: View[], { axis, dtype }) => ({
    outputs: [{ dtype, shape }],
    attributes: { axis },
  }));
}

export const CUMSUM: Scan = scan(stubs.cumsum);
export const CUMPROD: Scan = scan(stubs.cumprod);
export const CUMMAX: Scan = scan(stubs.cummax);
export const CUMMIN: Scan = scan(stubs.cummin);

export const FIND_STEPS: KernelPrimitive<{ count: number }> = kernelPrimitive(
  stubs.findSteps,
  (_, { count }) => ({
    outputs: [{ dtype: "int32", shape: [count] }],
    attributes: undefined,
  }),
);

/** A vector as a matrix of one row (side 0) or one column (side 1). */
function asMatrix(view: View, side: number): View {
  if (view.shape.length > 1) return view;
  return { ...view, shape: view.shape.toSpliced(side, 0, 1), strides: view.strides.toSpliced(side, 0, 0) };
}

/** `shape` is that of the product, which lacks the row or the column of an operand that is a vector. */
export const MATMUL: KernelPrimitive<Promotion & { shape: Shape }> = kernelPrimitive(
  stubs.matmul,
  (operands: View[], { shape }) => {
    const inputs = operands.map(asMatrix), [left, right] = inputs;
    const batch = shape.slice(0, Math.max(left.shape.length, right.shape.length) - 2);
    const outputs = [{ dtype: left.dtype, shape: [...batch, left.shape.at(-2)!, right.shape.at(-1)!] }];
    return { inputs, outputs, attributes: undefined, layouts: [rowMajor(shape)] };
  },
);

/** It keeps the first `count` elements along the axis. */
export type Sorting = KernelPrimitive<{ axis: number; descending: boolean; count: number }>;

/** The stubs sort along the last axis, so `axis` trades places with it on the way in and out. */
function sorting(stub: Stub<SortAttributes>, parts: readonly ("values" | "indices")[]): Sorting {
  return kernelPrimitive(stub, ([view]: View[], { axis, descending, count }) => {
    const order = view.shape.map((_, i) => i).with(axis, view.shape.length - 1).with(-1, axis);
    const input = viewOver(view.storage, view.dtype, permuteLayout(view, order));
    const shape = input.shape.with(-1, count), layout = permuteLayout(rowMajor(shape), order);
    return {
      inputs: [input],
      outputs: parts.map((part) => ({ dtype: part === "values" ? view.dtype : "int32", shape })),
      attributes: { descending },
      layouts: parts.map(() => layout),
    };
  });
}

export const SORT: Sorting = sorting(stubs.sort, ["values"]);
export const ARGSORT: Sorting = sorting(stubs.argsort, ["indices"]);
export const TOPK: Sorting = sorting(stubs.topk, ["values", "indices"]);

export const SEARCH_SORTED: KernelPrimitive<Promotion & SearchAttributes> = kernelPrimitive(
  stubs.searchsorted,
  ([sorted, values]: readonly Operand[], { right, even = false }) => ({
    inputs: [sorted, values.kind === "view" ? values : boundAs(values.value, sorted.dtype)],
    outputs: [{ dtype: "int32", shape: values.kind === "view" ? values.shape : [] }],
    attributes: { right, even },
  }),
);
