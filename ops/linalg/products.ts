// The matrix product, and the products that it expresses.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { broadcastShapes, checkLimits, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { promote } from "../../dispatch/promotion.ts";
import { applyPromoted } from "../core/apply_promoted.ts";
import { checkAxes, checkAxis, checkInteger, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { MATMUL } from "../core/kernel_primitives.ts";
import { commonBackend } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import type { Second, Shared, Within } from "../types/dtype_checks.ts";
import type { Asked, CalledOr, GivenOr, METHOD } from "../types/signatures.ts";

/** Options of `tensordot`. */
export interface TensordotOptions {
  /** How many of the last axes of `a` meet the first of `b` (2 by default), or the axes of each that meet. */
  readonly axes?: number | readonly [number | readonly number[], number | readonly number[]];
}

/** Options of `vecdot`. */
export interface VecdotOptions {
  /** The axis along which the vectors lie, in each operand. The default is the last. */
  readonly axis?: number;
}

/**
 * The right operand, whose bound `Y` must promote with the left one's, `X`.
 * @internal
 */
type Factor<B extends AnyDType, X extends AnyDType, Y extends AnyDType> = Second<
  "same",
  Tensor<AnyDType>,
  Tensor<B>,
  X,
  Y
>;

/** @internal */
export interface Product<Options extends unknown[] = []> {
  <
    A extends AnyDType = DType,
    B extends AnyDType = DType,
    X extends AnyDType = DType,
    Y extends AnyDType = DType,
    _ extends Asked = undefined,
  >(
    a: GivenOr<Tensor<A> & Within<X>, _, Tensor>,
    b: GivenOr<Factor<B, X, Y>, _, Tensor>,
    ...options: Options
  ): Tensor<CalledOr<Shared<Tensor<A>, Tensor<B>, X, Y>, _>>;
  readonly [METHOD]?: <
    A extends AnyDType = DType,
    B extends AnyDType = DType,
    X extends AnyDType = DType,
    Y extends AnyDType = DType,
    _ extends Asked = undefined,
  >(
    this: Tensor<A> & Within<X>,
    other: Factor<B, X, Y>,
    ...options: Options
  ) => Tensor<CalledOr<Shared<Tensor<A>, Tensor<B>, X, Y>, _>>;
}

function mismatch(a: Shape, b: Shape, ofA: number, ofB: number): RangeError {
  return rangeError(`shapes ${show(a)} and ${show(b)} do not fit: length ${ofA} would meet length ${ofB}`);
}

/**
 * The matrix product over the last two axes; the others broadcast. A vector counts as one row on the left and
 * as one column on the right, and that axis is dropped. Integers wrap, 16-bit floats are summed in float32 or
 * wider, and bools give whether any pair is true.
 *
 * ```ts
 * await matmul(tensor([[1, 2], [3, 4]]), tensor([[1], [10]])).toArray(); // [[21], [43]]
 * ```
 */
export const matmul: Product = defineOp("matmul", (a, b) => {
  const left = viewOf(a).shape, right = viewOf(b).shape;
  if (a.ndim === 0 || b.ndim === 0) {
    throw rangeError("each operand needs an axis; scale by a scalar with mul");
  }
  const backend = commonBackend([a, b]), dtype = promote(a.dtype, b.dtype);
  const depth = left.at(-1)!, otherDepth = right.at(-2) ?? right[0];
  if (depth !== otherDepth) throw mismatch(left, right, depth, otherDepth);
  const batch = broadcastShapes(left.slice(0, -2), right.slice(0, -2));
  const rows = left.slice(-2, -1),
    columns = right.slice(1).slice(-1),
    shape = [...batch, ...rows, ...columns];
  checkLimits([...batch, rows[0] ?? 1, columns[0] ?? 1]);
  if (depth === 0) return filled(shape, 0, { dtype, backend });
  return applyPromoted(MATMUL, [a, b], { dtypes: [dtype, dtype], shape });
}, { surplus: "refused" });

function otherAxes({ shape }: Tensor, axes: readonly number[]): number[] {
  return shape.map((_, axis) => axis).filter((axis) => !axes.includes(axis));
}

function lengthsOf({ shape }: Tensor, axes: readonly number[]): number[] {
  return axes.map((axis) => shape[axis]);
}

/** Sums products over the checked axes `ofA` and `ofB`, which pair up. */
function contract(a: Tensor, b: Tensor, ofA: number[], ofB: number[]): Tensor {
  ofA.forEach((axis, i) => {
    if (a.shape[axis] !== b.shape[ofB[i]]) {
      throw mismatch(a.shape, b.shape, a.shape[axis], b.shape[ofB[i]]);
    }
  });
  const matrixOf = (t: Tensor, rows: number[], columns: number[]): Tensor =>
    t.transpose([...rows, ...columns]).reshape([rows, columns].map((axes) => sizeOf(lengthsOf(t, axes))));
  const restOfA = otherAxes(a, ofA), restOfB = otherAxes(b, ofB);
  const shape = [...lengthsOf(a, restOfA), ...lengthsOf(b, restOfB)];
  return composite(() => {
    if (a.ndim === 0 || b.ndim === 0) return a.mul(b);
    return matmul(matrixOf(a, restOfA, ofA), matrixOf(b, ofB, restOfB)).reshape(shape);
  });
}

function checkBoth(a: unknown, b: unknown): void {
  viewOf(a);
  viewOf(b);
}

/**
 * Sums products over the last axis of `a` and the last but one of `b`, or its only one. For vectors and
 * matrices that is `matmul`, and with a 0-d operand it is `mul`.
 *
 * ```ts
 * await dot(tensor([1, 2]), tensor([3, 4])).item(); // 11
 * ```
 */
export const dot: Product = defineOp("dot", (a, b) => {
  checkBoth(a, b);
  if (a.ndim === 0 || b.ndim === 0) return contract(a, b, [], []);
  return contract(a, b, [a.ndim - 1], [Math.max(b.ndim - 2, 0)]);
}, { surplus: "refused" });

/**
 * The matrix of every element of `a` times every element of `b`, both flattened. It is as exact as `mul`.
 *
 * ```ts
 * await outer(tensor([1, 2]), tensor([3, 4])).toArray(); // [[3, 4], [6, 8]]
 * ```
 */
export const outer: Product = defineOp("outer", (a, b) => {
  checkBoth(a, b);
  const [left, right]: Tensor[] = [a, b];
  return composite(() => {
    // A 0-d CPU tensor may join any device only while it stays 0-d.
    const product = (a.ndim ? left.reshape([a.size, 1]) : left).mul(b.ndim ? right.reshape([b.size]) : right);
    return product.reshape([a.size, b.size]);
  });
}, { surplus: "refused" });

function checkPairs(axes: unknown, a: Tensor, b: Tensor): number[][] {
  if (typeof axes === "number") {
    const length = checkInteger("axes", axes);
    if (length < 0 || length > Math.min(a.ndim, b.ndim)) {
      throw rangeError(`shapes ${show(a.shape)} and ${show(b.shape)} cannot meet in ${length} axes`);
    }
    return [a.ndim - length, 0].map((first) => Array.from({ length }, (_, i) => first + i));
  }
  if (!Array.isArray(axes) || axes.length !== 2) {
    throw typeError(`axes must be a count or a pair of lists of axes, not ${show(axes)}`);
  }
  const [ofA, ofB] = [checkAxes(axes[0], a.ndim), checkAxes(axes[1], b.ndim)];
  if (ofA.length !== ofB.length) throw rangeError(`axes ${show(ofA)} and ${show(ofB)} do not pair up`);
  return [ofA, ofB];
}

/**
 * Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`.
 *
 * ```ts
 * tensordot(ones([2, 3]), ones([3, 4]), 1).shape; // [2, 4]
 * ```
 */
export const tensordot: Product<[options?: TensordotOptions | number]> = defineOp(
  "tensordot",
  (a, b, options) => {
    checkBoth(a, b);
    const { axes = 2 } = typeof options === "number" ? { axes: options } : checkOptions(options, ["axes"]);
    const [ofA, ofB] = checkPairs(axes, a, b);
    return contract(a, b, ofA, ofB);
  },
);

/**
 * The dot products of the vectors along an axis. The other axes broadcast.
 *
 * ```ts
 * await vecdot(tensor([[1, 2], [3, 4]]), tensor([1, 10])).toArray(); // [21, 43]
 * ```
 */
export const vecdot: Product<[options?: VecdotOptions | number]> = defineOp("vecdot", (a, b, options) => {
  checkBoth(a, b);
  const { axis = -1 } = typeof options === "number" ? { axis: options } : checkOptions(options, ["axis"]);
  const [ofA, ofB] = [checkAxis(axis, a.ndim), checkAxis(axis, b.ndim)];
  if (a.shape[ofA] !== b.shape[ofB]) throw mismatch(a.shape, b.shape, a.shape[ofA], b.shape[ofB]);
  const moveLast = (t: Tensor, own: number): Tensor => t.transpose([...otherAxes(t, [own]), own]);
  return composite(() => {
    const products = matmul(
      moveLast(a, ofA).conj().slice("...", null, ":"),
      moveLast(b, ofB).slice("...", null),
    );
    return products.reshape(products.shape.slice(0, -2));
  });
});
