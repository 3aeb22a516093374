// Rounding to whole numbers, stepping to a neighbour, and telling the special values apart.
import type { AnyDType } from "../../dispatch/dtype.ts";
import type { Binary, Unary } from "../types/signatures.ts";
import { binary, unary } from "./define.ts";

/**
 * Rounds toward minus infinity. Integers and bools stay as they are.
 *
 * ```ts
 * await floor(tensor([-1.5, 1.5])).toArray(); // [-2, 1]
 * ```
 */
export const floor: Unary<"same"> = unary("floor", "same");

/**
 * Rounds toward plus infinity. Integers and bools stay as they are.
 *
 * ```ts
 * await ceil(tensor([-1.5, 1.5])).toArray(); // [-1, 2]
 * ```
 */
export const ceil: Unary<"same"> = unary("ceil", "same");

/**
 * Rounds toward zero. Integers and bools stay as they are.
 *
 * ```ts
 * await trunc(tensor([-1.5, 1.5])).toArray(); // [-1, 1]
 * ```
 */
export const trunc: Unary<"same"> = unary("trunc", "same");

/**
 * Rounds to the nearest whole number, ties to even. Integers and bools stay as they are.
 *
 * ```ts
 * await round(tensor([0.5, 1.5, 2.75])).toArray(); // [0, 2, 3]
 * ```
 */
export const round: Unary<"same", AnyDType> = unary("round", "same");

/**
 * The neighbour of `a` toward `b` in the result dtype, or `b` if they are equal.
 *
 * ```ts
 * await nextafter(tensor([2 ** 24]), Infinity).toArray(); // [16777218]
 * ```
 */
export const nextafter: Binary<"float"> = binary("nextafter", "float");

/**
 * Whether the value is NaN.
 *
 * ```ts
 * await isNaN(tensor([1, Infinity, NaN])).toArray(); // [false, false, true]
 * ```
 */
export const isNaN: Unary<"test", AnyDType> = unary("isNaN", "test");

/**
 * Whether the value is an infinity of either sign.
 *
 * ```ts
 * await isInf(tensor([1, Infinity, NaN])).toArray(); // [false, true, false]
 * ```
 */
export const isInf: Unary<"test", AnyDType> = unary("isInf", "test");

/**
 * Whether the value is neither an infinity nor NaN.
 *
 * ```ts
 * await isFinite(tensor([1, Infinity, NaN])).toArray(); // [true, false, false]
 * ```
 */
export const isFinite: Unary<"test", AnyDType> = unary("isFinite", "test");
