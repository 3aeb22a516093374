import { reachBackend } from "../../dispatch/devices.ts";
import { type DType, DTYPES, isBigInteger } from "../../dispatch/dtype.ts";
import { explainNoMemory, rangeError, show } from "../../dispatch/errors.ts";
import { refuseWhileRecording } from "../../dispatch/graph/recording.ts";
import { isRowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { type DataArrays, decodeElements } from "../../dispatch/typed_arrays.ts";
import type { View } from "../../dispatch/view.ts";
import { checkNoOptions } from "./arguments.ts";
import { copyView } from "./operands.ts";
import { share, type Tensor, viewOf, wrap } from "./tensor.ts";
import { upload } from "./upload.ts";

/** The JavaScript type of one element. */
export type Item<D extends DType> = D extends "int64" | "uint64" ? bigint
  : D extends "bool" ? boolean
  : number;

/** A value, or arrays of values nested to any depth. */
export type Nested<T> = T | Nested<T>[];

/** `toArray` refuses more than this many numbers' worth: past it the heap runs out, which ends the process. */
const MAX_ARRAY_ITEMS = 2 ** 26;
const ITEMS_PER_BIGINT = 4, ITEMS_PER_ARRAY = 8;

function countItems({ dtype, shape }: View): number {
  const innerArrays = shape.slice(1).reduce((sum, _, axis) => sum + sizeOf(shape.slice(0, axis + 1)), 0);
  return sizeOf(shape) * (isBigInteger(dtype) ? ITEMS_PER_BIGINT : 1) + innerArrays * ITEMS_PER_ARRAY;
}

/** The view's bytes in row-major order. It holds the storage until they are there. */
async function readView(op: string, view: View): Promise<Uint8Array<ArrayBuffer>> {
  const width = DTYPES[view.dtype].bytes, byteLength = sizeOf(view.shape) * width;
  const asItLies = byteLength === 0 || isRowMajor(view);
  if (asItLies) view.storage.retain();
  const { storage, offset } = asItLies ? view : copyView(op, view);
  try {
    return await storage.backend.read(storage.memory, byteLength === 0 ? 0 : offset * width, byteLength);
  } finally {
    storage.release();
  }
}

async function readNested(op: string, view: View, shape: Shape): Promise<Nested<Item<DType>>> {
  const elements = decodeElements(await readView(op, view), view.dtype);
  let at = 0;
  const nest = (axis: number): Nested<Item<DType>>[] => {
    if (axis < shape.length - 1) return Array.from({ length: shape[axis] }, () => nest(axis + 1));
    const row = elements.subarray(at, at += shape[axis] ?? 1);
    return view.dtype === "bool" ? Array.from<unknown, boolean>(row, Boolean) : Array.from<Item<DType>>(row);
  };
  return shape.length === 0 ? nest(0)[0] : nest(0);
}

/** Inside a fused function it throws at once, where a rejection would go unnoticed. Other errors reject. */
function reading<R>(op: string, t: Tensor, extra: unknown, read: (view: View) => Promise<R>): Promise<R> {
  refuseWhileRecording(op);
  try {
    checkNoOptions(op, extra);
    return read(viewOf(op, t)).catch((error) => Promise.reject(explainNoMemory(op, error)));
  } catch (error) {
    return Promise.reject(error);
  }
}

export function bytes(t: Tensor): Promise<Uint8Array<ArrayBuffer>> {
  return reading("bytes", t, arguments[1], (view) => readView("bytes", view));
}

export function data<D extends DType>(t: Tensor<D>): Promise<DataArrays[D]> {
  return reading(
    "data",
    t,
    arguments[1],
    async (view) => decodeElements(await readView("data", view), t.dtype),
  );
}

export function item(t: Tensor): Promise<Item<DType>> {
  return reading("item", t, arguments[1], async (view) => {
    if (t.size !== 1) throw rangeError("item", `shape ${show(view.shape)} holds ${t.size} values, not one`);
    return await readNested("item", view, []) as Item<DType>;
  });
}

export function toArray(t: Tensor): Promise<Nested<Item<DType>>> {
  return reading("toArray", t, arguments[1], async (view) => {
    const { shape } = view;
    if (countItems(view) > MAX_ARRAY_ITEMS) {
      throw rangeError(
        "toArray",
        `shape ${show(shape)} is past the limit of ${MAX_ARRAY_ITEMS} items; use data()`,
      );
    }
    return await readNested("toArray", view, shape);
  });
}

export function to(t: Tensor, device: string): Promise<Tensor> {
  return reading("to", t, arguments[2], async (view) => {
    const { dtype, shape, storage } = view;
    storage.retain();
    try {
      const backend = await reachBackend("to", device);
      if (backend === storage.backend) return share(view);
      return wrap(upload("to", backend, { dtype, shape, bytes: await readView("to", view) }));
    } finally {
      storage.release();
    }
  });
}

/** The ways to get values out of a tensor. All are asynchronous on every device. */
export interface ReadMethods {
  /**
   * A copy of the elements' little-endian bytes, in row-major order.
   *
   * ```ts
   * await tensor([258], { dtype: "uint16" }).bytes(); // new Uint8Array([2, 1])
   * ```
   */
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  /**
   * A row-major copy in the dtype's typed array. bool gives `Uint8Array` and bfloat16 `Float32Array`.
   *
   * ```ts
   * await tensor([[1n], [2n]]).data(); // new BigInt64Array([1n, 2n])
   * ```
   */
  data<D extends DType>(this: Tensor<D>): Promise<DataArrays[D]>;
  /**
   * The value of a tensor of one element.
   *
   * ```ts
   * await tensor([1, 2]).sum().item(); // 3
   * ```
   */
  item<D extends DType>(this: Tensor<D>): Promise<Item<D>>;
  /**
   * The values in nested arrays, one level for each axis.
   *
   * ```ts
   * await tensor([[1, 2], [3, 4]]).toArray(); // [[1, 2], [3, 4]]
   * ```
   */
  toArray<D extends DType>(this: Tensor<D>): Promise<Nested<Item<D>>>;
  /**
   * A tensor with the same values on a device, which is opened if need be.
   *
   * ```ts
   * (await tensor([1, 2]).to("cpu")).device; // "cpu"
   * ```
   */
  to<D extends DType>(this: Tensor<D>, device: string): Promise<Tensor<D>>;
}
