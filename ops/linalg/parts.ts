// What lets linalg treat real and complex tensors alike.
import { type DType, workingDType } from "../../dispatch/dtype.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import type { Tensor } from "../core/tensor.ts";

export function isComplex(_: Tensor): boolean {
  return false;
}
export function conjugate(t: Tensor): Tensor {
  return t;
}
export function realPart(t: Tensor): Tensor {
  return t;
}
export function toParts(t: Tensor): Tensor {
  return t.expandDims(-1);
}
export function fromParts(t: Tensor): Tensor {
  return t.squeeze(-1);
}
export const inexactDType = (dtype: DType): DType => floatDType(dtype);
export const wideDType = (dtype: DType): DType => workingDType(dtype);
