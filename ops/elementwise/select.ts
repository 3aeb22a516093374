// The ops whose result is one of their operands.
import type { DType, FloatDType } from "../../dispatch/dtype.ts";
import { defineStub } from "../../dispatch/registry.ts";
import { checkNoOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { CheckAll, Refused, Second, Within } from "../types/dtype_checks.ts";
import { gatherOperands, promoteInputs, runElementwise, withCasts } from "../core/operands.ts";
import type { Common, TensorLike } from "../types/result_types.ts";
import { type Tensor, wrap } from "../core/tensor.ts";
import { applyRule, type Binary, binary } from "./define.ts";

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

const WHERE = defineStub("where"), CLIP = defineStub("clip");

/**
 * `a` where `condition` is not zero, else `b`. All three broadcast, and any may be a scalar. Two scalars meet
 * in the dtype that `tensor` would give them.
 *
 * ```ts
 * await where(tensor([true, false]), tensor([1, 2]), 0).toArray(); // [1, 0]
 * ```
 */
export function where<
  A extends TensorLike,
  B extends TensorLike,
  X extends DType = never,
  Y extends DType = never,
>(
  condition: TensorLike,
  a: A & Within<X>,
  b: Second<"same", A, B, X, Y>,
): Tensor<Common<A, B>> {
  checkNoOptions("where", arguments[3]);
  const operands = gatherOperands("where", [condition, a, b]);
  const dtype = promoteInputs("where", operands.inputs.slice(1));
  const result = withCasts(
    "where",
    operands,
    ["bool", dtype, dtype],
    (cast) => runElementwise("where", WHERE, operands.backend, cast, dtype),
  );
  return wrap(result) as Tensor<Common<A, B>>;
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

/**
 * `minimum(maximum(t, low), high)`, in the dtype that all three meet in.
 *
 * ```ts
 * await clip(tensor([-5, 1, 5]), 0, 2).toArray(); // [0, 1, 2]
 * ```
 */
export function clip<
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
export function clip(t: TensorLike, low?: Bound, high?: Bound): Tensor {
  checkNoOptions("clip", arguments[3]);
  if (high === undefined || high === null) return composite("clip", () => maximum(t, low ?? t));
  if (low === undefined || low === null) return composite("clip", () => minimum(t, high));
  return applyRule(CLIP, "same", gatherOperands("clip", [t, low, high]));
}

/** The ops of three operands as methods. */
export interface SelectMethods {
  /** `a` where this tensor is not zero, else `b`. */
  where<A extends TensorLike, B extends TensorLike, X extends DType = never, Y extends DType = never>(
    a: A & Within<X>,
    b: Second<"same", A, B, X, Y>,
  ): Tensor<Common<A, B>>;
  /** `this.maximum(low).minimum(high)`. A bound that is null or undefined is left out. */
  clip<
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
}
