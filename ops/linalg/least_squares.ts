// The ops that take small singular values for zero.
import { isComplex, workingDType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { broadcastShapes } from "../../dispatch/layout.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { apply } from "../core/apply.ts";
import { checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { adjoint, asColumn, identityLike, limitsOf } from "./matrices.ts";
import { checkStack, inFloats, withRightSides } from "./operands.ts";
import { LEAST_SQUARES, SINGULAR_VALUES, SVD } from "./primitives.ts";
import type { MatrixOp, Solver } from "./signatures.ts";

/** Options of `linalg.pinv` and `linalg.matrixRank`. */
export interface RankOptions {
  /**
   * Singular values up to this share of the largest count as zero. A tensor broadcasts with the batch axes. The default
   * is the longer side times the epsilon of float32 or float64.
   */
  readonly rtol?: number | Tensor;
}

/** Options of `linalg.lstsq`. */
export interface LstsqOptions {
  /** As `rtol` in `pinv`. */
  readonly rcond?: number | Tensor;
}

type Share = number | Tensor | undefined;

function checkShare(a: Tensor, options: unknown, name: string): Share {
  checkStack(a);
  const share = checkOptions(options, [name])[name];
  if (share === undefined) return undefined;
  if (isTensor(share)) {
    commonBackend([a, share]);
    if (isComplex(share.dtype)) throw typeError(`${name} must be real, not ${share.dtype}`);
    broadcastShapes(a.shape.slice(0, -2), share.shape);
  } else if (typeof share !== "number") {
    throw typeError(`${name} must be a number or a tensor, not ${show(share)}`);
  } else if (!(share >= 0)) throw rangeError(`${name} must be zero or more, not ${share}`);
  return share;
}

/** Up to where the singular values `s` of `a` count as zero. */
function cutoff(a: Tensor, s: Tensor, share: Share): Tensor {
  const factor = isTensor(share)
    ? asColumn(joinDevice(commonBackend([a]), share).astype(s.dtype)).stopGradient()
    : share ?? Math.max(...a.shape.slice(-2)) * limitsOf(s).epsilon;
  return s.slice("...", ":1").mul(factor);
}

function leastSquares(a: Tensor, b: Tensor, share: Share): Tensor {
  const [values, u, vh] = apply(SVD, [a.stopGradient()], { full: false });
  const s = values.le(cutoff(a, values, share)).where(Infinity, values);
  const batch = broadcastShapes(s.shape.slice(0, -1), b.shape.slice(0, -2));
  const inputs = [a, b, s, u, vh].map((t) => t.broadcastTo([...batch, ...t.shape.slice(t === s ? -1 : -2)]));
  return apply(LEAST_SQUARES, inputs, undefined)[0];
}

/**
 * The x that brings `a.matmul(x)` nearest to `b`, and of several the shortest. `b` is as in `solve`.
 *
 * ```ts
 * await linalg.lstsq(tensor([[2], [0]]), tensor([6, 1])).toArray(); // [3]
 * ```
 */
export const lstsq: Solver<[options?: LstsqOptions]> = defineOp<typeof lstsq>(
  "linalg.lstsq",
  (a, b, options) => {
    const share = checkShare(a, options, "rcond");
    return withRightSides(a, b, (a, b) => leastSquares(a, b, share));
  },
);

/**
 * The pseudo-inverse of each matrix.
 *
 * ```ts
 * await linalg.pinv(tensor([[2, 0], [0, 0]])).abs().toArray(); // [[0.5, 0], [0, 0]]
 * ```
 */
export const pinv: MatrixOp<"float", [options?: RankOptions]> = defineOp<typeof pinv>(
  "linalg.pinv",
  (a, options) => {
    const share = checkShare(a, options, "rtol"), [rows, columns] = a.shape.slice(-2);
    // The identity has the shorter side.
    const ofWide = (a: Tensor): Tensor => leastSquares(a, identityLike(a, Math.min(rows, columns)), share);
    return inFloats([a], (a) => [rows > columns ? adjoint(ofWide(adjoint(a))) : ofWide(a)])[0];
  },
);

/**
 * How many singular values of each matrix do not count as zero. A matrix with NaN or infinity has none.
 *
 * ```ts
 * await linalg.matrixRank(tensor([[1, 2], [2, 4]])).item(); // 1
 * ```
 */
export const matrixRank: MatrixOp<"count", [options?: RankOptions]> = defineOp<typeof matrixRank>(
  "linalg.matrixRank",
  (a, options) => {
    const share = checkShare(a, options, "rtol");
    return composite(() => {
      const [s] = apply(SINGULAR_VALUES, [a.astype(workingDType(floatDType(a.dtype)))], undefined);
      return s.gt(cutoff(a, s, share)).countNonzero(-1);
    });
  },
);
