// Tensors of one value, in the shape of another.
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import type { Complex, Scalar } from "../../dispatch/scalar.ts";
import { checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import type { Chosen } from "../types/result_types.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";
import { CREATION_KEYS, type CreationOptions, filled, targetOf } from "./filled.ts";

/** @internal */
export interface Like<Operands extends unknown[] = []> {
  <T extends AnyDType = DType, D extends AnyDType = T, _ extends Asked = undefined>(
    t: Tensor<T> & Given<_>,
    ...args: [...Operands, options?: CreationOptions<D> & Given<_, CreationOptions>]
  ): Tensor<Chosen<Called<D, _>>>;
  readonly [METHOD]?: <T extends AnyDType = DType, D extends AnyDType = T, _ extends Asked = undefined>(
    this: Tensor<T>,
    ...args: [...Operands, options?: CreationOptions<D>]
  ) => Tensor<Chosen<Called<D, _>>>;
}

function createLike(t: Tensor, value: Scalar, options: unknown): Tensor {
  const { dtype, shape, storage } = viewOf(t), given = checkOptions(options, CREATION_KEYS);
  return filled(shape, value, targetOf(given, dtype, storage.backend));
}

/**
 * Zeros in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await zerosLike(tensor([5, 6])).toArray(); // [0, 0]
 * ```
 */
export const zerosLike: Like = defineOp("zerosLike", (t, options) => createLike(t, 0, options));

/**
 * Ones in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await onesLike(tensor([5, 6])).toArray(); // [1, 1]
 * ```
 */
export const onesLike: Like = defineOp("onesLike", (t, options) => createLike(t, 1, options));

/**
 * The same as `zerosLike`.
 *
 * ```ts
 * await emptyLike(tensor([5, 6])).toArray(); // [0, 0]
 * ```
 */
export const emptyLike: Like = defineOp("emptyLike", (t, options) => createLike(t, 0, options));

/**
 * One value in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await fullLike(tensor([5, 6]), 7).toArray(); // [7, 7]
 * ```
 */
export const fullLike: Like<[value: Scalar | Complex]> = defineOp(
  "fullLike",
  (t, value, options) => createLike(t, value, options),
);
