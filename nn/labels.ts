// Labels: integers that name classes.
import { type DType, DTYPES, isInteger } from "../dispatch/dtype.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { checkCount, checkDType, checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { isTensor, type Tensor, viewOf } from "../ops/core/tensor.ts";
import { iota } from "../ops/create/ranges.ts";
import type { IntegerTensor } from "../ops/types/dtype_checks.ts";
import type { Chosen } from "../ops/types/result_types.ts";

/** Options of `nn.oneHot`. */
export interface OneHotOptions<D extends DType = DType> {
  /** The default is float32. */
  readonly dtype?: D;
}

/** The labels as int32, with a last axis of length 1. `take` finds one that is out of range, on any device. */
export function checkedLabels(labels: Tensor, count: number): Tensor {
  // It would count a negative one from the end.
  const unsigned = labels.astype(DTYPES[labels.dtype].bytes === 8 ? "uint64" : "uint32");
  return iota(viewOf(labels).storage.backend, count).take(unsigned).expandDims(-1);
}

/** Whether each checked label names each of `count` classes. A kernel that reads it never stores it. */
export function isClass(labels: Tensor, count: number): Tensor {
  return labels.eq(iota(viewOf(labels).storage.backend, count));
}

/**
 * Adds a last axis of `count` entries, with 1 at each id and 0 elsewhere. An id out of range is a `RangeError`.
 *
 * ```ts
 * await nn.oneHot(tensor([2, 0], { dtype: "int32" }), 3).toArray(); // [[0, 0, 1], [1, 0, 0]]
 * ```
 */
export const oneHot: <D extends DType = "float32", X extends DType = DType>(
  ids: IntegerTensor<X>,
  count: number,
  options?: OneHotOptions<D>,
) => Tensor<Chosen<D>> = defineOp<typeof oneHot>("nn.oneHot", (ids: Tensor, count, options) => {
  const { dtype = "float32" } = checkOptions(options, ["dtype"]);
  if (!isTensor(ids)) throw typeError(`the ids must be a tensor, not ${show(ids)}`);
  if (!isInteger(ids.dtype)) throw typeError(`the ids must have an integer dtype, not ${ids.dtype}`);
  return composite(() =>
    isClass(checkedLabels(ids, checkCount("count", count)), count).astype(checkDType(dtype))
  );
});
