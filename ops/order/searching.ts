// Looks values up in a sorted vector.
import { dispatch } from "../../dispatch/call.ts";
import { isFloat, RANGES } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { isScalar, type Scalar } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkFlag, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { filled } from "../create/filled.ts";
import { encodeValues } from "../core/host_values.ts";
import { takeFor } from "../index/take.ts";
import { gatherOperands, promoteInputs, withCasts } from "../core/operands.ts";
import type { TensorLike } from "../types/result_types.ts";
import { isTensor, type Tensor, viewOf, wrap } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";

/** Options of `searchsorted`. */
export interface SearchOptions {
  /** Whether a value goes before the elements equal to it, which is the default, or after them. */
  readonly side?: "left" | "right";
  /** The indices that sort the vector, if it is not sorted itself. */
  readonly sorter?: Tensor;
}

/** Options of `isin`. */
export interface IsinOptions {
  /** Whether to tell the elements that are absent instead. */
  readonly invert?: boolean;
}

type Range = readonly [bigint, bigint];

/** A search among integers for any scalar is one for an integer in their range, perhaps from the other side. */
function wholeSearch(value: Scalar, right: boolean, [min, max]: Range): [value: bigint, right: boolean] {
  if (typeof value === "boolean") return [BigInt(value), right];
  if (value < min) return [min, false];
  if (!(value <= max)) return [max, true];
  if (typeof value === "bigint" || Number.isInteger(value)) return [BigInt(value), right];
  return [BigInt(Math.floor(value)), true];
}

function search(op: string, sorted: Tensor, values: TensorLike, right: boolean): Tensor<"int32"> {
  const operands = gatherOperands(op, [sorted, values]), { backend } = operands;
  const dtype = promoteInputs(op, operands.inputs), shape = isTensor(values) ? values.shape : [];
  if (sorted.size === 0) return filled(op, shape, 0, { dtype: "int32", backend });
  const call = {
    op,
    stub: stubs.searchsorted,
    backend,
    outputs: [{ dtype: "int32" as const, shape }],
    attributes: { right },
  };
  return wrap(withCasts(op, operands, [dtype, dtype], (inputs) => dispatch({ ...call, inputs })[0]));
}

/**
 * For each of `values`, the index at which it would go into a vector that is in the order of `sort`. Two
 * tensors are cast to their common dtype first. A scalar is placed exactly among integers, whatever it is.
 *
 * ```ts
 * await searchsorted(tensor([10, 20, 30]), tensor([5, 25])).toArray(); // [0, 2]
 * ```
 */
export function searchsorted(sorted: Tensor, values: TensorLike, options?: SearchOptions): Tensor<"int32"> {
  const op = "searchsorted", { shape, dtype } = viewOf(op, sorted);
  const { side = "left", sorter } = checkOptions(op, options, ["side", "sorter"]);
  if (shape.length !== 1) {
    throw rangeError(op, `the sorted tensor must have one axis, not shape ${show(shape)}`);
  }
  if (side !== "left" && side !== "right") {
    throw rangeError(op, `side must be "left" or "right", not ${show(side)}`);
  }
  const sorterShape = sorter === undefined ? shape : viewOf(op, sorter).shape;
  if (sorterShape.length !== 1 || sorterShape[0] !== shape[0]) {
    throw rangeError(op, `the sorter must have shape ${show(shape)}, not ${show(sorterShape)}`);
  }
  return composite(op, () => {
    const vector = sorter === undefined ? sorted : takeFor(op, sorted, sorter as Tensor),
      right = side === "right";
    if (!isScalar(values) || isFloat(dtype)) return search(op, vector, values, right);
    return search(op, vector, ...wholeSearch(values, right, RANGES[dtype]));
  });
}

/** A list as a vector of `dtype`, without the scalars that no integer of that dtype equals. */
function listBeside(op: string, t: Tensor, list: readonly unknown[]): Tensor {
  const { dtype, storage } = viewOf(op, t);
  const scalars = Array.from(list, (item) => {
    if (isScalar(item)) return item;
    throw typeError(op, `a list must hold numbers, bigints or booleans, not ${show(item)}`);
  });
  const fits = (item: Scalar): boolean =>
    isFloat(dtype) || typeof item === "boolean" ||
    item >= RANGES[dtype][0] && item <= RANGES[dtype][1] && Number.isInteger(Number(item));
  return wrap(upload(op, storage.backend, encodeValues(scalars.filter(fits), dtype)));
}

/**
 * Whether each element of `t` equals one of `test`, which has any shape. As with `eq`, a NaN equals nothing.
 *
 * ```ts
 * await isin(tensor([1, 2, 3]), [1, 3]).toArray(); // [true, false, true]
 * ```
 */
export function isin(t: Tensor, test: TensorLike | readonly Scalar[], options?: IsinOptions): Tensor<"bool"> {
  const op = "isin", { shape } = viewOf(op, t);
  const invert = checkFlag(op, "invert", checkOptions(op, options, ["invert"]).invert);
  const compare = (other: TensorLike): Tensor<"bool"> => invert ? t.ne(other) : t.eq(other);
  return composite(op, () => {
    const set = Array.isArray(test) ? listBeside(op, t, test) : test as TensorLike;
    const { backend } = gatherOperands(op, [t, set]);
    if (!isTensor(set) || set.ndim === 0) return compare(set);
    if (set.size === 0) return filled(op, shape, invert, { dtype: "bool", backend });
    const sorted = set.reshape([-1]).sort();
    // Leaving the last element out of the search keeps every place in range.
    return compare(sorted.take(search(op, sorted.slice(":-1"), t, false)));
  });
}

/** The searches as methods. */
export interface SearchingMethods {
  /** For each of `values`, the index at which it would go into this sorted vector. */
  searchsorted(values: TensorLike, options?: SearchOptions): Tensor<"int32">;
  /** Whether each element equals one of `test`. */
  isin(test: TensorLike | readonly Scalar[], options?: IsinOptions): Tensor<"bool">;
}
