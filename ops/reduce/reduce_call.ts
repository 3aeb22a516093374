// What all reductions share: their options, their axes and the call of their stub.
import { dispatch } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { checkLimits, rowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { Stub } from "../../dispatch/registry.ts";
import { scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { type ReductionAttributes, stubs } from "../../dispatch/stubs.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { checkAxes, checkFlag, checkOptions } from "../core/arguments.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** Options of a reduction. */
export interface ReduceOptions {
  /** The axis or axes to reduce. The default is all of them. */
  readonly axis?: number | readonly number[];
  /** Whether the reduced axes stay, with length 1. */
  readonly keepdims?: boolean;
}

/** A checked call of a reduction. */
export interface Reducing {
  readonly op: string;
  readonly view: View;
  /** In rising order. */
  readonly axes: readonly number[];
  /** How many elements go into each result. */
  readonly count: number;
  readonly resultShape: Shape;
  readonly options: Readonly<Record<string, unknown>>;
}

/** A bare axis may stand for the options. `known` names the options besides `axis`. */
export function checkReduction(
  op: string,
  t: unknown,
  given: unknown,
  known: readonly string[] = ["keepdims"],
): Reducing {
  const view = viewOf(op, t), { shape } = view;
  const options = typeof given === "number" || Array.isArray(given)
    ? { axis: given }
    : checkOptions(op, given, ["axis", ...known]);
  const { axis, keepdims } = options as Record<string, unknown>;
  const axes = axis === undefined
    ? shape.map((_, i) => i)
    : checkAxes(op, axis, shape.length).sort((a, b) => a - b);
  const kept = checkFlag(op, "keepdims", keepdims) ? [1] : [];
  const resultShape = shape.flatMap((length, i) => axes.includes(i) ? kept : length);
  return { op, view, axes, count: sizeOf(axes.map((i) => shape[i])), resultShape, options };
}

/** `empty` is the result where there are no elements. Without it, that is an error. */
export function runReduction<D extends DType>(
  stub: Stub<ReductionAttributes>,
  { op, view, axes, count, resultShape }: Reducing,
  dtype: DType,
  empty?: number,
): Tensor<D> {
  const { backend } = view.storage;
  if (count > 0) {
    const outputs = [{ dtype, shape: view.shape.map((length, i) => axes.includes(i) ? 1 : length) }];
    const [{ storage }] = dispatch({ op, stub, backend, inputs: [view], outputs, attributes: { axes } });
    return wrap(viewOver(storage, dtype, rowMajor(resultShape)));
  }
  if (empty === undefined) {
    throw rangeError(op, `there are no elements along axes ${show(axes)} of shape ${show(view.shape)}`);
  }
  checkLimits(op, resultShape);
  const inputs = [scalarOperand(dtype, toElement(op, empty, dtype))],
    outputs = [{ dtype, shape: resultShape }];
  return wrap(dispatch({ op, stub: stubs.astype, backend, inputs, outputs, attributes: undefined })[0]);
}
