import type { AnyDType } from "../../dispatch/dtype.ts";
import type { Binary, Unary } from "../types/signatures.ts";
import { binary, unary } from "./define.ts";

/**
 * `a + b`. Integers wrap; on bool it is or.
 *
 * ```ts
 * await add(tensor([1, 2]), 10).toArray(); // [11, 12]
 * ```
 */
export const add: Binary<"same", AnyDType> = binary("add", "same");

/**
 * `a - b`. Integers wrap.
 *
 * ```ts
 * await sub(tensor([1, 2]), 10).toArray(); // [-9, -8]
 * ```
 */
export const sub: Binary<"numeric", AnyDType> = binary("sub", "numeric");

/**
 * `a * b`. Integers wrap; on bool it is and.
 *
 * ```ts
 * await mul(tensor([1, 2]), 10).toArray(); // [10, 20]
 * ```
 */
export const mul: Binary<"same", AnyDType> = binary("mul", "same");

/**
 * `a / b`, correctly rounded. Integers are divided in their float dtype.
 *
 * ```ts
 * await div(tensor([1, 2]), 4).toArray(); // [0.25, 0.5]
 * ```
 */
export const div: Binary<"float", AnyDType> = binary("div", "float");

/**
 * `a / b` rounded toward minus infinity, as Python's `//`. An integer divided by zero gives 0.
 *
 * ```ts
 * await floorDivide(tensor([7, -7]), 3).toArray(); // [2, -3]
 * ```
 */
export const floorDivide: Binary<"numeric"> = binary("floorDivide", "numeric");

/**
 * What `floorDivide` leaves over, with the sign of `b`, as Python's `%`.
 *
 * ```ts
 * await remainder(tensor([7, -7]), 3).toArray(); // [1, 2]
 * ```
 */
export const remainder: Binary<"numeric"> = binary("remainder", "numeric");

/**
 * What division toward zero leaves over, with the sign of `a`, as JavaScript's `%`.
 *
 * ```ts
 * await fmod(tensor([7, -7]), 3).toArray(); // [1, -1]
 * ```
 */
export const fmod: Binary<"numeric"> = binary("fmod", "numeric");

/**
 * `t * t`. Integers wrap.
 *
 * ```ts
 * await square(tensor([2, -3])).toArray(); // [4, 9]
 * ```
 */
export const square: Unary<"same", AnyDType> = unary("square", "same");

/**
 * The square root, correctly rounded.
 *
 * ```ts
 * await sqrt(tensor([4, 9])).toArray(); // [2, 3]
 * ```
 */
export const sqrt: Unary<"float", AnyDType> = unary("sqrt", "float");
