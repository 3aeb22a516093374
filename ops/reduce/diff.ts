import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { sizeOf, wholeCuts } from "../../dispatch/layout.ts";
import type { Complex, Scalar } from "../../dispatch/scalar.ts";
import { checkAxis, checkCount, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { promoteOperands } from "../core/operands.ts";
import { alias, withTemporaries } from "../core/ownership.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { sub } from "../elementwise/arithmetic.ts";
import { astype } from "../elementwise/cast.ts";
import { ne } from "../elementwise/compare.ts";
import { assemble } from "../shape/assemble.ts";
import { emptied } from "../shape/emptied.ts";
import { concat } from "../shape/joining.ts";
import { along } from "../shape/slice_specs.ts";
import { slice } from "../shape/views.ts";
import type { TensorLike } from "../types/result_types.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";

/** @internal */
export type ComplexBeside<D extends AnyDType> = D extends DType ? never : Complex;

/** Options of `diff`. */
export interface DiffOptions<D extends AnyDType = DType> {
  /** The last by default. */
  readonly axis?: number;
  /** How often to take differences, 1 by default. With 0 the result is the tensor alone. */
  readonly n?: number;
  /** Put before the tensor along the axis first. A scalar fills one slice, and must fit the tensor's dtype. */
  readonly prepend?: Tensor<D> | Scalar | ComplexBeside<D>;
  /** Put after the tensor in the same way. */
  readonly append?: Tensor<D> | Scalar | ComplexBeside<D>;
}

/** @internal */
export interface Diff {
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    options?: DiffOptions<NoInfer<D>>,
  ): Tensor<Called<D, _>>;
  /**
   * The same with ends of other dtypes, which promote with the tensor as in `concat`.
   *
   * ```ts
   * await diff(tensor([1n, 4n]), { prepend: tensor([0.5]) }).toArray(); // [0.5, 3]
   * ```
   */
  (t: Tensor, options: DiffOptions): Tensor;
  readonly [METHOD]?: {
    <D extends AnyDType = DType, _ extends Asked = undefined>(
      this: Tensor<D>,
      options?: DiffOptions<NoInfer<D>>,
    ): Tensor<Called<D, _>>;
    /** The same with ends of other dtypes, which promote with this tensor. */
    (options: DiffOptions): Tensor;
  };
}

/**
 * Each element less the one before it along an axis. Integers wrap, and bools give whether the two differ.
 *
 * ```ts
 * await diff(tensor([1, 4, 9])).toArray(); // [3, 5]
 * ```
 */
export const diff: Diff = defineOp("diff", (t: Tensor, options?: DiffOptions) => {
  const { shape } = viewOf(t);
  const { axis: asked = -1, n = 1, prepend, append } = checkOptions(options, [
    "axis",
    "n",
    "prepend",
    "append",
  ]);
  const axis = checkAxis(asked, shape.length), rounds = checkCount("n", n);
  const dtype = promoteOperands([t, prepend, append].filter(isTensor).map((part) => viewOf(part)));
  const extension = (end: unknown): Tensor[] => {
    if (end === undefined) return [];
    if (isTensor(end) && end.ndim === shape.length) return [astype(end, dtype)];
    if (isTensor(end) && end.ndim > 0) {
      throw rangeError(`shapes ${show(end.shape)} and ${show(shape)} may differ only along axis ${axis}`);
    }
    const one = shape.with(axis, 1), nothing = slice(t, ...shape.map(() => ":0"));
    // The empty part only names the device.
    return [
      assemble([end as TensorLike, nothing], {
        dtype,
        shape: one,
        places: [one, nothing.shape].map(wholeCuts),
      }),
    ];
  };
  return withTemporaries(() => {
    const parts = [...extension(prepend), t, ...extension(append)];
    if (rounds === 0) return alias(t);
    let values: Tensor = parts.length > 1 ? concat(parts, axis) : alias(t);
    const result = values.shape.with(axis, Math.max(0, values.shape[axis] - rounds));
    if (sizeOf(result) === 0) return astype(emptied(t, result), dtype);
    for (let round = 0; round < rounds; round++) {
      const later = slice(values, ...along(axis, "1:")), earlier = slice(values, ...along(axis, ":-1"));
      const spent = [values, later, earlier];
      values = dtype === "bool" ? ne(later, earlier) : sub(later, earlier);
      for (const old of spent) old.dispose();
    }
    return values;
  });
});
