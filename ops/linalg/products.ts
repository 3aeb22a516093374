// The matrix product, and the products that it expresses.
import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { broadcastShapes, checkLimits, rowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { promote } from "../../dispatch/promotion.ts";
import { scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { checkAxes, checkAxis, checkInteger, checkNoOptions, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import type { Second, Within } from "../types/dtype_checks.ts";
import { gatherOperands, withCasts } from "../core/operands.ts";
import type { Promoted } from "../types/result_types.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";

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

function mismatch(op: string, a: Shape, b: Shape, ofA: number, ofB: number): RangeError {
  return rangeError(
    op,
    `shapes ${show(a)} and ${show(b)} do not fit: length ${ofA} would meet length ${ofB}`,
  );
}

/** A vector as a matrix of one row (side 0) or one column (side 1). */
function asMatrix(view: View, side: number): View {
  if (view.shape.length > 1) return view;
  return { ...view, shape: view.shape.toSpliced(side, 0, 1), strides: view.strides.toSpliced(side, 0, 0) };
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
export function matmul<A extends DType, B extends DType, X extends DType = DType, Y extends DType = DType>(
  a: Tensor<A> & Within<X>,
  b: Factor<B, X, Y>,
): Tensor<Promoted<A, B>> {
  const op = "matmul", views = [viewOf(op, a), viewOf(op, b)];
  checkNoOptions(op, arguments[2]);
  if (a.ndim === 0 || b.ndim === 0) {
    throw rangeError(op, "each operand needs an axis; scale by a scalar with mul");
  }
  const { backend } = gatherOperands(op, [a, b]), dtype = promote(op, a.dtype, b.dtype);
  const [left, right] = views.map(asMatrix);
  const [rows, depth] = left.shape.slice(-2), [otherDepth, columns] = right.shape.slice(-2);
  if (depth !== otherDepth) throw mismatch(op, a.shape, b.shape, depth, otherDepth);
  const batch = broadcastShapes(op, left.shape.slice(0, -2), right.shape.slice(0, -2));
  const outputs = [{ dtype, shape: [...batch, rows, columns] }];
  checkLimits(op, outputs[0].shape);

  const call = { op, backend, outputs, attributes: undefined };
  const { storage } = depth === 0
    ? dispatch({ ...call, stub: stubs.astype, inputs: [scalarOperand(dtype, toElement(op, 0, dtype))] })[0]
    : withCasts(
      op,
      { backend, inputs: [left, right] },
      [dtype, dtype],
      (inputs) => dispatch({ ...call, stub: stubs.matmul, inputs })[0],
    );
  const shape = [...batch, ...a.ndim > 1 ? [rows] : [], ...b.ndim > 1 ? [columns] : []];
  return wrap(viewOver(storage, dtype, rowMajor(shape)));
}

function otherAxes({ shape }: Tensor, axes: readonly number[]): number[] {
  return shape.map((_, axis) => axis).filter((axis) => !axes.includes(axis));
}

function lengthsOf({ shape }: Tensor, axes: readonly number[]): number[] {
  return axes.map((axis) => shape[axis]);
}

/** Sums products over the checked axes `ofA` and `ofB`, which pair up. */
function contract<D extends DType>(
  op: string,
  a: Tensor,
  b: Tensor,
  ofA: number[],
  ofB: number[],
): Tensor<D> {
  ofA.forEach((axis, i) => {
    if (a.shape[axis] !== b.shape[ofB[i]]) {
      throw mismatch(op, a.shape, b.shape, a.shape[axis], b.shape[ofB[i]]);
    }
  });
  const matrixOf = (t: Tensor, rows: number[], columns: number[]): Tensor =>
    t.transpose([...rows, ...columns]).reshape([rows, columns].map((axes) => sizeOf(lengthsOf(t, axes))));
  const restOfA = otherAxes(a, ofA), restOfB = otherAxes(b, ofB);
  const shape = [...lengthsOf(a, restOfA), ...lengthsOf(b, restOfB)];
  return composite(op, () => {
    if (a.ndim === 0 || b.ndim === 0) return a.mul(b) as Tensor<D>;
    return matmul(matrixOf(a, restOfA, ofA), matrixOf(b, ofB, restOfB)).reshape(shape) as Tensor<D>;
  });
}

function checkBoth(op: string, a: unknown, b: unknown): void {
  viewOf(op, a);
  viewOf(op, b);
}

/**
 * Sums products over the last axis of `a` and the last but one of `b`, or its only one. For vectors and
 * matrices that is `matmul`, and with a 0-d operand it is `mul`.
 *
 * ```ts
 * await dot(tensor([1, 2]), tensor([3, 4])).item(); // 11
 * ```
 */
export function dot<A extends DType, B extends DType, X extends DType = DType, Y extends DType = DType>(
  a: Tensor<A> & Within<X>,
  b: Factor<B, X, Y>,
): Tensor<Promoted<A, B>> {
  checkBoth("dot", a, b);
  checkNoOptions("dot", arguments[2]);
  if (a.ndim === 0 || b.ndim === 0) return contract("dot", a, b, [], []);
  return contract("dot", a, b, [a.ndim - 1], [Math.max(b.ndim - 2, 0)]);
}

/**
 * The matrix of every element of `a` times every element of `b`, both flattened. It is as exact as `mul`.
 *
 * ```ts
 * await outer(tensor([1, 2]), tensor([3, 4])).toArray(); // [[3, 4], [6, 8]]
 * ```
 */
export function outer<A extends DType, B extends DType, X extends DType = DType, Y extends DType = DType>(
  a: Tensor<A> & Within<X>,
  b: Factor<B, X, Y>,
): Tensor<Promoted<A, B>> {
  checkBoth("outer", a, b);
  checkNoOptions("outer", arguments[2]);
  const [left, right]: Tensor[] = [a, b];
  return composite("outer", () => {
    // A 0-d CPU tensor may join any device only while it stays 0-d.
    const product = (a.ndim ? left.reshape([a.size, 1]) : left).mul(b.ndim ? right.reshape([b.size]) : right);
    return product.reshape([a.size, b.size]) as Tensor<Promoted<A, B>>;
  });
}

function checkPairs(axes: unknown, a: Tensor, b: Tensor): number[][] {
  const op = "tensordot";
  if (typeof axes === "number") {
    const length = checkInteger(op, "axes", axes);
    if (length < 0 || length > Math.min(a.ndim, b.ndim)) {
      throw rangeError(op, `shapes ${show(a.shape)} and ${show(b.shape)} cannot meet in ${length} axes`);
    }
    return [a.ndim - length, 0].map((first) => Array.from({ length }, (_, i) => first + i));
  }
  if (!Array.isArray(axes) || axes.length !== 2) {
    throw typeError(op, `axes must be a count or a pair of lists of axes, not ${show(axes)}`);
  }
  const [ofA, ofB] = [checkAxes(op, axes[0], a.ndim), checkAxes(op, axes[1], b.ndim)];
  if (ofA.length !== ofB.length) throw rangeError(op, `axes ${show(ofA)} and ${show(ofB)} do not pair up`);
  return [ofA, ofB];
}

/**
 * Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`.
 *
 * ```ts
 * tensordot(ones([2, 3]), ones([3, 4]), 1).shape; // [2, 4]
 * ```
 */
export function tensordot<A extends DType, B extends DType, X extends DType = DType, Y extends DType = DType>(
  a: Tensor<A> & Within<X>,
  b: Factor<B, X, Y>,
  options?: TensordotOptions | number,
): Tensor<Promoted<A, B>> {
  checkBoth("tensordot", a, b);
  const { axes = 2 } = typeof options === "number"
    ? { axes: options }
    : checkOptions("tensordot", options, ["axes"]);
  const [ofA, ofB] = checkPairs(axes, a, b);
  return contract("tensordot", a, b, ofA, ofB);
}

/**
 * The dot products of the vectors along an axis. The other axes broadcast.
 *
 * ```ts
 * await vecdot(tensor([[1, 2], [3, 4]]), tensor([1, 10])).toArray(); // [21, 43]
 * ```
 */
export function vecdot<A extends DType, B extends DType, X extends DType = DType, Y extends DType = DType>(
  a: Tensor<A> & Within<X>,
  b: Factor<B, X, Y>,
  options?: VecdotOptions | number,
): Tensor<Promoted<A, B>> {
  const op = "vecdot";
  checkBoth(op, a, b);
  const { axis = -1 } = typeof options === "number" ? { axis: options } : checkOptions(op, options, ["axis"]);
  const [ofA, ofB] = [checkAxis(op, axis, a.ndim), checkAxis(op, axis, b.ndim)];
  if (a.shape[ofA] !== b.shape[ofB]) throw mismatch(op, a.shape, b.shape, a.shape[ofA], b.shape[ofB]);
  const moveLast = (t: Tensor, own: number): Tensor => t.transpose([...otherAxes(t, [own]), own]);
  return composite(op, () => {
    const products = matmul(moveLast(a, ofA).slice("...", null, ":"), moveLast(b, ofB).slice("...", null));
    return products.reshape(products.shape.slice(0, -2)) as Tensor<Promoted<A, B>>;
  });
}

/**
 * The right operand, whose bound `Y` must promote with the left one's, `X`.
 * @internal
 */
type Factor<B extends DType, X extends DType, Y extends DType> = Second<"same", Tensor, Tensor<B>, X, Y>;

type ProductMethod<Options extends unknown[] = []> = <
  A extends DType,
  B extends DType,
  X extends DType = DType,
  Y extends DType = DType,
>(this: Tensor<A> & Within<X>, other: Factor<B, X, Y>, ...options: Options) => Tensor<Promoted<A, B>>;

/** The products as methods. */
export interface ProductMethods {
  /** The matrix product over the last two axes; the others broadcast. */
  matmul: ProductMethod;
  /** Sums products over this tensor's last axis and the other's last but one, or its only one. */
  dot: ProductMethod;
  /** The matrix of every element times every element of the other tensor. */
  outer: ProductMethod;
  /** Sums products over pairs of axes. */
  tensordot: ProductMethod<[options?: TensordotOptions | number]>;
  /** The dot products of the vectors along an axis. */
  vecdot: ProductMethod<[options?: VecdotOptions | number]>;
}
