import type { Binary, Unary } from "../types/signatures.ts";
import { binary, unary } from "./define.ts";

/**
 * `a & b`, of integers or bools.
 *
 * ```ts
 * await bitwiseAnd(tensor([12n, 5n]), 6n).toArray(); // [4n, 4n]
 * ```
 */
export const bitwiseAnd: Binary<"bitwise"> = binary("bitwiseAnd", "bitwise");

/**
 * `a | b`, of integers or bools.
 *
 * ```ts
 * await bitwiseOr(tensor([12n, 5n]), 6n).toArray(); // [14n, 7n]
 * ```
 */
export const bitwiseOr: Binary<"bitwise"> = binary("bitwiseOr", "bitwise");

/**
 * `a ^ b`, of integers or bools.
 *
 * ```ts
 * await bitwiseXor(tensor([12n, 5n]), 6n).toArray(); // [10n, 3n]
 * ```
 */
export const bitwiseXor: Binary<"bitwise"> = binary("bitwiseXor", "bitwise");

/**
 * `~t`. On bool it is not.
 *
 * ```ts
 * await bitwiseNot(tensor([0n, 5n])).toArray(); // [-1n, -6n]
 * ```
 */
export const bitwiseNot: Unary<"bitwise"> = unary("bitwiseNot", "bitwise");

/**
 * `a << b`. A negative count, or one of the width or more, gives 0.
 *
 * ```ts
 * await leftShift(tensor([1n, 3n]), 4).toArray(); // [16n, 48n]
 * ```
 */
export const leftShift: Binary<"integer"> = binary("leftShift", "integer");

/**
 * `a >> b`, keeping the sign. A negative count, or one of the width or more, shifts every bit out.
 *
 * ```ts
 * await rightShift(tensor([16n, -16n]), 2).toArray(); // [4n, -4n]
 * ```
 */
export const rightShift: Binary<"integer"> = binary("rightShift", "integer");
