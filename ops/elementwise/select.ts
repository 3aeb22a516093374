// The ops whose result is one of their operands.
import { isComplexScalar } from "../../dispatch/scalar.ts";
import { applyPromoted } from "../core/apply_promoted.ts";
import { checkNoSurplus, checkOptions, isPlainObject } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import type { Tensor } from "../core/tensor.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Bound, Clip, Where } from "../types/select_signatures.ts";
import type { Binary } from "../types/signatures.ts";
import { applyRule, elementwise, ofTwo } from "./define.ts";
import { CLIP_ABOVE, CLIP_BELOW, MAXIMUM, MINIMUM } from "./variants.ts";

/**
 * The larger of the two. It passes NaN on, and +0 is above -0.
 *
 * ```ts
 * await maximum(tensor([1, 5]), 3).toArray(); // [3, 5]
 * ```
 */
export const maximum: Binary<"same"> = ofTwo("maximum", (a, b) => applyRule(MAXIMUM, "same", [a, b]));

/**
 * The smaller of the two. It passes NaN on, and -0 is below +0.
 *
 * ```ts
 * await minimum(tensor([1, 5]), 3).toArray(); // [1, 3]
 * ```
 */
export const minimum: Binary<"same"> = ofTwo("minimum", (a, b) => applyRule(MINIMUM, "same", [a, b]));

const WHERE = elementwise("where"), CLIP = elementwise("clip");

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

/** The bounds, which come in order or as `{ min, max }`. */
function boundsOf(first: unknown, second: unknown): Bound[] {
  if (!isPlainObject(first) || isComplexScalar(first)) return [first, second] as Bound[];
  const { min, max } = checkOptions(first, ["min", "max"]);
  checkNoSurplus(second);
  return [min, max] as Bound[];
}

/**
 * `minimum(maximum(t, low), high)`, in the dtype that all three meet in. The bounds may also come as `{ min, max }`.
 *
 * ```ts
 * await clip(tensor([-5, 1, 5]), 0, 2).toArray(); // [0, 1, 2]
 * await clip(tensor([-5, 1, 5]), { max: 2 }).toArray(); // [-5, 1, 2]
 * ```
 */
export const clip: Clip = defineOp<(t: TensorLike, first: unknown, second: unknown) => Tensor>(
  "clip",
  (t, first, second) => {
    const [low, high] = boundsOf(first, second);
    if (high === undefined || high === null) return applyRule(CLIP_BELOW, "same", [t, low ?? t]);
    if (low === undefined || low === null) return applyRule(CLIP_ABOVE, "same", [t, high]);
    return applyRule(CLIP, "same", [t, low, high]);
  },
  { surplus: "refused" },
) as Clip;
