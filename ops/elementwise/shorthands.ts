// Ops that are another op with one operand fixed.
import type { AnyDType } from "../../dispatch/dtype.ts";
import { ONE, ZERO } from "../core/operands.ts";
import type { Unary } from "../types/signatures.ts";
import { div } from "./arithmetic.ts";
import { applyRule, ofOne } from "./define.ts";
import { RELU } from "./variants.ts";

/**
 * `1 / t`, correctly rounded. Integers are divided in their float dtype.
 *
 * ```ts
 * await reciprocal(tensor([2, 4])).toArray(); // [0.5, 0.25]
 * ```
 */
export const reciprocal: Unary<"float", AnyDType> = ofOne("reciprocal", (t) => div(ONE, t));

/**
 * Replaces negative values with zero: `maximum(t, 0)`.
 *
 * ```ts
 * await relu(tensor([-1, 2])).toArray(); // [0, 2]
 * ```
 */
export const relu: Unary<"same"> = ofOne("relu", (t) => applyRule(RELU, "same", [t, ZERO]));
