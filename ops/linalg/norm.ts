// Norms, made of reductions. The 16-bit floats are widened first and rounded once at the end.
import { type DType, isComplex, isFloat, reachesItsEnds } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { checkAxes } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { ROOT_SUM_OF_SQUARES } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { checkReduction, reduceIfAble, type ReduceOptions } from "../reduce/reduce_call.ts";
import { type Along, widen } from "../reduce/widen.ts";
import type { Op } from "../types/signatures.ts";

/** Options of `norm`. */
export interface NormOptions extends ReduceOptions {
  /**
   * Over one axis, any p: 0 counts what is not zero, and ±Infinity give the largest and the least magnitude.
   * Over two axes, "fro", ±1 (the extreme column sum) or ±Infinity (the extreme row sum).
   */
  readonly ord?: number | "fro";
}

function along(axis: readonly number[]): Along {
  return { axis, keepdims: true };
}

/** Of magnitudes, so the largest of none is 0. */
function extreme(sizes: Tensor, axes: readonly number[], sign: number): Tensor {
  if (sign < 0) return sizes.min(along(axes));
  return sizes.size === 0 ? sizes.sum(along(axes)) : sizes.max(along(axes));
}

/** A GPU's float32 sum may drop subnormals, so a tiny total is taken from a second one that has none. */
function totalSize(values: Tensor, axes: readonly number[], source: DType): Tensor {
  const sizes = values.abs(), total = sizes.sum(along(axes));
  if (values.dtype === "float64" || !reachesItsEnds(source)) return total;
  return total.lt(2 ** -64).where(sizes.mul(2 ** 64).sum(along(axes)).mul(2 ** -64), total);
}

/** `source` is the dtype that the values were widened from. */
function vectorNorm(values: Tensor, axes: readonly number[], p: number, source: DType): Tensor {
  const total = (terms: Tensor): Tensor => terms.sum(along(axes));
  if (p === 0) return total(values.ne(0));
  if (p === 1) return totalSize(values, axes, source);
  if (p === 2) {
    const root = isFloat(source) && reduceIfAble(ROOT_SUM_OF_SQUARES, values, axes);
    return root || total(values.square()).sqrt();
  }
  const sizes = values.abs();
  if (!Number.isFinite(p)) return extreme(sizes, axes, p);
  const root = (x: Tensor): Tensor => total(x.pow(p)).pow(1 / p);
  // Such powers are far from both ends of the range, and a ratio that underflows would still count.
  if (sizes.size === 0 || Math.abs(p) < 0.5) return root(sizes);
  // Scaled by the element that counts most, no power is above 1.
  const leader = extreme(sizes, axes, p),
    scale = leader.isFinite().logicalAnd(leader.gt(0)).where(leader, 1).stopGradient();
  return root(sizes.div(scale)).mul(scale);
}

function checkOrder(ord: unknown, axes: number): number | undefined {
  if (ord === undefined || (ord === "fro" && axes === 2)) return undefined;
  if (typeof ord !== "number" && ord !== "fro") {
    throw typeError(`ord must be a number or "fro", not ${show(ord)}`);
  }
  if (Number.isNaN(ord)) throw rangeError("ord must not be NaN");
  if (ord !== "fro" && (axes === 1 || (axes === 2 && [1, Infinity].includes(Math.abs(ord))))) return ord;
  throw rangeError(
    `there is no norm of order ${show(ord)} over ${axes} axes; one axis takes any number, ` +
      `and two take "fro", ±1 or ±Infinity`,
  );
}

/**
 * A vector or matrix norm, as NumPy's `linalg.norm` without those that need singular values. Without `ord`
 * it is the root of the sum of squares, over any axes.
 *
 * ```ts
 * await norm(tensor([3, 4])).item(); // 5
 * ```
 */
export const norm: Op<[options?: NormOptions], "magnitude"> = defineOp("norm", (t, options) => {
  // NumPy would take it for the order, and the other reductions for the axis.
  if (typeof options === "number") {
    throw typeError("a bare number is ambiguous; write { ord } or { axis }");
  }
  if (isComplex(viewOf(t).dtype)) return composite(() => norm(t.abs(), options));
  const call = checkReduction(t, options, ["keepdims", "ord"]), { axes } = call;
  const ord = checkOrder(call.options.ord, axes.length), dtype = floatDType(t.dtype);
  const compute = (values: Tensor): Tensor => {
    if (ord === undefined || axes.length === 1) return vectorNorm(values, axes, ord ?? 2, t.dtype);
    const matrix = checkAxes(call.options.axis ?? axes, t.ndim);
    const [summed, compared] = Number.isFinite(ord) ? matrix : matrix.reverse();
    return extreme(totalSize(values, [summed], t.dtype), [compared], ord);
  };
  return composite(() => compute(widen(t)).astype(dtype).reshape(call.resultShape));
});
