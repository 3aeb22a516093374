// Looks values up in a sorted vector.
import { isComplex, isFloat, RANGES } from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { type Complex, isAnyScalar, isComplexScalar, isScalar, type Scalar } from "../../dispatch/scalar.ts";
import { applyPromoted } from "../core/apply_promoted.ts";
import { checkFlag, checkOptions, refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { encodeValues } from "../core/host_values.ts";
import { SEARCH_SORTED } from "../core/kernel_primitives.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import { filled } from "../create/filled.ts";
import { takeAlongAxis } from "../index/take.ts";
import { concat } from "../shape/joining.ts";
import type { AnyTensorLike, TensorLike } from "../types/result_types.ts";
import type { FixedOp } from "../types/signatures.ts";
import { complexRanks } from "./complex_order.ts";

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

type Side = "left" | "right";
type Range = readonly [bigint, bigint];

/** A search among integers for any scalar is one for an integer in their range, perhaps from the other side. */
function wholeSearch(value: Scalar, side: Side, [min, max]: Range): [value: bigint, side: Side] {
  if (typeof value === "boolean") return [BigInt(value), side];
  if (value < min) return [min, "left"];
  if (!(value <= max)) return [max, "right"];
  if (typeof value === "bigint" || Number.isInteger(value)) return [BigInt(value), side];
  return [BigInt(Math.floor(value)), "right"];
}

function search(sorted: Tensor, values: TensorLike, side: Side): Tensor {
  const operands = [sorted, values], backend = commonBackend(operands), dtype = promoteOperands(operands);
  if (sorted.size === 0) return filled(isTensor(values) ? values.shape : [], 0, { dtype: "int32", backend });
  return applyPromoted(SEARCH_SORTED, operands, { dtypes: [dtype, dtype], right: side === "right" });
}

/**
 * For each of `values`, the index at which it would go into a vector that is in the order of `sort`. Two
 * tensors are cast to their common dtype first. A scalar is placed exactly among integers, whatever it is.
 *
 * ```ts
 * await searchsorted(tensor([10, 20, 30]), tensor([5, 25])).toArray(); // [0, 2]
 * ```
 */
export const searchsorted: FixedOp<
  [values: TensorLike, options?: SearchOptions],
  Tensor<"int32">,
  [sorted: Tensor]
> = defineOp(
  "searchsorted",
  (sorted, values, options) => {
    const { shape, dtype } = viewOf(sorted);
    const { side = "left", sorter } = checkOptions(options, ["side", "sorter"]);
    refuseComplex(sorted, values);
    if (shape.length !== 1) {
      throw rangeError(`the sorted tensor must have one axis, not shape ${show(shape)}`);
    }
    if (side !== "left" && side !== "right") {
      throw rangeError(`side must be "left" or "right", not ${show(side)}`);
    }
    const sorterShape = sorter === undefined ? shape : viewOf(sorter).shape;
    if (sorterShape.length !== 1 || sorterShape[0] !== shape[0]) {
      throw rangeError(`the sorter must have shape ${show(shape)}, not ${show(sorterShape)}`);
    }
    return composite(() => {
      const vector = sorter === undefined ? sorted : takeAlongAxis(sorted, sorter as Tensor);
      if (!isScalar(values) || isFloat(dtype)) return search(vector, values, side);
      return search(vector, ...wholeSearch(values, side, RANGES[dtype]));
    });
  },
);

/** A list as a vector of `dtype`, without the scalars that no integer of that dtype equals. */
function listBeside(t: Tensor, list: readonly unknown[]): Tensor {
  const { dtype, storage } = viewOf(t);
  const scalars = Array.from(list, (item) => {
    if (isAnyScalar(item)) return item;
    throw typeError(`a list must hold numbers, bigints or booleans, not ${show(item)}`);
  });
  // A number with an imaginary part is in no real tensor.
  const values = isComplex(dtype)
    ? scalars
    : scalars.flatMap((item) => !isComplexScalar(item) ? item : item.im === 0 ? item.re : []);
  const fits = (item: Scalar): boolean =>
    isFloat(dtype) || isComplex(dtype) || typeof item === "boolean" ||
    item >= RANGES[dtype][0] && item <= RANGES[dtype][1] && Number.isInteger(Number(item));
  return upload(storage.backend, encodeValues((values as Scalar[]).filter(fits), dtype));
}

/**
 * Whether each element of `t` equals one of `test`, which has any shape. As with `eq`, a NaN equals nothing,
 * and either operand may be a scalar.
 *
 * ```ts
 * await isin(tensor([1, 2, 3]), [1, 3]).toArray(); // [true, false, true]
 * ```
 */
export const isin: FixedOp<
  [test: AnyTensorLike | readonly (Scalar | Complex)[], options?: IsinOptions],
  Tensor<"bool">,
  [t: AnyTensorLike]
> = defineOp("isin", (t, test, options) => {
  const invert = checkFlag("invert", checkOptions(options, ["invert"]).invert);
  if (isAnyScalar(t)) {
    if (!isTensor(test)) throw typeError("at least one operand must be a tensor");
    return composite(() => invert ? test.ne(t).all() : test.eq(t).any());
  }
  const { shape } = viewOf(t);
  const compare = (other: TensorLike): Tensor<"bool"> => invert ? t.ne(other) : t.eq(other);
  return composite(() => {
    const set = Array.isArray(test) ? listBeside(t, test) : test as TensorLike;
    const backend = commonBackend([t, set]);
    if (!isTensor(set) || set.ndim === 0) return compare(set);
    if (set.size === 0) return filled(shape, invert, { dtype: "bool", backend });
    if (isComplex(t.dtype) || isComplex(set.dtype)) {
      const [own, members] = complexRanks(concat([t, set], { axis: null })).split([t.size]);
      const found = isin(own.reshape(shape), members).logicalAnd(t.eq(t));
      return invert ? found.logicalNot() : found;
    }
    const sorted = set.reshape([-1]).sort();
    // Leaving the last element out of the search keeps every place in range.
    return compare(sorted.take(search(sorted.slice(":-1"), t, "left")));
  });
});
