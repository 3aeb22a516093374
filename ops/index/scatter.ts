// Ops that give a tensor with updates at some indices.
import { type AnyDType, type DType, isComplex, totalDType } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { broadcastShapes } from "../../dispatch/layout.ts";
import { checkAxis, checkAxisOptions, checkChoice, checkOptions } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { AxisOption } from "../shape/axes.ts";
import type { IntegerTensor, Second, Shared, Within } from "../types/dtype_checks.ts";
import type { AnyTensorLike, TensorLike } from "../types/result_types.ts";
import type { Asked, Called, CalledOr, Given, GivenOr, METHOD } from "../types/signatures.ts";
import { around, scatterBy, scatterSlices, sumByIndex, updatesAs } from "./by_index.ts";
import { type Indices, indicesAlong, indicesFor } from "./indices.ts";

/** Options of `scatterAdd`. */
export interface ScatterOptions {
  /** The axis that the indices count along. The default is 0. */
  readonly axis?: number;
}

/** Options of `scatter`. */
export interface CombineOptions extends ScatterOptions {
  /** How an update meets the element at its index. With the default, "set", the last of equal indices wins. */
  readonly combine?: "set" | "add" | "mul" | "min" | "max";
}

const COMBINES = ["set", "add", "mul", "min", "max"] as const;

/** @internal */
export interface Scatter<Options> {
  <
    T extends Tensor<AnyDType> = Tensor,
    U extends AnyTensorLike = TensorLike,
    I extends DType = DType,
    X extends AnyDType = DType,
    Y extends AnyDType = never,
    _ extends Asked = undefined,
  >(
    t: GivenOr<T & Within<X>, _, Tensor>,
    indices: IntegerTensor<I>,
    updates: GivenOr<Second<"same", T, U, X, Y>, _>,
    options?: Options,
  ): Tensor<CalledOr<Shared<T, U, X, Y>, _>>;
  readonly [METHOD]?: {
    <
      T extends Tensor<AnyDType> = Tensor,
      U extends AnyTensorLike = TensorLike,
      I extends DType = DType,
      X extends AnyDType = DType,
      Y extends AnyDType = never,
      _ extends Asked = undefined,
    >(
      this: T & Within<X>,
      indices: IntegerTensor<I>,
      updates: Second<"same", T, U, X, Y>,
      options?: Options,
    ): Tensor<CalledOr<Shared<T, U, X, Y>, _>>;
  };
}

function combineAt(
  t: Tensor,
  indices: Tensor,
  updates: TensorLike,
  { axis: asked = 0, combine }: { axis?: unknown; combine: typeof COMBINES[number] },
): Tensor {
  const { shape } = viewOf(t), picked = viewOf(indices).shape, axis = checkAxis(asked, shape.length);
  const backend = commonBackend([t, updates, indices]), dtype = promoteOperands([t, updates]);
  if (isComplex(dtype) && combine !== "set" && combine !== "add") {
    throw typeError(`it is not defined for ${dtype} with combine "${combine}", only with "set" or "add"`);
  }
  const work = combine === "add" || combine === "mul" ? totalDType(dtype) : dtype;
  return composite(() => {
    const target = t.astype(dtype).astype(work), values = updatesAs(dtype, backend, updates);
    const spread = (terms: Tensor): Tensor => terms.broadcastTo(shape.toSpliced(axis, 1, ...picked));
    if (combine !== "add") {
      const places = indicesFor(t, axis, indices);
      return scatterSlices(target, places, spread(values.astype(work)), { axis, combine }).astype(dtype);
    }
    const totals = sumByIndex(backend, indices, spread(values), {
      dtype: work,
      shape: around(shape, axis),
      wraps: true,
    });
    return target.add(totals.reshape(shape)).astype(dtype);
  });
}

/**
 * `t` with `updates[i]` added at `indices[i]` along an axis, repeated indices included. Negative indices count
 * from the end. The updates broadcast to the shape that `take` would give, and promote with `t` as in `add`.
 *
 * ```ts
 * await scatterAdd(zeros(3), tensor([0n, 2n, 2n]), 5).toArray(); // [5, 0, 10]
 * ```
 */
export const scatterAdd: Scatter<ScatterOptions> = defineOp(
  "scatterAdd",
  (t: Tensor, indices: Tensor, updates: TensorLike, options) =>
    combineAt(t, indices, updates, { ...checkOptions(options, ["axis"]), combine: "add" }),
);

/**
 * `t` with `updates[i]` put at `indices[i]` along an axis, or combined with what is there. The operands are those of
 * `scatterAdd`. "set", "min" and "max" give the same bits on every run and device.
 *
 * ```ts
 * const ids = tensor([0n, 2n, 2n]), updates = tensor([5, 7, 6]);
 * await scatter(zeros(3), ids, updates).toArray(); // [5, 0, 6]
 * await scatter(zeros(3), ids, updates, { combine: "max" }).toArray(); // [5, 0, 7]
 * ```
 */
export const scatter: Scatter<CombineOptions> = defineOp(
  "scatter",
  (t: Tensor, indices: Tensor, updates: TensorLike, options) => {
    const { axis, combine = "set" } = checkOptions(options, ["axis", "combine"]);
    return combineAt(t, indices, updates, { axis, combine: checkChoice("combine", combine, COMBINES) });
  },
);

/** @internal */
export interface PutAlongAxis {
  <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    indices: Indices<X>,
    values: AnyTensorLike & Given<_, TensorLike>,
    options?: AxisOption,
  ): Tensor<Called<D, _>>;
  readonly [METHOD]?: <D extends AnyDType = DType, X extends AnyDType = DType, _ extends Asked = undefined>(
    this: Tensor<D>,
    indices: Indices<X>,
    values: AnyTensorLike,
    options?: AxisOption,
  ) => Tensor<Called<D, _>>;
}

/**
 * A copy of `t` in which the elements that `takeAlongAxis` would pick are `values`, broadcast and cast to the dtype
 * of `t`. The axis is the last by default, and the last of equal indices wins.
 *
 * ```ts
 * await putAlongAxis(tensor([[1, 2], [3, 4]]), [[1], [0]], 9).toArray(); // [[1, 9], [9, 4]]
 * ```
 */
export const putAlongAxis: PutAlongAxis = defineOp("putAlongAxis", (t, indices, values, options) => {
  const { dtype, shape } = viewOf(t), { axis: asked = -1 } = checkAxisOptions(options);
  const axis = checkAxis(asked, shape.length), backend = commonBackend([t, values]);
  return composite(() => {
    const picks = indicesAlong(t, axis, indices), picked = broadcastShapes(shape.with(axis, 1), picks.shape);
    // Where `t` has length 1 and the indices have more, they all write to the same line.
    const shared = [...shape.keys()].filter((i) => i === axis || shape[i] !== picked[i]);
    const kept = [...shape.keys()].filter((i) => !shared.includes(i));
    const start = kept.filter((i) => i < axis).length, order = kept.toSpliced(start, 0, ...shared);
    const lined = (x: Tensor): Tensor => {
      const moved = x.broadcastTo(picked).transpose(order);
      return moved.reshape(around(moved.shape, start, start + shared.length));
    };
    const updates = lined(updatesAs(dtype, backend, values));
    return scatterBy("set", t.reshape(around(shape, axis)), lined(picks), updates).reshape(shape);
  });
});
