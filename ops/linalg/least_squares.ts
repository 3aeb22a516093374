// The ops that take small singular values for zero.
import { isComplex } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { broadcastShapes } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor } from "../core/tensor.ts";
import { widen } from "../reduce/widen.ts";
import { finfo } from "../types/dtype_info.ts";
import { adjoint, asColumn, identityLike } from "./matrices.ts";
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
  /** As `rtol` in `pinv`, but for the default the longer side counts as at most 1024, or the shorter if that is more. */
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

/**
 * More rows hardly add to the error of a small singular value. If they all counted, a float32 line through 100,000
 * points could lose its intercept.
 */
const MAX_FITTED_SIDE = 1024;

/** Which of the singular values `s` do not count as zero. By default those above so many `roundings` of the largest. */
function areSignificant(s: Tensor, share: Share, roundings: number): Tensor {
  const factor = isTensor(share)
    ? asColumn(joinDevice(commonBackend([s]), share).astype(s.dtype)).stopGradient().maximum(0)
    : share ?? roundings * finfo(s).eps;
  return s.gt(s.slice("...", ":1").mul(factor));
}

const longerSide = (a: Tensor): number => Math.max(...a.shape.slice(-2));

/**
 * For each run along `axis`: 1, or near an end of the range a power of two that takes it away from there. That is the
 * root of the range, so that the quotient of two is a number too.
 */
function scaleOf(t: Tensor, axis: readonly number[]): Tensor {
  const sizes = t.stopGradient().abs(), least = Math.sqrt(finfo(sizes).smallestNormal);
  const largest = t.size > 0 ? sizes.max({ axis, keepdims: true }) : sizes.sum({ axis, keepdims: true });
  const isTiny = largest.gt(0).logicalAnd(largest.lt(least));
  return largest.gt(1 / least).where(least, isTiny.where(1 / least, largest.onesLike()));
}

function leastSquares(a: Tensor, b: Tensor, share: Share, roundings: number): Tensor {
  const ofA = scaleOf(a, [-2, -1]), ofB = scaleOf(b, [-2]);
  return leastSquaresInRange(a.mul(ofA), b.mul(ofB), share, roundings).mul(ofA.div(ofB));
}

function leastSquaresInRange(a: Tensor, b: Tensor, share: Share, roundings: number): Tensor {
  const [values, u, vh] = apply(SVD, [a.stopGradient()], { full: false });
  const s = areSignificant(values, share, roundings).where(values, Infinity);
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
    const roundings = Math.max(Math.min(...a.shape.slice(-2)), Math.min(longerSide(a), MAX_FITTED_SIDE));
    return withRightSides(a, b, (a, b) => leastSquares(a, b, share, roundings));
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
    const ofWide = (a: Tensor): Tensor =>
      leastSquares(a, identityLike(a, Math.min(rows, columns)), share, longerSide(a));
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
      const floats = widen(a);
      const [s] = apply(SINGULAR_VALUES, [floats.mul(scaleOf(floats, [-2, -1]))], undefined);
      return areSignificant(s, share, longerSide(a)).countNonzero(-1);
    });
  },
);
