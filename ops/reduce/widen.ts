// How an op of several steps gets the floats that it computes in.
import { DTYPES, isHalf, isInteger, workingDType } from "../../dispatch/dtype.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import type { Tensor } from "../core/tensor.ts";

/** The options of a reduction whose result broadcasts against its input. */
export type Along = { axis: readonly number[]; keepdims: true };

/** In its float dtype, and at least in float32. */
export function widen(t: Tensor): Tensor {
  return t.astype(workingDType(floatDType(t.dtype)));
}

/** A 16-bit float as float32, so that only the last step rounds. Any other tensor is given back itself. */
export function widenHalf(t: Tensor): Tensor {
  return isHalf(t.dtype) ? t.astype("float32") : t;
}

/** A float would lose the low bits of wide integers far from zero, so their least value is taken off first. */
export function nearZero(t: Tensor, along: Along): Tensor {
  const { bytes } = DTYPES[t.dtype];
  if (!isInteger(t.dtype) || bytes < 4 || t.size === 0) return t;
  return t.sub(t.min(along)).astype(bytes === 4 ? "uint32" : "uint64");
}
