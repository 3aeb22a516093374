// The signatures of `where` and `clip`, whose three operands promote.
import type { AnyDType, DType, FloatDType } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import type { CheckAll, DTypeOf, Keeps, Refused, Second, Shared, Within } from "./dtype_checks.ts";
import type { AnyTensorLike, Common, TensorLike } from "./result_types.ts";
import type { Asked, CalledOr, GivenOr, METHOD } from "./signatures.ts";

/** @internal */
export interface Where {
  <
    A extends AnyTensorLike = TensorLike,
    B extends AnyTensorLike = TensorLike,
    X extends AnyDType = never,
    Y extends AnyDType = never,
    _ extends Asked = undefined,
  >(
    condition: AnyTensorLike,
    a: GivenOr<A & Within<X>, _>,
    b: GivenOr<Second<"same", A, B, X, Y>, _>,
  ): Tensor<CalledOr<Shared<A, B, X, Y>, _>>;
  readonly [METHOD]?: {
    <
      A extends AnyTensorLike = TensorLike,
      B extends AnyTensorLike = TensorLike,
      X extends AnyDType = never,
      Y extends AnyDType = never,
      _ extends Asked = undefined,
    >(
      a: A & Within<X>,
      b: Second<"same", A, B, X, Y>,
    ): Tensor<CalledOr<Shared<A, B, X, Y>, _>>;
  };
}

/**
 * A bound of `clip`. With null or undefined that side is open.
 * @internal
 */
export type Bound = TensorLike | null | undefined;

/**
 * The dtype that a tensor and its bounds meet in. A float has its say first, and a scalar last.
 * @internal
 */
export type Clipped<T, Low, High> = Low extends Tensor
  ? High extends Tensor<FloatDType> ? Then<Meet<Low, High>, T> : Then<Meet<T, Low>, High>
  : Then<Meet<T, High>, Low>;

/** Written in place, the tensor's dtype would be worked out lazily, and generic code would leave the result open. */
type Then<D extends AnyDType, B> = Meet<Tensor<D>, B>;

type Meet<T, B> = Common<T, B extends TensorLike ? B : boolean>;

/**
 * `Clipped`, but resolved in generic code too, where the tensor keeps its dtype.
 * @internal
 */
export type ClipResult<T, Low, High, X extends DType, Y extends DType, Z extends DType> =
  [Keeps<T, Low, X, Y>, Keeps<T, High, X, Z>] extends [true, true] ? DTypeOf<T, DType>
    : Clipped<T, Low, High>;

/**
 * The bounds of `clip`, in each form. As in `AllWithin`, the second member only infers: the dtypes `Y` and `Z` of
 * tensors.
 * @internal
 */
export interface Bounds<Low, High, Y extends DType, Z extends DType> {
  ordered:
    | [low?: Low, high?: High]
    | [low?: Tensor & Within<Y>, high?: Tensor & Within<Z>] & Refused<"expected tensors or scalars">;
  named: [
    bounds:
      | Named<Low, High>
      | Named<Tensor & Within<Y>, Tensor & Within<Z>> & Refused<"expected tensors or scalars">,
  ];
}

/** A tensor has methods of these names, and must not pass for the options. */
type Named<Low, High> = { readonly min?: Low; readonly max?: High; readonly dtype?: never };

/**
 * Refuses operands of `clip` whose tensors cannot meet, unless it may have a `Result` all the same, as when a
 * bound may be null. Generic code leaves that type open, so it is asked last.
 * @internal
 */
export type CheckClip<Result, X extends DType, Y extends DType, Z extends DType> = unknown extends
  CheckAll<[X, Y, Z]> ? unknown : [Result] extends [never] ? CheckAll<[X, Y, Z]> : unknown;

/** @internal */
export interface ClipWith<Form extends "ordered" | "named"> {
  <
    T extends TensorLike,
    Low extends Bound = undefined,
    High extends Bound = undefined,
    X extends DType = "bool",
    Y extends DType = "bool",
    Z extends DType = "bool",
  >(
    t: T & Within<X> & CheckClip<Clipped<T, Low, High>, X, Y, Z>,
    ...bounds: Bounds<Low, High, Y, Z>[Form]
  ): Tensor<ClipResult<T, Low, High, X, Y, Z>>;
  readonly [METHOD]?: <
    T extends Tensor,
    Low extends Bound = undefined,
    High extends Bound = undefined,
    X extends DType = "bool",
    Y extends DType = "bool",
    Z extends DType = "bool",
  >(
    this: T & Within<X> & CheckClip<Clipped<T, Low, High>, X, Y, Z>,
    ...bounds: Bounds<Low, High, Y, Z>[Form]
  ) => Tensor<ClipResult<T, Low, High, X, Y, Z>>;
}

/** @internal */
export type Clip = ClipWith<"named"> & ClipWith<"ordered">;
