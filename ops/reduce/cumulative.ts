import type { DType } from "../../dispatch/dtype.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { apply } from "../core/apply.ts";
import { checkAxis, checkAxisOptions, checkFlag } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { CUMMAX, CUMMIN, CUMPROD, CUMSUM, type Scan } from "../core/kernel_primitives.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { type AxisOption, flatten } from "../shape/axes.ts";
import { concat } from "../shape/joining.ts";
import { reshape } from "../shape/views.ts";
import type { Op, Total } from "../types/signatures.ts";
import { totalIn } from "./reduce_call.ts";

/** Options of `cumsum` and `cumprod`. */
export interface CumulativeOptions {
  /** The axis to run along. Without it the tensor is flattened. */
  readonly axis?: number;
  /** Whether the result starts with the total of no elements, which makes it longer by one. */
  readonly includeInitial?: boolean;
}

/** `identity` is the total of no elements. */
function scan(primitive: Scan, t: Tensor, given: unknown, { identity }: { identity: number }): Tensor {
  const { shape, storage: { backend } } = viewOf(t);
  const options = checkAxisOptions(given, ["includeInitial", "dtype"]);
  const axis = options.axis === undefined ? 0 : checkAxis(options.axis, shape.length);
  const includeInitial = checkFlag("includeInitial", options.includeInitial);
  const run = (terms: Tensor): Tensor => {
    const input = options.axis === undefined ? reshape(terms, [t.size]) : terms,
      dtype = sumDType(terms.dtype);
    const [result] = apply(primitive, [input], { axis, dtype });
    if (!includeInitial) return result;
    const initial = filled(input.shape.with(axis, 1), identity, { backend, dtype });
    return concat([initial, result], { axis });
  };
  return composite(() => totalIn(options.dtype, t, run));
}

/**
 * The running sum. That of bools and integers is exact, in 64 bits; that of floats stays accurate at any
 * length.
 *
 * ```ts
 * await cumsum(tensor([1, 2, 3, 4])).toArray(); // [1, 3, 6, 10]
 * ```
 */
export const cumsum: Total<CumulativeOptions> = defineOp(
  "cumsum",
  (t, options) => scan(CUMSUM, t, options, { identity: 0 }),
);

/**
 * The running product. That of bools and integers wraps in 64 bits.
 *
 * ```ts
 * await cumprod(tensor([1, 2, 3, 4])).toArray(); // [1, 2, 6, 24]
 * ```
 */
export const cumprod: Total<CumulativeOptions> = defineOp(
  "cumprod",
  (t, options) => scan(CUMPROD, t, options, { identity: 1 }),
);

function runningExtreme(primitive: Scan, t: Tensor, options: unknown): Tensor {
  const { dtype, shape } = viewOf(t), { axis } = checkAxisOptions(options);
  if (axis !== undefined) return apply(primitive, [t], { axis: checkAxis(axis, shape.length), dtype })[0];
  return composite(() => apply(primitive, [flatten(t)], { axis: 0, dtype })[0]);
}

/**
 * The largest element so far, along an axis or in the flattened tensor. As in `maximum`, NaN is passed on and +0
 * is above -0.
 *
 * ```ts
 * await cummax(tensor([1, 3, 2, 4])).toArray(); // [1, 3, 3, 4]
 * ```
 */
export const cummax: Op<[options?: AxisOption], "same", DType> = defineOp(
  "cummax",
  (t, options) => runningExtreme(CUMMAX, t, options),
);

/**
 * The smallest element so far, along an axis or in the flattened tensor. As in `minimum`, NaN is passed on and -0
 * is below +0.
 *
 * ```ts
 * await cummin(tensor([3, 4, 1, 2])).toArray(); // [3, 3, 1, 1]
 * ```
 */
export const cummin: Op<[options?: AxisOption], "same", DType> = defineOp(
  "cummin",
  (t, options) => runningExtreme(CUMMIN, t, options),
);
