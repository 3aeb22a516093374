import { backendFor } from "../../dispatch/devices.ts";
import { type AnyDType, type DType, DTYPES } from "../../dispatch/dtype.ts";
import { rangeError, typeError } from "../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { Complex, Scalar } from "../../dispatch/scalar.ts";
import { checkAnyDType, checkOptions, checkShapeOfSize } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { bytesUnder, encodeValues } from "../core/host_values.ts";
import type { Tensor } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import type { DefaultDType } from "../types/result_types.ts";
import type { Asked, Called, Given } from "../types/signatures.ts";

/**
 * The dtype of each kind of typed array.
 * @internal
 */
interface ArrayDTypes {
  Int8Array: "int8";
  Int16Array: "int16";
  Int32Array: "int32";
  BigInt64Array: "int64";
  Uint8Array: "uint8";
  Uint8ClampedArray: "uint8";
  Uint16Array: "uint16";
  Uint32Array: "uint32";
  BigUint64Array: "uint64";
  Float16Array: "float16";
  Float32Array: "float32";
  Float64Array: "float64";
}

/** What `tensor` copies: a scalar, a typed array, or arrays of those nested evenly. */
export type TensorValues =
  | Scalar
  | { readonly [Symbol.toStringTag]: keyof ArrayDTypes }
  | readonly TensorValues[];

/** The same with complex numbers among them. */
export type ComplexValues = TensorValues | Complex | readonly ComplexValues[];

/** Booleans among other values take their dtype, and numbers that of complex numbers. */
type Mixed<D> = [D] extends ["bool"] ? D : "complex64" extends D ? "complex64" : Exclude<D, "bool">;

type LeafDTypes<V> = V extends Scalar | Complex ? DefaultDType<V>
  : V extends { readonly [Symbol.toStringTag]: infer Name extends keyof ArrayDTypes } ? ArrayDTypes[Name]
  : V extends readonly (infer Item)[]
    ? TensorValues extends Item ? ComplexValues extends Item ? AnyDType : DType : Mixed<LeafDTypes<Item>>
  : never;

/**
 * The dtype that `tensor` gives values when none is named.
 * @internal
 */
export type InferredDType<V> = [LeafDTypes<V>] extends [never] ? "float32" : LeafDTypes<V>;

/** Options of `tensor` and `fromBytes`. */
export interface TensorOptions<D extends AnyDType = DType> {
  /** The type of the elements. */
  readonly dtype?: D;
  /** The shape to give the values, in row-major order. One length may be -1. */
  readonly shape?: Shape;
  /** Where the tensor lives. It defaults to the device of the last `init`. */
  readonly device?: string;
}

const KEYS = ["dtype", "shape", "device"] as const;

/**
 * Copies a scalar, nested arrays or a typed array into a tensor. Numbers default to float32, bigints to
 * int64, booleans to bool and a typed array to its own type. A value that an integer dtype cannot hold throws.
 *
 * ```ts
 * await tensor([[1, 2], [3, 4]], { dtype: "int64" }).toArray(); // [[1n, 2n], [3n, 4n]]
 * ```
 */
export const tensor: {
  <D extends AnyDType>(
    values: ComplexValues,
    options: TensorOptions<D> & { dtype: D },
  ): Tensor<D>;
  /**
   * Copies values into a tensor of the dtype that they suggest.
   *
   * ```ts
   * await tensor([[1, 2], [3, 4]]).toArray(); // [[1, 2], [3, 4]]
   * tensor(new Uint8Array(4)).dtype; // "uint8"
   * ```
   */
  <V extends ComplexValues>(
    values: V,
    options?: TensorOptions<never>,
  ): Tensor<InferredDType<V>>;
  /**
   * Copies values into a tensor whose dtype is known only at run time.
   *
   * ```ts
   * const dtype = resultType("int8", "uint8");
   * tensor([1, 2], { dtype }).dtype; // "int16"
   * ```
   */
  (values: TensorValues, options?: TensorOptions): Tensor;
} = defineOp("tensor", (values: TensorValues, options?: TensorOptions) => {
  const { dtype, shape, device } = checkOptions(options, KEYS);
  const backend = backendFor(device);
  const host = encodeValues(values, dtype === undefined ? undefined : checkAnyDType(dtype));
  const reshaped = shape === undefined
    ? host
    : { ...host, shape: checkShapeOfSize(shape, sizeOf(host.shape)) };
  return upload(backend, reshaped);
});

/** Kernels count on a stored bool being 0 or 1. */
function normalizeBools(bytes: Uint8Array): Uint8Array {
  for (let i = 0; i < bytes.length; i++) if (bytes[i] > 1) return bytes.map((byte) => byte === 0 ? 0 : 1);
  return bytes;
}

/**
 * Copies little-endian, row-major bytes into a tensor, of one axis unless `shape` is given. A bool is one
 * byte.
 *
 * ```ts
 * await fromBytes(new Uint8Array([1, 0, 0, 1]), { dtype: "uint16" }).toArray(); // [1, 256]
 * ```
 */
export const fromBytes: <D extends AnyDType = DType, _ extends Asked = undefined>(
  bytes: ArrayBufferView | ArrayBufferLike,
  options: TensorOptions<D> & { dtype: D } & Given<_, TensorOptions>,
) => Tensor<Called<D, _>> = defineOp<typeof fromBytes>("fromBytes", (bytes, options) => {
  const given = checkOptions(options, KEYS);
  if (given.dtype === undefined) throw typeError("the dtype option is required");
  const dtype = checkAnyDType(given.dtype), backend = backendFor(given.device);
  const source = bytesUnder(bytes), size = source.length / DTYPES[dtype].bytes;
  if (!Number.isInteger(size)) {
    throw rangeError(`${source.length} bytes are not a whole number of ${dtype} values`);
  }
  const shape = checkShapeOfSize(given.shape === undefined ? [size] : given.shape, size);
  return upload(backend, { dtype, shape, bytes: dtype === "bool" ? normalizeBools(source) : source });
});
