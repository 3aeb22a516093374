// The signatures that several ops share. Each carries its method's too, from which methods.ts derives its types.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import type { DataArrays } from "../../dispatch/typed_arrays.ts";
import type { Item } from "../core/read.ts";
import type { Tensor } from "../core/tensor.ts";
import type { TopkResult } from "../order/sorting.ts";
import type { UniqueResult } from "../order/unique.ts";
import type { BinaryResult, Bounded, Checked, Result, Rule, Second, Within } from "./dtype_checks.ts";
import type { AnyTensorLike, FloatOf, MagnitudeOf, RealOf, SumOf, TensorLike } from "./result_types.ts";

/**
 * The key of an op's type as a method. It is never set.
 * @internal
 */
export declare const METHOD: unique symbol;

/**
 * What an op may give for a tensor of `D`.
 * @internal
 */
export interface Results<D extends AnyDType> {
  same: Tensor<D>;
  float: Tensor<FloatOf<D>>;
  magnitude: Tensor<MagnitudeOf<D>>;
  real: Tensor<RealOf<D>>;
  pieces: Tensor<D>[];
  topk: TopkResult<D>;
  later: Promise<Tensor<D>>;
  data: Promise<DataArrays[D]>;
  item: Promise<Item<D>>;
  uniqueCounts: Promise<Pick<UniqueResult<D>, "values" | "counts">>;
  uniqueInverse: Promise<Pick<UniqueResult<D>, "values" | "inverseIndices">>;
  uniqueAll: Promise<UniqueResult<D>>;
}

/**
 * What a call may ask of its result's type: a dtype, a number of axes, or nothing. Ops that let it ask nothing have
 * this type parameter too, because `(flag ? sum : max)(t)` compiles only if both have the same ones.
 * @internal
 */
export type Asked = AnyDType | number | undefined;

/**
 * `D`, in a call. `ReturnType` puts each type parameter's constraint for it, and then gets only the real dtypes. That
 * needs `D` to default to `DType`.
 * @internal
 */
export type Called<D extends AnyDType, A extends Asked> =
  & D
  & ([A & number] extends [never] ? unknown : DType);

/**
 * The same for a result of several operands, whose intersection with anything would take the checker minutes. The
 * table keeps inference from looking into it, which is slow too.
 * @internal
 */
export type CalledOr<D extends AnyDType, A extends Asked, Real extends DType = DType> = {
  called: D;
  erased: Real;
}[[A & number] extends [never] ? "called" : "erased"];

/**
 * Likewise for an operand and `Parameters`.
 * @internal
 */
export type Given<A extends Asked, Real = Tensor> = [A & number] extends [never] ? unknown : Real;

/**
 * The same for an operand whose bound is inferred. An intersection would keep the complex dtypes in that bound, and
 * so in the result of a call with `Parameters`. To compare with overloads the checker puts `any` for `A`.
 * @internal
 */
export type GivenOr<T, A extends Asked, Real = TensorLike> = [A & number] extends [never] ? T
  : unknown extends A ? T
  : Real;

/**
 * Refuses a tensor that may be outside an op's domain.
 * @internal
 */
export type Only<Domain> = AnyDType extends Domain ? unknown : Bounded<DType>;

/**
 * An op of a tensor and `Args`, whose result depends on the tensor's dtype.
 * @internal
 */
export interface Op<Args extends unknown[], Kind extends keyof Results<DType>, Domain = AnyDType> {
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Only<Domain> & Given<_>,
    ...args: Args
  ): Results<Called<D, _>>[Kind];
  readonly [METHOD]?: <D extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D> & Only<Domain>,
    ...args: Args
  ) => Results<Called<D, _>>[Kind];
}

/**
 * The dtype that was asked for, or else that of a sum. The intersection settles this for a generic `A` too,
 * and the table keeps `A` from being inferred from the type that the caller expects.
 * @internal
 */
export type TotalOf<D extends AnyDType, A extends Asked> = { asked: A & AnyDType; usual: SumOf<D> }[
  [A & undefined] extends [never] ? "asked" : "usual"
];

/**
 * Infers `A`. Where `Parameters` and `ReturnType` put its constraint for it, they see the call without a dtype.
 * @internal
 */
export type AskingFor<A extends Asked> =
  & {
    /** The dtype of the result, to which the elements are cast first. */
    readonly dtype?: A;
  }
  & ([A & number] extends [never] ? unknown : { readonly dtype?: undefined });

/**
 * A sum or a product, whose options may name its dtype. One signature, unlike overloads, stays generic as a callback.
 * @internal
 */
export interface Total<Options> {
  <D extends AnyDType = DType, A extends Asked = undefined>(
    t: Tensor<D> & Given<A>,
    options?: Options & AskingFor<A> | number,
  ): Tensor<TotalOf<Called<D, A>, A>>;
  readonly [METHOD]?: <D extends AnyDType = DType, A extends Asked = undefined>(
    this: Tensor<D>,
    options?: Options & AskingFor<A> | number,
  ) => Tensor<TotalOf<Called<D, A>, A>>;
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
export interface Unary<R extends Rule, Domain = DType> {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Checked<R, X, Domain> & Given<_>,
  ): Tensor<CalledOr<Result<R, D, X>, _, Result<R, DType, DType> & DType>>;
  readonly [METHOD]?: <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D> & Checked<R, X, Domain>,
  ) => Tensor<CalledOr<Result<R, D, X>, _, Result<R, DType, DType> & DType>>;
}

/**
 * The same for a magnitude, which is real.
 * @internal
 */
export interface Magnitude {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Checked<"same", X> & Given<_>,
  ): Tensor<RealOf<Called<D, _>>>;
  readonly [METHOD]?: <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D> & Within<X>,
  ) => Tensor<RealOf<D>>;
}

/**
 * An elementwise op of one tensor, with options. A number in their place is the index that a callback gets.
 * @internal
 */
export interface UnaryWith<R extends Rule, Options, Domain = DType> {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Checked<R, X, Domain> & Given<_>,
    options?: Options | number,
  ): Tensor<CalledOr<Result<R, D, X>, _, Result<R, DType, DType> & DType>>;
  readonly [METHOD]?: <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D> & Checked<R, X, Domain>,
    options?: Options,
  ) => Tensor<CalledOr<Result<R, D, X>, _, Result<R, DType, DType> & DType>>;
}

/**
 * An elementwise op of two operands, which broadcast. One may be a scalar.
 * @internal
 */
export interface Binary<R extends Rule, Domain = DType> {
  <
    A extends AnyTensorLike = TensorLike,
    B extends AnyTensorLike = TensorLike,
    X extends AnyDType = never,
    Y extends AnyDType = never,
    _ extends Asked = undefined,
  >(
    a: GivenOr<A & Within<X>, _>,
    b: GivenOr<Second<R, A, B, X, Y, Domain>, _>,
  ): Tensor<CalledOr<BinaryResult<R, A, B, X, Y>, _, Result<R, DType, DType> & DType>>;
  readonly [METHOD]?: <
    A extends Tensor<AnyDType> = Tensor,
    B extends AnyTensorLike = TensorLike,
    X extends AnyDType = DType,
    Y extends AnyDType = never,
    _ extends Asked = undefined,
  >(
    this: A & Within<X>,
    other: Second<R, A, B, X, Y, Domain>,
  ) => Tensor<CalledOr<BinaryResult<R, A, B, X, Y>, _, Result<R, DType, DType> & DType>>;
}
