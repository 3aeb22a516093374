// Tensors of one value, made on the device.
import type { Backend } from "../../dispatch/backend.ts";
import { backendFor } from "../../dispatch/devices.ts";
import type { AnyDType, DType } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { defaultDType } from "../../dispatch/promotion.ts";
import { type AnyScalar, type Complex, isAnyScalar, type Scalar } from "../../dispatch/scalar.ts";
import { apply } from "../core/apply.ts";
import { checkAnyDType, checkOptions, checkShape } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { FILL } from "../core/kernel_primitives.ts";
import { boundAs } from "../core/operands.ts";
import type { Tensor } from "../core/tensor.ts";
import type { Chosen, DefaultDType } from "../types/result_types.ts";
import type { Asked, Called, Given } from "../types/signatures.ts";

/** Options of the ops that make a tensor from nothing. */
export interface CreationOptions<D extends AnyDType = DType> {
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
  { dtype, device }: { dtype?: unknown; device?: unknown },
  usual: DType,
  home?: Backend,
): Target {
  return {
    dtype: dtype === undefined ? usual : checkAnyDType(dtype),
    backend: home && device === undefined ? home : backendFor(device),
  };
}

export function filled(shape: Shape, value: unknown, { dtype, backend }: Target): Tensor {
  if (!isAnyScalar(value)) throw typeError(`expected a number, bigint or boolean, not ${show(value)}`);
  return apply(FILL, [boundAs(value, dtype)], { backend, dtype, shape })[0];
}

function create(shape: unknown, value: AnyScalar, options: unknown): Tensor {
  const target = targetOf(
    checkOptions(options, CREATION_KEYS),
    isAnyScalar(value) ? defaultDType(value) : "bool",
  );
  return filled(checkShape(typeof shape === "number" ? [shape] : shape), value, target);
}

/**
 * A tensor of zeros, float32 by default. A number stands for a shape of one axis.
 *
 * ```ts
 * await zeros([2, 2]).toArray(); // [[0, 0], [0, 0]]
 * ```
 */
export const zeros: <D extends AnyDType = "float32", _ extends Asked = undefined>(
  shape: Shape | number,
  options?: CreationOptions<D> & Given<_, CreationOptions>,
) => Tensor<Chosen<Called<D, _>>> = defineOp<typeof zeros>(
  "zeros",
  (shape, options) => create(shape, 0, options),
);

/**
 * A tensor of ones, float32 by default.
 *
 * ```ts
 * await ones(2, { dtype: "int64" }).toArray(); // [1n, 1n]
 * ```
 */
export const ones: <D extends AnyDType = "float32", _ extends Asked = undefined>(
  shape: Shape | number,
  options?: CreationOptions<D> & Given<_, CreationOptions>,
) => Tensor<Chosen<Called<D, _>>> = defineOp<typeof ones>(
  "ones",
  (shape, options) => create(shape, 1, options),
);

/**
 * The same as `zeros`: a tensor cannot be filled in later, and must not show what its memory held before.
 *
 * ```ts
 * await empty(3).toArray(); // [0, 0, 0]
 * ```
 */
export const empty: <D extends AnyDType = "float32", _ extends Asked = undefined>(
  shape: Shape | number,
  options?: CreationOptions<D> & Given<_, CreationOptions>,
) => Tensor<Chosen<Called<D, _>>> = defineOp<typeof empty>(
  "empty",
  (shape, options) => create(shape, 0, options),
);

/**
 * A tensor of one value, by default in the dtype that `tensor` would give it.
 *
 * ```ts
 * await full([3], 7).toArray(); // [7, 7, 7]
 * ```
 */
export const full: <
  S extends Scalar | Complex = Scalar,
  D extends AnyDType = DefaultDType<S>,
  _ extends Asked = undefined,
>(
  shape: Shape | number,
  value: S,
  options?: CreationOptions<D> & Given<_, CreationOptions>,
) => Tensor<Chosen<Called<D, _>>> = defineOp<typeof full>(
  "full",
  (shape, value, options) => create(shape, value, options),
);
