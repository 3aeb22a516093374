// Square systems of equations, inverses and powers.
import { isHalf } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { checkFlag, checkInteger, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { withTemporaries } from "../core/ownership.ts";
import type { Tensor } from "../core/tensor.ts";
import { identityLike } from "./matrices.ts";
import { checkSquare, inFloats, withRightSides } from "./operands.ts";
import type { MatrixOp, Solver } from "./signatures.ts";
import { inverse, solveSystems } from "./systems.ts";

/** Options of `linalg.cholesky` and `linalg.solveTriangular`. */
export interface TriangleOptions {
  /** Whether the triangular matrix is an upper one. The default is false. */
  readonly upper?: boolean;
}

export function checkUpper(options: unknown): boolean {
  return checkFlag("upper", checkOptions(options, ["upper"]).upper);
}

/**
 * The x for which `a.matmul(x)` is `b`, by pivoted LU. `b` is one vector, or matrices whose batch axes broadcast with
 * those of `a`. A singular matrix is a `RangeError`.
 *
 * ```ts
 * await linalg.solve(tensor([[2, 1], [1, 1]]), tensor([4, 3])).toArray(); // [1, 2]
 * ```
 */
export const solve: Solver = defineOp<typeof solve>("linalg.solve", (a, b) => {
  checkSquare(a);
  return withRightSides(a, b, solveSystems);
}, { surplus: "refused" });

/**
 * `solve` for the lower triangle of `a`, or its upper one. The rest of `a` is not read.
 *
 * ```ts
 * await linalg.solveTriangular(tensor([[2, 9], [1, 1]]), tensor([4, 3])).toArray(); // [2, 1]
 * ```
 */
export const solveTriangular: Solver<[options?: TriangleOptions]> = defineOp<typeof solveTriangular>(
  "linalg.solveTriangular",
  (a, b, options) => {
    checkSquare(a);
    const triangle = checkUpper(options) ? "upper" : "lower";
    return withRightSides(a, b, (a, b) => solveSystems(a, b, triangle));
  },
);

/**
 * The inverse of each matrix. A singular one is a `RangeError`.
 *
 * ```ts
 * await linalg.inv(tensor([[2, 1], [1, 1]])).toArray(); // [[1, -1], [-1, 2]]
 * ```
 */
export const inv: MatrixOp<"float"> = defineOp<typeof inv>("linalg.inv", (a) => {
  checkSquare(a);
  return inFloats([a], (a) => [inverse(a)])[0];
});

function power(a: Tensor, exponent: number): Tensor {
  if (exponent < 2) return exponent === 0 ? identityLike(a) : a.slice("...");
  using root = power(a, Math.floor(exponent / 2));
  if (exponent % 2 === 0) return root.matmul(root);
  using square = root.matmul(root);
  return square.matmul(a);
}

/**
 * Each matrix to a whole power, by repeated squaring. Integers stay exact and wrap, and so have no negative power.
 *
 * ```ts
 * await linalg.matrixPower(tensor([[1, 1], [1, 0]]), 10).toArray(); // [[89, 55], [55, 34]]
 * ```
 */
export const matrixPower: MatrixOp<"same", [exponent: number]> = defineOp<typeof matrixPower>(
  "linalg.matrixPower",
  (a, given) => {
    checkSquare(a);
    const exponent = checkInteger("the exponent", given);
    if (exponent >= 0 && !isHalf(a.dtype)) return withTemporaries(() => power(a, exponent));
    if (floatDType(a.dtype) !== a.dtype) {
      throw typeError(`a matrix of ${a.dtype} has no negative power; cast it to a float with astype`);
    }
    return inFloats([a], (a) => [power(exponent < 0 ? inverse(a) : a, Math.abs(exponent))])[0];
  },
);
