// Sorting along an axis. NaN is the largest value, the two zeros are equal, and ties keep their order.
import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { permuteLayout } from "../../dispatch/layout.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { checkAxis, checkFlag, checkInteger, checkOptions } from "../core/arguments.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** Options of `sort` and `argsort`. */
export interface SortOptions {
  /** The axis to sort along. The default is the last. */
  readonly axis?: number;
  /** Whether the largest comes first. Ties keep their order either way. */
  readonly descending?: boolean;
}

/** Options of `topk`. */
export interface TopkOptions {
  /** The axis to choose along. The default is the last. */
  readonly axis?: number;
  /** Whether the largest are the best, which is the default, or the smallest. */
  readonly largest?: boolean;
}

/** What `topk` gives. */
export interface TopkResult<D extends DType> {
  /** The best elements, best first. */
  values: Tensor<D>;
  /** Their places along the axis. */
  indices: Tensor<"int32">;
}

interface Sorting {
  readonly op: "sort" | "argsort" | "topk";
  readonly view: View;
  readonly axis: number;
  readonly descending: boolean;
}

function checkSorting(op: Sorting["op"], t: unknown, given: unknown): Sorting {
  const view = viewOf(op, t), flag = op === "topk" ? "largest" : "descending";
  const { axis = -1, [flag]: descending } = checkOptions(op, given, ["axis", flag]);
  return {
    op,
    view,
    axis: checkAxis(op, axis, view.shape.length),
    descending: checkFlag(op, flag, descending, op === "topk"),
  };
}

/** The stubs sort along the last axis, so `axis` trades places with it on the way in and out. */
function runSort(
  { op, view, axis, descending }: Sorting,
  dtypes: DType[],
  keep = view.shape[axis],
): Tensor[] {
  const order = view.shape.map((_, i) => i).with(axis, view.shape.length - 1).with(-1, axis);
  const swapped = (old: View): View => viewOver(old.storage, old.dtype, permuteLayout(old, order));
  const input = swapped(view),
    outputs = dtypes.map((dtype) => ({ dtype, shape: input.shape.with(-1, keep) }));
  const { backend } = view.storage;
  return dispatch({ op, stub: stubs[op], backend, inputs: [input], outputs, attributes: { descending } })
    .map((output) => wrap(swapped(output)));
}

/**
 * The elements in order along an axis. It is stable, NaN is the largest, and the two zeros are equal.
 *
 * ```ts
 * await sort(tensor([30, 10, 20])).toArray(); // [10, 20, 30]
 * ```
 */
export function sort<D extends DType>(t: Tensor<D>, options?: SortOptions): Tensor<D> {
  return runSort(checkSorting("sort", t, options), [t.dtype])[0] as Tensor<D>;
}

/**
 * The indices along an axis that put the elements in the order of `sort`.
 *
 * ```ts
 * await argsort(tensor([30, 10, 20])).toArray(); // [1, 2, 0]
 * ```
 */
export function argsort(t: Tensor, options?: SortOptions): Tensor<"int32"> {
  return runSort(checkSorting("argsort", t, options), ["int32"])[0] as Tensor<"int32">;
}

/**
 * The `k` largest or smallest elements along an axis, best first. Of ties, the lowest index comes first.
 *
 * ```ts
 * await topk(tensor([30, 10, 20]), 2).values.toArray(); // [30, 20]
 * ```
 */
export function topk<D extends DType>(t: Tensor<D>, k: number, options?: TopkOptions): TopkResult<D> {
  const call = checkSorting("topk", t, options), { axis, view: { shape } } = call;
  const keep = checkInteger("topk", "k", k);
  if (keep < 0 || keep > shape[axis]) {
    throw rangeError(
      "topk",
      `k must be from 0 to ${shape[axis]} for axis ${axis} of shape ${show(shape)}, not ${k}`,
    );
  }
  const [values, indices] = runSort(call, [t.dtype, "int32"], keep);
  return { values, indices } as TopkResult<D>;
}

/** The sorting ops as methods. */
export interface SortingMethods {
  /** The elements in order along an axis. It is stable, NaN is the largest, and the two zeros are equal. */
  sort<D extends DType>(this: Tensor<D>, options?: SortOptions): Tensor<D>;
  /** The indices along an axis that put the elements in the order of `sort`. */
  argsort(options?: SortOptions): Tensor<"int32">;
  /** The `k` largest or smallest elements along an axis, best first, and their indices. */
  topk<D extends DType>(this: Tensor<D>, k: number, options?: TopkOptions): TopkResult<D>;
}
