import type { DType, FloatDType } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { floatDType, sumDType } from "../../dispatch/promotion.ts";
import type { Stub } from "../../dispatch/registry.ts";
import { type ReductionAttributes, stubs } from "../../dispatch/stubs.ts";
import { astype } from "../elementwise/cast.ts";
import { composite } from "../core/composite.ts";
import { checkReduction, type ReduceOptions, type Reducing, runReduction } from "./reduce_call.ts";
import type { FloatOf, Others } from "../types/result_types.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { reshape } from "../shape/views.ts";

/**
 * The dtype in which values are added up: bools and integers get 64 bits.
 * @internal
 */
export type SumOf<D extends DType> =
  | D & (FloatDType | "uint64")
  | Others<FloatDType | "uint64", "int64", "int64">[D];

/** Options of `argmin` and `argmax`. */
export interface ArgOptions extends ReduceOptions {
  /** The one axis to search. Without it, the index counts through all elements in row-major order. */
  readonly axis?: number;
}

/**
 * The sum. That of bools and integers is exact, in 64 bits; that of floats stays accurate at any length.
 *
 * ```ts
 * await sum(tensor([[1, 2], [3, 4]]), { axis: 0 }).toArray(); // [4, 6]
 * ```
 */
export function sum<D extends DType>(t: Tensor<D>, options?: ReduceOptions | number): Tensor<SumOf<D>> {
  return runReduction(stubs.sum, checkReduction("sum", t, options), sumDType(t.dtype), 0);
}

/**
 * The product. That of bools and integers wraps in 64 bits.
 *
 * ```ts
 * await prod(tensor([3, 1, 8, 4])).item(); // 96
 * ```
 */
export function prod<D extends DType>(t: Tensor<D>, options?: ReduceOptions | number): Tensor<SumOf<D>> {
  return runReduction(stubs.prod, checkReduction("prod", t, options), sumDType(t.dtype), 1);
}

/**
 * The arithmetic mean, in the float dtype. That of no elements is NaN.
 *
 * ```ts
 * await mean(tensor([3, 1, 8, 4])).item(); // 4
 * ```
 */
export function mean<D extends DType>(t: Tensor<D>, options?: ReduceOptions | number): Tensor<FloatOf<D>> {
  return runReduction(stubs.mean, checkReduction("mean", t, options), floatDType(t.dtype), NaN);
}

/**
 * The least element. NaN is passed on, and -0 is below +0.
 *
 * ```ts
 * await min(tensor([3, 1, 8, 4])).item(); // 1
 * ```
 */
export function min<D extends DType>(t: Tensor<D>, options?: ReduceOptions | number): Tensor<D> {
  return runReduction(stubs.min, checkReduction("min", t, options), t.dtype);
}

/**
 * The greatest element. NaN is passed on, and +0 is above -0.
 *
 * ```ts
 * await max(tensor([3, 1, 8, 4])).item(); // 8
 * ```
 */
export function max<D extends DType>(t: Tensor<D>, options?: ReduceOptions | number): Tensor<D> {
  return runReduction(stubs.max, checkReduction("max", t, options), t.dtype);
}

function search(stub: Stub<ReductionAttributes>, t: Tensor, options: unknown): Tensor<"int32"> {
  const op = stub.name, call = checkReduction(op, t, options), { axis } = call.options;
  if (Array.isArray(axis)) throw typeError(op, `the axis must be one number, not ${show(axis)}`);
  if (call.axes.length === 1 || call.count === 0) return runReduction(stub, call, "int32");
  return composite(
    op,
    () => runReduction(stub, { ...call, view: viewOf(op, reshape(t, [-1])), axes: [0] }, "int32"),
  );
}

/**
 * The index of the first NaN, or else of the first least element.
 *
 * ```ts
 * await argmin(tensor([3, 1, 8, 4])).item(); // 1
 * ```
 */
export function argmin(t: Tensor, options?: ArgOptions | number): Tensor<"int32"> {
  return search(stubs.argmin, t, options);
}

/**
 * The index of the first NaN, or else of the first greatest element.
 *
 * ```ts
 * await argmax(tensor([3, 1, 8, 4])).item(); // 2
 * ```
 */
export function argmax(t: Tensor, options?: ArgOptions | number): Tensor<"int32"> {
  return search(stubs.argmax, t, options);
}

/** Reduces the elements' truth values. */
function overTruths<D extends DType>(
  op: string,
  t: Tensor,
  options: unknown,
  reduce: (call: Reducing) => Tensor<D>,
): Tensor<D> {
  const call = checkReduction(op, t, options);
  return composite(op, () => reduce({ ...call, view: viewOf(op, astype(t, "bool")) }));
}

/**
 * Whether any element is not zero.
 *
 * ```ts
 * await any(tensor([0, 2, 5])).item(); // true
 * ```
 */
export function any(t: Tensor, options?: ReduceOptions | number): Tensor<"bool"> {
  return overTruths("any", t, options, (call) => runReduction(stubs.max, call, "bool", 0));
}

/**
 * Whether no element is zero.
 *
 * ```ts
 * await all(tensor([0, 2, 5])).item(); // false
 * ```
 */
export function all(t: Tensor, options?: ReduceOptions | number): Tensor<"bool"> {
  return overTruths("all", t, options, (call) => runReduction(stubs.min, call, "bool", 1));
}

/**
 * How many elements are not zero.
 *
 * ```ts
 * await countNonzero(tensor([0, 2, 5])).item(); // 2
 * ```
 */
export function countNonzero(t: Tensor, options?: ReduceOptions | number): Tensor<"int32"> {
  return overTruths(
    "countNonzero",
    t,
    options,
    (call) => astype(runReduction(stubs.sum, call, "int64", 0), "int32"),
  );
}

/** The reductions as methods. */
export interface ReductionMethods {
  /** The sum. That of bools and integers is exact, in 64 bits. */
  sum<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<SumOf<D>>;
  /** The product. That of bools and integers wraps in 64 bits. */
  prod<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<SumOf<D>>;
  /** The arithmetic mean, in the float dtype. */
  mean<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<FloatOf<D>>;
  /** The least element. NaN is passed on. */
  min<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<D>;
  /** The greatest element. NaN is passed on. */
  max<D extends DType>(this: Tensor<D>, options?: ReduceOptions | number): Tensor<D>;
  /** The index of the first NaN, or else of the first least element. */
  argmin(options?: ArgOptions | number): Tensor<"int32">;
  /** The index of the first NaN, or else of the first greatest element. */
  argmax(options?: ArgOptions | number): Tensor<"int32">;
  /** Whether any element is not zero. */
  any(options?: ReduceOptions | number): Tensor<"bool">;
  /** Whether no element is zero. */
  all(options?: ReduceOptions | number): Tensor<"bool">;
  /** How many elements are not zero. */
  countNonzero(options?: ReduceOptions | number): Tensor<"int32">;
}
