import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { sumDType } from "../../dispatch/promotion.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkAxis, checkFlag, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { filled } from "../create/filled.ts";
import { concat } from "../shape/joining.ts";
import type { SumOf } from "./reductions.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";
import { reshape } from "../shape/views.ts";

/** Options of `cumsum` and `cumprod`. */
export interface CumulativeOptions {
  /** The axis to run along. Without it the tensor is flattened. */
  readonly axis?: number;
  /** Whether the result starts with the total of no elements, which makes it longer by one. */
  readonly includeInitial?: boolean;
}

function scan<D extends DType>(op: "cumsum" | "cumprod", t: Tensor, given: unknown): Tensor<D> {
  const { shape, storage: { backend } } = viewOf(op, t), dtype = sumDType(t.dtype);
  const options = checkOptions(op, typeof given === "number" ? { axis: given } : given, [
    "axis",
    "includeInitial",
  ]);
  const axis = options.axis === undefined ? 0 : checkAxis(op, options.axis, shape.length);
  const includeInitial = checkFlag(op, "includeInitial", options.includeInitial);
  return composite(op, () => {
    const input = viewOf(op, options.axis === undefined ? reshape(t, [t.size]) : t);
    const outputs = [{ dtype, shape: input.shape }];
    const result = wrap(
      dispatch({ op, stub: stubs[op], backend, inputs: [input], outputs, attributes: { axis } })[0],
    );
    if (!includeInitial) return result;
    const initial = filled(op, input.shape.with(axis, 1), op === "cumsum" ? 0 : 1, { backend, dtype });
    return concat([initial, result], { axis });
  }) as Tensor<D>;
}

/**
 * The running sum. That of bools and integers is exact, in 64 bits; that of floats stays accurate at any
 * length.
 *
 * ```ts
 * await cumsum(tensor([1, 2, 3, 4])).toArray(); // [1, 3, 6, 10]
 * ```
 */
export function cumsum<D extends DType>(
  t: Tensor<D>,
  options?: CumulativeOptions | number,
): Tensor<SumOf<D>> {
  return scan("cumsum", t, options);
}

/**
 * The running product. That of bools and integers wraps in 64 bits.
 *
 * ```ts
 * await cumprod(tensor([1, 2, 3, 4])).toArray(); // [1, 2, 6, 24]
 * ```
 */
export function cumprod<D extends DType>(
  t: Tensor<D>,
  options?: CumulativeOptions | number,
): Tensor<SumOf<D>> {
  return scan("cumprod", t, options);
}

/** The running totals as methods. */
export interface CumulativeMethods {
  /** The running sum along an axis, or of the flattened tensor. */
  cumsum<D extends DType>(this: Tensor<D>, options?: CumulativeOptions | number): Tensor<SumOf<D>>;
  /** The running product along an axis, or of the flattened tensor. */
  cumprod<D extends DType>(this: Tensor<D>, options?: CumulativeOptions | number): Tensor<SumOf<D>>;
}
