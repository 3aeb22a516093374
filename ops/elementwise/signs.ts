import type { AnyDType } from "../../dispatch/dtype.ts";
import type { Binary, Magnitude, Unary } from "../types/signatures.ts";
import { binary, unary } from "./define.ts";

/**
 * `-t`. Integers wrap.
 *
 * ```ts
 * await neg(tensor([-1, 2])).toArray(); // [1, -2]
 * ```
 */
export const neg: Unary<"numeric", AnyDType> = unary("neg", "numeric");

/**
 * The absolute value, which is real for a complex number too. The least value of a signed dtype wraps to itself.
 *
 * ```ts
 * await abs(tensor([-1, 2])).toArray(); // [1, 2]
 * ```
 */
export const abs: Magnitude = unary("abs", "same") as Magnitude;

/**
 * -1, 0 or 1, and NaN for NaN. Both zeros give +0.
 *
 * ```ts
 * await sign(tensor([-3, 0, 2])).toArray(); // [-1, 0, 1]
 * ```
 */
export const sign: Unary<"numeric", AnyDType> = unary("sign", "numeric");

/**
 * The magnitude of `a` with the sign of `b`. A NaN counts as positive.
 *
 * ```ts
 * await copysign(tensor([1, -2]), -1).toArray(); // [-1, -2]
 * ```
 */
export const copysign: Binary<"float"> = binary("copysign", "float");

/**
 * Whether the value is negative or -0. A NaN counts as positive.
 *
 * ```ts
 * await signbit(tensor([-1, -0, 0])).toArray(); // [true, true, false]
 * ```
 */
export const signbit: Unary<"test"> = unary("signbit", "test");
