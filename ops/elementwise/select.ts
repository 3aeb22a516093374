// The ops whose result is one of their operands.
import type { DType, FloatDType } from "../../dispatch/dtype.ts";
import { applyPromoted } from "../core/apply_promoted.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import type { Tensor } from "../core/tensor.ts";
import type { CheckAll, Refused, Second, Within } from "../types/dtype_checks.ts";
import type { Common, TensorLike } from "../types/result_types.ts";
import type { Binary, METHOD } from "../types/signatures.ts";
import { applyRule, binary, elementwise } from "./define.ts";

/**
 * The larger of the two. It passes NaN on, and +0 is above -0.
 *
 * ```ts
 * await maximum(tensor([1, 5]), 3).toArray(); // [3, 5]
 * ```
 */
export const maximum: Binary<"same"> = binary("maximum", "same");

/**
 * The smaller of the two. It passes NaN on, and -0 is below +0.
 *
 * ```ts
 * await minimum(tensor([1, 5]), 3).toArray(); // [1, 3]
 * ```
 */
export const minimum: Binary<"same"> = binary("minimum", "same");

const WHERE = elementwise("where"), CLIP = elementwise("clip");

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
 * `a` where `condition` is not zero, else `b`. All three broadcast, and any may be a scalar. Two scalars meet
 * in the dtype that `tensor` would give them.
 *
 * ```ts
 * await where(tensor([true, false]), tensor([1, 2]), 0).toArray(); // [1, 0]
 * ```
 */
export const where: Where = defineOp("where", (condition, a: TensorLike, b: TensorLike) => {
  commonBackend([condition, a, b]);
  const dtype = promoteOperands([a, b]);
  return applyPromoted(WHERE, [condition, a, b], { dtypes: ["bool", dtype, dtype], dtype });
}, { surplus: "refused" });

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

/**
 * `minimum(maximum(t, low), high)`, in the dtype that all three meet in.
 *
 * ```ts
 * await clip(tensor([-5, 1, 5]), 0, 2).toArray(); // [0, 1, 2]
 * ```
 */
export const clip: Clip = defineOp<(t: TensorLike, low?: Bound, high?: Bound) => Tensor>(
  "clip",
  (t, low, high) => {
    if (high === undefined || high === null) return composite(() => maximum(t, low ?? t));
    if (low === undefined || low === null) return composite(() => minimum(t, high));
    return applyRule(CLIP, "same", [t, low, high]);
  },
  { surplus: "refused" },
) as Clip;
