// Sorting along an axis. NaN is the largest value, the two zeros are equal, and ties keep their order.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkFlag, checkInteger, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { ARGSORT, SORT, type Sorting, TOPK } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { FixedOp, Op } from "../types/signatures.ts";

/** Options of `sort` and `argsort`. */
export interface SortOptions {
  /** The axis to sort along. The default is the last. */
  readonly axis?: number;
  /** Whether the largest comes first. Ties keep their order either way. */
  readonly descending?: boolean;
  /** Whether ties must keep their order. They always do. */
  readonly stable?: boolean;
}

/** Options of `topk`. */
export interface TopkOptions {
  /** The axis to choose along. The default is the last. */
  readonly axis?: number;
  /** Whether the largest are the best, which is the default, or the smallest. */
  readonly largest?: boolean;
}

/** What `topk` gives. */
export interface TopkResult<D extends AnyDType> {
  /** The best elements, best first. */
  values: Tensor<D>;
  /** Their places along the axis. */
  indices: Tensor<"int32">;
}

function sortAll(primitive: Sorting, t: Tensor, options: unknown): Tensor {
  const { shape } = viewOf(t),
    { axis: asked = -1, descending, stable } = checkOptions(options, ["axis", "descending", "stable"]);
  const axis = checkAxis(asked, shape.length);
  checkFlag("stable", stable);
  return apply(primitive, [t], {
    axis,
    descending: checkFlag("descending", descending),
    count: shape[axis],
  })[0];
}

/**
 * The elements in order along an axis. It is stable, NaN is the largest, and the two zeros are equal.
 *
 * ```ts
 * await sort(tensor([30, 10, 20])).toArray(); // [10, 20, 30]
 * ```
 */
export const sort: Op<[options?: SortOptions], "same", DType> = defineOp(
  "sort",
  (t, options) => sortAll(SORT, t, options),
);

/**
 * The indices along an axis that put the elements in the order of `sort`.
 *
 * ```ts
 * await argsort(tensor([30, 10, 20])).toArray(); // [1, 2, 0]
 * ```
 */
export const argsort: FixedOp<[options?: SortOptions], Tensor<"int32">> = defineOp(
  "argsort",
  (t, options) => sortAll(ARGSORT, t, options),
);

/**
 * The `k` largest or smallest elements along an axis, best first. Of ties, the lowest index comes first.
 *
 * ```ts
 * await topk(tensor([30, 10, 20]), 2).values.toArray(); // [30, 20]
 * ```
 */
export const topk: Op<[k: number, options?: TopkOptions], "topk", DType> = defineOp(
  "topk",
  (t, k, options) => {
    const { shape } = viewOf(t), { axis: asked = -1, largest } = checkOptions(options, ["axis", "largest"]);
    const axis = checkAxis(asked, shape.length),
      descending = checkFlag("largest", largest, { fallback: true });
    const keep = checkInteger("k", k);
    if (keep < 0 || keep > shape[axis]) {
      throw rangeError(
        `k must be from 0 to ${shape[axis]} for axis ${axis} of shape ${show(shape)}, not ${k}`,
      );
    }
    const [values, indices] = apply(TOPK, [t], { axis, descending, count: keep });
    return { values, indices };
  },
);
