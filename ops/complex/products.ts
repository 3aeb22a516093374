// Products of many complex numbers, in real ones. The tensors here are in no transform.
import { isComplex } from "../../dispatch/dtype.ts";
import { type Shape, sizeOf, wholeCuts } from "../../dispatch/layout.ts";
import type { Tensor } from "../core/tensor.ts";
import { assemble } from "../shape/assemble.ts";
import { concat, stack } from "../shape/joining.ts";
import { joinParts } from "./complex.ts";
import { fromPairs, toPairs } from "./pairs.ts";

/** Rows of complex numbers as rows of twice as many floats. */
function flatPairs(z: Tensor): Tensor {
  return toPairs(z).reshape(z.shape.with(-1, 2 * z.shape.at(-1)!));
}

function fromFlatPairs(rows: Tensor): Tensor {
  return fromPairs(rows.reshape([...rows.shape.with(-1, rows.shape.at(-1)! / 2), 2]));
}

/** One real product. Each row of `right` is followed by its product with i, which the imaginary parts meet. */
function byExpandingRight(left: Tensor, right: Tensor): Tensor {
  const rows = stack([right, joinParts(right.imag().neg(), right.real())], -2);
  return fromFlatPairs(
    flatPairs(left).matmul(flatPairs(rows.reshape(right.shape.with(-2, 2 * right.shape.at(-2)!)))),
  );
}

/** One real product too, with the imaginary parts of `left` as further rows. It copies nothing of `right`. */
function byStackingLeft(left: Tensor, right: Tensor): Tensor {
  const [first, second] = multiplyMatrices(concat([left.real(), left.imag()], -2), right, 0).split(2, -2);
  if (!isComplex(right.dtype)) return joinParts(first, second);
  return joinParts(first.real().sub(second.imag()), first.imag().add(second.real()));
}

function multiplyMatrices(left: Tensor, right: Tensor, size: number): Tensor {
  if (!isComplex(left.dtype)) {
    return isComplex(right.dtype) ? fromFlatPairs(left.matmul(flatPairs(right))) : left.matmul(right);
  }
  // Each way writes some copies: of the right operand, or of the left one and the result.
  const expands = isComplex(right.dtype) && 3 * right.size < left.size + 3 * size;
  return (expands ? byExpandingRight : byStackingLeft)(left, right);
}

/** One operand may be real, in the dtype of the other's parts. `shape` is that of the product. */
export function matmul(a: Tensor, b: Tensor, shape: Shape): Tensor {
  const [left, right] = [a.ndim > 1 ? a : a.expandDims(0), b.ndim > 1 ? b : b.expandDims(1)];
  // Rows times columns fuse into one pass, which takes less time than the copies for a real product.
  if (left.shape.at(-2) === 1 && right.shape.at(-1) === 1) {
    return left.mul(right.matrixTranspose()).sum(-1).reshape(shape);
  }
  return multiplyMatrices(left, right, sizeOf(shape)).reshape(shape);
}

/** A zero stays zero, also beside a later product that has overflowed. */
function times(earlier: Tensor, later: Tensor): Tensor {
  return earlier.eq(0).where(earlier, earlier.mul(later));
}

/** But a zero does not hide a factor that is infinite or NaN itself. */
function spoiled(products: Tensor, isSpoiled: Tensor): Tensor {
  return isSpoiled.logicalAnd(products.eq(0)).where(joinParts(products.real().add(NaN), NaN), products);
}

const isWild = (z: Tensor): Tensor => z.isFinite().logicalNot();

/** The products of neighbours along the last axis. An odd one out is left out. */
function halved(z: Tensor): Tensor {
  return times(z.slice("...", ":-1:2"), z.slice("...", "1::2"));
}

/** Over `axes`, none of which is empty. */
export function prod(z: Tensor, axes: readonly number[], shape: Shape): Tensor {
  const count = sizeOf(axes.map((axis) => z.shape[axis]));
  const rows = z.moveaxis(axes, axes.map((_, i) => i - axes.length)).reshape([sizeOf(shape), count]);
  let rest = rows, last: Tensor | undefined;
  for (; rest.shape[1] > 1; rest = halved(rest)) {
    if (rest.shape[1] % 2) last = last ? times(rest.slice(":", -1), last) : rest.slice(":", -1);
  }
  const first = rest.slice(":", 0);
  return spoiled(last ? times(first, last) : first, isWild(rows).any(1)).reshape(shape);
}

/** The running products of neighbours' products are those at the odd places, and give those at the even ones. */
function runningProducts(z: Tensor): Tensor {
  const { shape } = z, length = shape.at(-1)!;
  if (length < 2) return z;
  const odd = runningProducts(halved(z)), later = z.slice("...", "2::2");
  const parts = [z.slice("...", ":1"), odd, times(odd.slice("...", { stop: later.shape.at(-1) }), later)];
  const places = parts.map((part, start) =>
    wholeCuts(shape).with(-1, { start, count: part.shape.at(-1)!, step: 2 })
  );
  return assemble(parts, { shape, places });
}

export function cumprod(z: Tensor, axis: number): Tensor {
  const rows = z.moveaxis(axis, -1);
  return spoiled(runningProducts(rows), isWild(rows).cummax(-1)).moveaxis(-1, axis);
}
