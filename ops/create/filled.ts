// Tensors of one value, made on the device.
import type { Backend } from "../../dispatch/backend.ts";
import { dispatch } from "../../dispatch/call.ts";
import { backendFor } from "../../dispatch/devices.ts";
import type { DType } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { defaultDType } from "../../dispatch/promotion.ts";
import { isScalar, type Scalar, scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { checkDType, checkOptions, checkShape } from "../core/arguments.ts";
import type { DefaultDType } from "../types/result_types.ts";
import { type Tensor, viewOf, wrap } from "../core/tensor.ts";

/** Options of the ops that make a tensor from nothing. */
export interface CreationOptions<D extends DType = DType> {
  /** The type of the elements. */
  readonly dtype?: D;
  /** Where the tensor lives. It defaults to the device of the last `init`, or of the tensor to be like. */
  readonly device?: string;
}

/** What a new tensor is made of, and where. */
export interface Target {
  readonly dtype: DType;
  readonly backend: Backend;
}

export const CREATION_KEYS = ["dtype", "device"] as const;

/** Resolves the `dtype` and `device` options. */
export function targetOf(
  op: string,
  { dtype, device }: { dtype?: unknown; device?: unknown },
  usual: DType,
  home?: Backend,
): Target {
  return {
    dtype: dtype === undefined ? usual : checkDType(op, dtype),
    backend: home && device === undefined ? home : backendFor(op, device),
  };
}

export function filled<D extends DType>(op: string, shape: Shape, value: unknown, target: Target): Tensor<D> {
  if (!isScalar(value)) throw typeError(op, `expected a number, bigint or boolean, not ${show(value)}`);
  const { dtype, backend } = target, inputs = [scalarOperand(dtype, toElement(op, value, dtype))];
  const outputs = [{ dtype, shape }];
  return wrap(dispatch({ op, stub: stubs.astype, backend, inputs, outputs, attributes: undefined })[0]);
}

function create<D extends DType>(
  op: string,
  shape: unknown,
  value: Scalar,
  options: unknown,
): Tensor<D> {
  const target = targetOf(op, checkOptions(op, options, CREATION_KEYS), defaultDType(value));
  return filled(op, checkShape(op, typeof shape === "number" ? [shape] : shape), value, target);
}

function createLike<D extends DType>(op: string, t: Tensor, value: Scalar, options: unknown): Tensor<D> {
  const { dtype, shape, storage } = viewOf(op, t), given = checkOptions(op, options, CREATION_KEYS);
  return filled(op, shape, value, targetOf(op, given, dtype, storage.backend));
}

/**
 * A tensor of zeros, float32 by default. A number stands for a shape of one axis.
 *
 * ```ts
 * await zeros([2, 2]).toArray(); // [[0, 0], [0, 0]]
 * ```
 */
export function zeros<D extends DType = "float32">(
  shape: Shape | number,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return create("zeros", shape, 0, options);
}

/**
 * A tensor of ones, float32 by default.
 *
 * ```ts
 * await ones(2, { dtype: "int64" }).toArray(); // [1n, 1n]
 * ```
 */
export function ones<D extends DType = "float32">(
  shape: Shape | number,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return create("ones", shape, 1, options);
}

/**
 * The same as `zeros`: a tensor cannot be filled in later, and must not show what its memory held before.
 *
 * ```ts
 * await empty(3).toArray(); // [0, 0, 0]
 * ```
 */
export function empty<D extends DType = "float32">(
  shape: Shape | number,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return create("empty", shape, 0, options);
}

/**
 * A tensor of one value, by default in the dtype that `tensor` would give it.
 *
 * ```ts
 * await full([3], 7).toArray(); // [7, 7, 7]
 * ```
 */
export function full<S extends Scalar, D extends DType = DefaultDType<S>>(
  shape: Shape | number,
  value: S,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return create("full", shape, value, options);
}

/**
 * Zeros in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await zerosLike(tensor([5, 6])).toArray(); // [0, 0]
 * ```
 */
export function zerosLike<T extends DType, D extends DType = T>(
  t: Tensor<T>,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return createLike("zerosLike", t, 0, options);
}

/**
 * Ones in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await onesLike(tensor([5, 6])).toArray(); // [1, 1]
 * ```
 */
export function onesLike<T extends DType, D extends DType = T>(
  t: Tensor<T>,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return createLike("onesLike", t, 1, options);
}

/**
 * The same as `zerosLike`.
 *
 * ```ts
 * await emptyLike(tensor([5, 6])).toArray(); // [0, 0]
 * ```
 */
export function emptyLike<T extends DType, D extends DType = T>(
  t: Tensor<T>,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return createLike("emptyLike", t, 0, options);
}

/**
 * One value in the shape of `t`, and by default in its dtype and on its device.
 *
 * ```ts
 * await fullLike(tensor([5, 6]), 7).toArray(); // [7, 7]
 * ```
 */
export function fullLike<T extends DType, D extends DType = T>(
  t: Tensor<T>,
  value: Scalar,
  options?: CreationOptions<D>,
): Tensor<NoInfer<D>> {
  return createLike("fullLike", t, value, options);
}

type LikeMethod<Operands extends unknown[] = []> = <T extends DType, D extends DType = T>(
  this: Tensor<T>,
  ...args: [...Operands, options?: CreationOptions<D>]
) => Tensor<NoInfer<D>>;

/** The `…Like` forms as methods. */
export interface CreationMethods {
  /** Zeros in this tensor's shape. */
  zerosLike: LikeMethod;
  /** Ones in this tensor's shape. */
  onesLike: LikeMethod;
  /** The same as `zerosLike`. */
  emptyLike: LikeMethod;
  /** One value in this tensor's shape. */
  fullLike: LikeMethod<[value: Scalar]>;
}

export const creationMethods = { zerosLike, onesLike, emptyLike, fullLike };
