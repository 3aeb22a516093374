// The standard's two norms, as calls of `norm`.
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkFlag, checkNumber, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { checkReduction, type ReduceOptions } from "../reduce/reduce_call.ts";
import { asMatrix } from "./matrices.ts";
import { norm } from "./norm.ts";
import { checkStack, inFloats } from "./operands.ts";
import { SINGULAR_VALUES } from "./primitives.ts";
import type { MatrixOp } from "./signatures.ts";

/** Options of `linalg.vectorNorm`. */
export interface VectorNormOptions extends ReduceOptions {
  /** Any p, and 2 by default. 0 counts what is not zero, and ±Infinity give the largest and the least magnitude. */
  readonly ord?: number;
}

/** Options of `linalg.matrixNorm`. */
export interface MatrixNormOptions {
  /**
   * "fro", the default, is the root of the sum of squares, and "nuc" the sum of the singular values. ±1, ±2 and ±Infinity
   * give the extreme column sum, singular value and row sum.
   */
  readonly ord?: number | "fro" | "nuc";
  /** Whether the two axes stay, with length 1. */
  readonly keepdims?: boolean;
}

/**
 * The norm of the elements along some axes, or all, which count as one vector.
 *
 * ```ts
 * await linalg.vectorNorm(tensor([[1, -2], [3, 4]]), { ord: 1 }).item(); // 10
 * ```
 */
export const vectorNorm: MatrixOp<"real", [options?: VectorNormOptions]> = defineOp<typeof vectorNorm>(
  "linalg.vectorNorm",
  (t, options) => {
    checkOptions(options, ["axis", "keepdims", "ord"]);
    const { axes, resultShape, options: { ord: given = 2 } } = checkReduction(t, options, [
      "keepdims",
      "ord",
    ]);
    const ord = checkNumber("ord", given), kept = [...t.shape.keys()].filter((axis) => !axes.includes(axis));
    const shape = [...kept.map((axis) => t.shape[axis]), sizeOf(axes.map((axis) => t.shape[axis]))];
    return composite(() => {
      const result = ord === 2
        ? norm(t, { axis: axes })
        : norm(t.transpose([...kept, ...axes]).reshape(shape), { axis: -1, ord });
      return result.reshape(resultShape);
    });
  },
);

/** For the orders that take the singular values, the norm of them. */
const OF_SINGULAR_VALUES = new Map<unknown, number>([["nuc", 1], [2, Infinity], [-2, -Infinity]]);

const ORDERS: readonly unknown[] = ["fro", "nuc", 1, -1, 2, -2, Infinity, -Infinity];

/**
 * The norm of each matrix.
 *
 * ```ts
 * await linalg.matrixNorm(tensor([[3, 0], [0, -4]]), { ord: "nuc" }).item(); // 7
 * ```
 */
export const matrixNorm: MatrixOp<"real", [options?: MatrixNormOptions]> = defineOp<typeof matrixNorm>(
  "linalg.matrixNorm",
  (a, options) => {
    checkStack(a);
    const { ord = "fro", ...rest } = checkOptions(options, ["ord", "keepdims"]);
    const keepdims = checkFlag("keepdims", rest.keepdims), p = OF_SINGULAR_VALUES.get(ord);
    if (!ORDERS.includes(ord)) {
      const error = typeof ord === "number" ? rangeError : typeError;
      throw error(`ord must be "fro", "nuc", ±1, ±2 or ±Infinity, not ${show(ord)}`);
    }
    if (p === undefined) return norm(a, { axis: [-2, -1], keepdims, ord: ord as number | "fro" });
    return inFloats([a], (a) => {
      const result = norm(apply(SINGULAR_VALUES, [a], undefined)[0], { axis: -1, ord: p });
      return [keepdims ? asMatrix(result) : result];
    })[0];
  },
);
