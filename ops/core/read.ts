// The ways to get values out of a tensor. They are methods only, and asynchronous on every device.
import { captureContext, currentOp } from "../../dispatch/context.ts";
import { reachBackend } from "../../dispatch/devices.ts";
import {
  type AnyDType,
  type ComplexDType,
  type DType,
  isBigInteger,
  isComplex,
} from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { type MAX_RANK, type Shape, sizeOf } from "../../dispatch/layout.ts";
import type { Complex } from "../../dispatch/scalar.ts";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import type { View } from "../../dispatch/view.ts";
import type { Asked, FixedOp, METHOD, Op } from "../types/signatures.ts";
import { checkCount, checkNoSurplus, isPlainObject } from "./arguments.ts";
import { defineAsyncOp } from "./define_op.ts";
import { readView } from "./read_view.ts";
import { share, type Tensor, viewOf } from "./tensor.ts";
import { upload } from "./upload.ts";

/** The JavaScript type of one element. */
export type Item<D extends AnyDType> = D extends "int64" | "uint64" ? bigint
  : D extends "bool" ? boolean
  : D extends ComplexDType ? Complex
  : number;

/** A value, or arrays of values nested to any depth. */
export type Nested<T> = T | Nested<T>[];

/**
 * Arrays of `T` nested `N` deep, or to any depth if `N` is no particular number.
 * @internal
 */
export type NestedTo<T, N, Levels extends unknown[] = []> = undefined extends N ? Nested<T>
  : number extends N ? Nested<T>
  : N extends Levels["length"] ? T
  : Levels["length"] extends typeof MAX_RANK ? never
  : NestedTo<T[], N, [...Levels, unknown]>;

/** @internal */
export interface ToArray {
  (t: Tensor<AnyDType>, ndim?: number): Promise<Nested<Item<AnyDType>>>;
  readonly [METHOD]?: <D extends AnyDType = DType, N extends Asked = undefined>(
    this: Tensor<D>,
    ndim?: N & (number | undefined),
  ) => Promise<NestedTo<Item<[N & AnyDType] extends [never] ? D : D & DType>, N>>;
}

/** `toArray` refuses more than this many numbers' worth: past it the heap runs out, which ends the process. */
const MAX_ARRAY_ITEMS = 2 ** 26;
const ITEMS_PER_BIGINT = 4, ITEMS_PER_ARRAY = 8, ITEMS_PER_COMPLEX = 10;

function countItems({ dtype, shape }: View): number {
  const innerArrays = shape.slice(1).reduce((sum, _, axis) => sum + sizeOf(shape.slice(0, axis + 1)), 0);
  const each = isComplex(dtype) ? ITEMS_PER_COMPLEX : isBigInteger(dtype) ? ITEMS_PER_BIGINT : 1;
  return sizeOf(shape) * each + innerArrays * ITEMS_PER_ARRAY;
}

async function readNested(view: View, shape: Shape): Promise<Nested<Item<AnyDType>>> {
  const elements = decodeElements(await readView(view), view.dtype);
  let at = 0;
  const nest = (axis: number): Nested<Item<AnyDType>>[] => {
    if (axis < shape.length - 1) return Array.from({ length: shape[axis] }, () => nest(axis + 1));
    if (isComplex(view.dtype)) {
      const next = (): number => elements[at++] as number;
      return Array.from({ length: shape[axis] ?? 1 }, () => ({ re: next(), im: next() }));
    }
    const row = elements.subarray(at, at += shape[axis] ?? 1);
    return view.dtype === "bool" ? Array.from<unknown, boolean>(row, Boolean) : Array.from<Item<DType>>(row);
  };
  return shape.length === 0 ? nest(0)[0] : nest(0);
}

/**
 * A copy of the elements' little-endian bytes, in row-major order.
 *
 * ```ts
 * await tensor([258], { dtype: "uint16" }).bytes(); // new Uint8Array([2, 1])
 * ```
 */
export const bytes: FixedOp<[], Promise<Uint8Array<ArrayBuffer>>, [t: Tensor<AnyDType>]> = defineAsyncOp(
  "bytes",
  (t) => readView(viewOf(t)),
  { surplus: "refused" },
);

/**
 * A row-major copy in the dtype's typed array. bool gives `Uint8Array` and bfloat16 `Float32Array`.
 *
 * ```ts
 * await tensor([[1n], [2n]]).data(); // new BigInt64Array([1n, 2n])
 * ```
 */
export const data: Op<[], "data"> = defineAsyncOp(
  "data",
  async (t) => decodeElements(await readView(viewOf(t)), t.dtype),
  { surplus: "refused" },
);

/**
 * The value of a tensor of one element.
 *
 * ```ts
 * await tensor([1, 2]).sum().item(); // 3
 * ```
 */
export const item: Op<[], "item"> = defineAsyncOp("item", async (t) => {
  const view = viewOf(t);
  if (t.size !== 1) throw rangeError(`shape ${show(view.shape)} holds ${t.size} values, not one`);
  return await readNested(view, []) as Item<DType>;
}, { surplus: "refused" });

/**
 * The values in nested arrays, one level for each axis. Given the number of axes, which it checks, the result has
 * a type that can be indexed: `number[][]` for 2.
 *
 * ```ts
 * await tensor([[1, 2], [3, 4]]).toArray(); // [[1, 2], [3, 4]]
 * (await tensor([[1, 2], [3, 4]]).toArray(2))[1][0]; // 3
 * ```
 */
export const toArray: ToArray = defineAsyncOp("toArray", (t, ndim) => {
  const view = viewOf(t), { shape } = view;
  if (ndim === undefined || isPlainObject(ndim)) checkNoSurplus(ndim);
  else if (checkCount("the number of axes", ndim) !== shape.length) {
    throw rangeError(`shape ${show(shape)} does not have ${ndim} ${ndim === 1 ? "axis" : "axes"}`);
  }
  if (countItems(view) > MAX_ARRAY_ITEMS) {
    throw rangeError(`shape ${show(shape)} is past the limit of ${MAX_ARRAY_ITEMS} items; use data()`);
  }
  return readNested(view, shape);
}, { surplus: "refused" });

/**
 * A tensor with the same values on a device, which is opened if need be.
 *
 * ```ts
 * (await tensor([1, 2]).to("cpu")).device; // "cpu"
 * ```
 */
export const to: Op<[device: string], "later"> = defineAsyncOp("to", async (t, device) => {
  const view = viewOf(t), { dtype, shape, storage } = view, resume = captureContext();
  storage.retain();
  try {
    const backend = await reachBackend(currentOp(), device);
    if (backend === storage.backend) return share(view);
    const bytes = await resume(() => readView(view));
    return resume(() => upload(backend, { dtype, shape, bytes }));
  } finally {
    storage.release();
  }
}, { surplus: "refused" });
