// The signatures of `where` and `clip`, whose three operands promote.
import type { DType, FloatDType } from "../../dispatch/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import type { CheckAll, Refused, Second, Within } from "./dtype_checks.ts";
import type { Common, TensorLike } from "./result_types.ts";
import type { METHOD } from "./signatures.ts";

/** @internal */
export interface Where {
  <
    A extends TensorLike,
    B extends TensorLike,
    X extends DType = never,
    Y extends DType = never,
  >(
    condition: TensorLike,
    a: A & Within<X>,
    b: Second<"same", A, B, X, Y>,
  ): Tensor<Common<A, B>>;
  readonly [METHOD]?: {
    <A extends TensorLike, B extends TensorLike, X extends DType = never, Y extends DType = never>(
      a: A & Within<X>,
      b: Second<"same", A, B, X, Y>,
    ): Tensor<Common<A, B>>;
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
  ? High extends Tensor<FloatDType> ? Meet<Tensor<Meet<Low, High>>, T> : Meet<Tensor<Meet<T, Low>>, High>
  : Meet<Tensor<Meet<T, High>>, Low>;

type Meet<T, B> = Common<T, B extends TensorLike ? B : boolean>;

/**
 * The bounds of `clip`. As in `AllWithin`, the second member only infers: the dtypes `Y` and `Z` of tensors.
 * @internal
 */
export type Bounds<Low, High, Y extends DType, Z extends DType> =
  | [low?: Low, high?: High]
  | [low?: Tensor & Within<Y>, high?: Tensor & Within<Z>] & Refused<"expected tensors or scalars">;

/**
 * Refuses operands of `clip` whose tensors cannot meet, unless it may have a `Result` all the same, as when a
 * bound may be null. Generic code leaves that type open, so it is asked last.
 * @internal
 */
export type CheckClip<Result, X extends DType, Y extends DType, Z extends DType> = unknown extends
  CheckAll<[X, Y, Z]> ? unknown : [Result] extends [never] ? CheckAll<[X, Y, Z]> : unknown;

/** @internal */
export interface Clip {
  <
    T extends TensorLike,
    Low extends Bound = undefined,
    High extends Bound = undefined,
    X extends DType = "bool",
    Y extends DType = "bool",
    Z extends DType = "bool",
  >(
    t: T & Within<X> & CheckClip<Clipped<T, Low, High>, X, Y, Z>,
    ...bounds: Bounds<Low, High, Y, Z>
  ): Tensor<Clipped<T, Low, High>>;
  readonly [METHOD]?: {
    <
      T extends Tensor,
      Low extends Bound = undefined,
      High extends Bound = undefined,
      X extends DType = "bool",
      Y extends DType = "bool",
      Z extends DType = "bool",
    >(
      this: T & Within<X> & CheckClip<Clipped<T, Low, High>, X, Y, Z>,
      ...bounds: Bounds<Low, High, Y, Z>
    ): Tensor<Clipped<T, Low, High>>;
  };
}
