// Checks the indices that an op is given.
import { type AnyDType, type DType, isInteger } from "../../dispatch/dtype.ts";
import { indexError, rangeError, show, typeError } from "../../dispatch/errors.ts";
import { encodeValues } from "../core/host_values.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend } from "../core/operands.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";
import type { TensorValues } from "../create/from_values.ts";
import type { IntegerTensor } from "../types/dtype_checks.ts";

/** A tensor of any integer dtype, or whole numbers: one, nested arrays or a typed array. */
export type Indices<X extends AnyDType = DType> = IntegerTensor<X> | TensorValues;

function hasBooleans(values: unknown): boolean {
  return typeof values === "boolean" || Array.isArray(values) && values.some(hasBooleans);
}

/** The indices as a tensor beside `t`. Those from the host are checked at once, on every device. */
export function indicesFor(t: Tensor, axis: number, indices: Indices): Tensor {
  const { backend } = viewOf(t).storage, length = t.shape[axis];
  if (isTensor(indices)) {
    const { dtype } = viewOf(indices);
    if (!isInteger(dtype)) throw typeError(`the indices must be integers, not ${dtype}`);
    return joinDevice(commonBackend([t, indices]), indices);
  }
  const host = encodeValues(indices, "int32"), { buffer, byteOffset, length: bytes } = host.bytes;
  if (hasBooleans(indices)) throw typeError("the indices must be integers, not booleans");
  const stray = new Int32Array(buffer, byteOffset, bytes / 4).find((i) => i < -length || i >= length);
  if (stray !== undefined) throw indexError(length, stray);
  return upload(backend, host);
}

/** The same for indices that have the axes of `t`, and broadcast with it along all but one. */
export function indicesAlong(t: Tensor, axis: number, indices: Indices): Tensor {
  const picks = indicesFor(t, axis, indices);
  const clashes = (length: number, i: number): boolean =>
    i !== axis && length !== 1 && t.shape[i] !== 1 && length !== t.shape[i];
  if (picks.ndim !== t.ndim || picks.shape.some(clashes)) {
    const shapes = `indices of shape ${show(picks.shape)} do not suit shape ${show(t.shape)}`;
    throw rangeError(`${shapes}: they need as many axes, and to broadcast along all but axis ${axis}`);
  }
  return picks;
}
