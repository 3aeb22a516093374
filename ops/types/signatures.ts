// The signatures that several ops share. Each carries its method's too, from which methods.ts derives its types.
import type { DType } from "../../dispatch/dtype.ts";
import type { DataArrays } from "../../dispatch/typed_arrays.ts";
import type { Item, Nested } from "../core/read.ts";
import type { Tensor } from "../core/tensor.ts";
import type { TopkResult } from "../order/sorting.ts";
import type { UniqueResult } from "../order/unique.ts";
import type { BinaryResult, Checked, Result, Rule, Second, Within } from "./dtype_checks.ts";
import type { FloatOf, SumOf, TensorLike } from "./result_types.ts";

/**
 * The key of an op's type as a method. It is never set.
 * @internal
 */
export declare const METHOD: unique symbol;

/**
 * What an op may give for a tensor of `D`.
 * @internal
 */
export interface Results<D extends DType> {
  same: Tensor<D>;
  float: Tensor<FloatOf<D>>;
  sum: Tensor<SumOf<D>>;
  pieces: Tensor<D>[];
  topk: TopkResult<D>;
  later: Promise<Tensor<D>>;
  data: Promise<DataArrays[D]>;
  item: Promise<Item<D>>;
  nested: Promise<Nested<Item<D>>>;
  uniqueCounts: Promise<Pick<UniqueResult<D>, "values" | "counts">>;
  uniqueInverse: Promise<Pick<UniqueResult<D>, "values" | "inverseIndices">>;
  uniqueAll: Promise<UniqueResult<D>>;
}

/**
 * An op of a tensor and `Args`, whose result depends on the tensor's dtype.
 * @internal
 */
export interface Op<Args extends unknown[], Kind extends keyof Results<DType>> {
  <D extends DType>(t: Tensor<D>, ...args: Args): Results<D>[Kind];
  readonly [METHOD]?: <D extends DType>(this: Tensor<D>, ...args: Args) => Results<D>[Kind];
}

/**
 * An op whose result has one type, whatever the dtypes.
 * @internal
 */
export interface FixedOp<Args extends unknown[], R, First extends [unknown] = [t: Tensor]> {
  (...args: [...First, ...Args]): R;
  readonly [METHOD]?: (...args: Args) => R;
}

/**
 * An elementwise op of one tensor.
 * @internal
 */
export interface Unary<R extends Rule> {
  <D extends DType, X extends DType = DType>(t: Tensor<D> & Checked<R, X>): Tensor<Result<R, D, X>>;
  readonly [METHOD]?: <D extends DType, X extends DType = DType>(
    this: Tensor<D> & Checked<R, X>,
  ) => Tensor<Result<R, D, X>>;
}

/**
 * An elementwise op of two operands, which broadcast. One may be a scalar.
 * @internal
 */
export interface Binary<R extends Rule> {
  <A extends TensorLike, B extends TensorLike, X extends DType = never, Y extends DType = never>(
    a: A & Within<X>,
    b: Second<R, A, B, X, Y>,
  ): Tensor<BinaryResult<R, A, B, X, Y>>;
  readonly [METHOD]?: <
    A extends Tensor,
    B extends TensorLike,
    X extends DType = DType,
    Y extends DType = never,
  >(this: A & Within<X>, other: Second<R, A, B, X, Y>) => Tensor<BinaryResult<R, A, B, X, Y>>;
}
