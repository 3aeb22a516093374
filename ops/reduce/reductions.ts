import { type AnyDType, type DType, isComplex } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { floatDType, sumDType } from "../../dispatch/promotion.ts";
import { joinParts } from "../complex/complex.ts";
import { apply } from "../core/apply.ts";
import { refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { ARGMAX, ARGMIN, MAX, MEAN, MIN, PROD, type Reduction, SUM } from "../core/kernel_primitives.ts";
import type { Tensor } from "../core/tensor.ts";
import { astype } from "../elementwise/cast.ts";
import { reshape } from "../shape/views.ts";
import type { FixedOp, Op, Total } from "../types/signatures.ts";
import { checkReduction, type ReduceOptions, type Reducing, runReduction, totalIn } from "./reduce_call.ts";
import {
  type Extreme,
  extremeSkippingNaN,
  partsOfPresent,
  placeSkippingNaN,
  plannedReduction,
  replaceNaN,
  type SkipNaNOptions,
  skipsNaN,
} from "./skip_nan.ts";
import { MEAN_OF_PRESENT } from "./statistic_primitives.ts";

/** Options of `argmin` and `argmax`. */
export interface ArgOptions extends SkipNaNOptions {
  /** The one axis to search. Without it, the index counts through all elements in row-major order. */
  readonly axis?: number;
}

function total(primitive: Reduction, t: Tensor, options: unknown, { ifEmpty }: { ifEmpty: number }): Tensor {
  const call = checkReduction(t, options, ["keepdims", "dtype", "skipNaN"]);
  const totalOf = (values: Tensor): Tensor =>
    totalIn(
      call.options.dtype,
      values,
      (terms) => runReduction(primitive, { ...call, t: terms }, { dtype: sumDType(terms.dtype), ifEmpty }),
    );
  if (!skipsNaN(call)) return totalOf(t);
  const settings = `${primitive.stub.name} ${show(call.options.dtype)}`;
  return plannedReduction(call, settings, (own) => totalOf(replaceNaN(own, ifEmpty)));
}

/**
 * The sum. That of bools and integers is exact, in 64 bits; that of floats stays accurate at any length.
 *
 * ```ts
 * await sum(tensor([[1, 2], [3, 4]]), { axis: 0 }).toArray(); // [4, 6]
 * ```
 */
export const sum: Total<SkipNaNOptions> = defineOp(
  "sum",
  (t, options) => total(SUM, t, options, { ifEmpty: 0 }),
);

/**
 * The product. That of bools and integers wraps in 64 bits.
 *
 * ```ts
 * await prod(tensor([3, 1, 8, 4])).item(); // 96
 * ```
 */
export const prod: Total<SkipNaNOptions> = defineOp(
  "prod",
  (t, options) => total(PROD, t, options, { ifEmpty: 1 }),
);

/**
 * The arithmetic mean, in the float dtype. That of no elements is NaN.
 *
 * ```ts
 * await mean(tensor([3, 1, 8, 4])).item(); // 4
 * ```
 */
export const mean: Op<[options?: SkipNaNOptions | number], "float"> = defineOp(
  "mean",
  (t, options) => {
    const call = checkReduction(t, options, ["keepdims", "skipNaN"]);
    if (isComplex(t.dtype) && (skipsNaN(call) || call.count === 0)) {
      return composite(() => {
        const [re, im] = partsOfPresent(call).map((part) => mean(part, options));
        return joinParts(re, im);
      });
    }
    if (skipsNaN(call)) return apply(MEAN_OF_PRESENT, [t], { axes: call.axes, shape: call.resultShape })[0];
    return runReduction(MEAN, call, { dtype: floatDType(t.dtype), ifEmpty: NaN });
  },
);

function extreme(which: Extreme, t: Tensor, options: unknown): Tensor {
  const call = checkReduction(t, options, ["keepdims", "skipNaN"]);
  refuseComplex(t);
  if (skipsNaN(call)) return extremeSkippingNaN(call, which);
  return runReduction(which === "min" ? MIN : MAX, call, { dtype: t.dtype });
}

/**
 * The least element. NaN is passed on, and -0 is below +0.
 *
 * ```ts
 * await min(tensor([3, 1, 8, 4])).item(); // 1
 * ```
 */
export const min: Op<[options?: SkipNaNOptions | number], "same", DType> = defineOp(
  "min",
  (t, options) => extreme("min", t, options),
);

/**
 * The greatest element. NaN is passed on, and +0 is above -0.
 *
 * ```ts
 * await max(tensor([3, 1, 8, 4])).item(); // 8
 * ```
 */
export const max: Op<[options?: SkipNaNOptions | number], "same", DType> = defineOp(
  "max",
  (t, options) => extreme("max", t, options),
);

function search(which: Extreme, t: Tensor, options: unknown): Tensor {
  const call = checkReduction(t, options, ["keepdims", "skipNaN"]), { axis } = call.options;
  if (Array.isArray(axis)) throw typeError(`the axis must be one number, not ${show(axis)}`);
  refuseComplex(t);
  if (skipsNaN(call)) return placeSkippingNaN(call, which);
  const primitive = which === "min" ? ARGMIN : ARGMAX;
  if (call.axes.length === 1 || call.count === 0) return runReduction(primitive, call, { dtype: "int32" });
  return composite(() =>
    runReduction(primitive, { ...call, t: reshape(t, [-1]), axes: [0] }, { dtype: "int32" })
  );
}

/**
 * The index of the first NaN, or else of the first least element.
 *
 * ```ts
 * await argmin(tensor([3, 1, 8, 4])).item(); // 1
 * ```
 */
export const argmin: FixedOp<[options?: ArgOptions | number], Tensor<"int32">> = defineOp(
  "argmin",
  (t, options) => search("min", t, options),
);

/**
 * The index of the first NaN, or else of the first greatest element.
 *
 * ```ts
 * await argmax(tensor([3, 1, 8, 4])).item(); // 2
 * ```
 */
export const argmax: FixedOp<[options?: ArgOptions | number], Tensor<"int32">> = defineOp(
  "argmax",
  (t, options) => search("max", t, options),
);

/** Reduces the elements' truth values. */
function overTruths(t: Tensor, options: unknown, reduce: (call: Reducing) => Tensor): Tensor {
  const call = checkReduction(t, options);
  return composite(() => reduce({ ...call, t: astype(t, "bool") }));
}

/**
 * Whether any element is not zero.
 *
 * ```ts
 * await any(tensor([0, 2, 5])).item(); // true
 * ```
 */
export const any: FixedOp<[options?: ReduceOptions | number], Tensor<"bool">, [t: Tensor<AnyDType>]> =
  defineOp(
    "any",
    (t, options) =>
      overTruths(t, options, (call) => runReduction(MAX, call, { dtype: "bool", ifEmpty: false })),
  );

/**
 * Whether no element is zero.
 *
 * ```ts
 * await all(tensor([0, 2, 5])).item(); // false
 * ```
 */
export const all: FixedOp<[options?: ReduceOptions | number], Tensor<"bool">, [t: Tensor<AnyDType>]> =
  defineOp(
    "all",
    (t, options) =>
      overTruths(t, options, (call) => runReduction(MIN, call, { dtype: "bool", ifEmpty: true })),
  );

/**
 * How many elements are not zero.
 *
 * ```ts
 * await countNonzero(tensor([0, 2, 5])).item(); // 2
 * ```
 */
export const countNonzero: FixedOp<
  [options?: ReduceOptions | number],
  Tensor<"int32">,
  [t: Tensor<AnyDType>]
> = defineOp(
  "countNonzero",
  (t, options) =>
    overTruths(
      t,
      options,
      (call) => astype(runReduction(SUM, call, { dtype: "int64", ifEmpty: 0 }), "int32"),
    ),
);
