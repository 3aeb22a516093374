import type { AnyDType } from "../../dispatch/dtype.ts";
import type { Binary } from "../types/signatures.ts";
import { comparison } from "./define_comparison.ts";

/**
 * `a == b`. NaN equals nothing.
 *
 * ```ts
 * await eq(tensor([1, 2, 3]), 2).toArray(); // [false, true, false]
 * ```
 */
export const eq: Binary<"test", AnyDType> = comparison("eq", { below: false, above: false });

/**
 * `a != b`. It is true for NaN.
 *
 * ```ts
 * await ne(tensor([1, 2, 3]), 2).toArray(); // [true, false, true]
 * ```
 */
export const ne: Binary<"test", AnyDType> = comparison("ne", { below: true, above: true });

/**
 * `a < b`. It is false for NaN.
 *
 * ```ts
 * await lt(tensor([1, 2, 3]), 2).toArray(); // [true, false, false]
 * ```
 */
export const lt: Binary<"test"> = comparison("lt", { below: true, above: false });

/**
 * `a <= b`. It is false for NaN.
 *
 * ```ts
 * await le(tensor([1, 2, 3]), 2).toArray(); // [true, true, false]
 * ```
 */
export const le: Binary<"test"> = comparison("le", { below: true, above: false });

/**
 * `a > b`. It is false for NaN.
 *
 * ```ts
 * await gt(tensor([1, 2, 3]), 2).toArray(); // [false, false, true]
 * ```
 */
export const gt: Binary<"test"> = comparison("gt", { below: false, above: true });

/**
 * `a >= b`. It is false for NaN.
 *
 * ```ts
 * await ge(tensor([1, 2, 3]), 2).toArray(); // [false, true, true]
 * ```
 */
export const ge: Binary<"test"> = comparison("ge", { below: false, above: true });
