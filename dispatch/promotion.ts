import {
  type AnyDType,
  asDType,
  type DType,
  DTYPES,
  type FloatDType,
  isBigInteger,
  isComplex,
  isFloat,
  isInexact,
  isSigned,
  partDType,
} from "./dtype.ts";
import { typeError } from "./errors.ts";
import type { AnyScalar } from "./scalar.ts";

const SIGNED_TWICE_AS_WIDE: Partial<Record<DType, DType>> = {
  uint8: "int16",
  uint16: "int32",
  uint32: "int64",
};

/** The dtype that two tensors meet in, or undefined for uint64 with a signed integer. */
export function commonDType(a: DType, b: DType): DType | undefined {
  if (a === b || b === "bool") return a;
  if (a === "bool") return b;
  if (isComplex(a) || isComplex(b)) return complexDType(commonDType(partDType(a), partDType(b))!);
  if (isFloat(a) && isFloat(b)) return a === "float64" || b === "float64" ? "float64" : "float32";
  if (isFloat(a) || isFloat(b)) return isFloat(a) ? a : b;
  if (isSigned(a) === isSigned(b)) return DTYPES[a].bytes > DTYPES[b].bytes ? a : b;
  const [signed, unsigned] = isSigned(a) ? [a, b] : [b, a];
  return DTYPES[signed].bytes > DTYPES[unsigned].bytes ? signed : SIGNED_TWICE_AS_WIDE[unsigned];
}

/** The dtype that two tensors meet in. */
export function promote(a: DType, b: DType): DType {
  const common = commonDType(a, b);
  if (common) return common;
  throw typeError(`no integer dtype holds both ${a} and ${b}; cast one of them with astype`);
}

/** The dtype in which an op with fractional results computes. A complex one stays as it is. */
export function floatDType(dtype: DType): FloatDType {
  return isInexact(dtype) ? dtype as FloatDType : isBigInteger(dtype) ? "float64" : "float32";
}

/** The complex dtype whose parts hold a dtype's float dtype. */
export function complexDType(dtype: AnyDType): DType {
  return asDType(floatDType(partDType(dtype)) === "float64" ? "complex128" : "complex64");
}

/** The dtype in which values are added up: bools and integers get 64 bits. */
export function sumDType(dtype: DType): DType {
  return isInexact(dtype) || dtype === "uint64" ? dtype : "int64";
}

/** The dtype that a tensor and a JavaScript scalar meet in. */
export function promoteWithScalar(dtype: DType, scalar: AnyScalar): DType {
  if (typeof scalar === "object") return complexDType(dtype);
  if (typeof scalar === "boolean" || isInexact(dtype)) return dtype;
  if (typeof scalar === "number" && !Number.isInteger(scalar)) return floatDType(dtype);
  return dtype !== "bool" ? dtype : typeof scalar === "bigint" ? "int64" : "int32";
}

/** The dtype that a JavaScript scalar has on its own. */
export function defaultDType(scalar: AnyScalar): DType {
  if (typeof scalar === "object") return asDType("complex64");
  return typeof scalar === "number" ? "float32" : typeof scalar === "bigint" ? "int64" : "bool";
}
