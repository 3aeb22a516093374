/** The signed integer dtypes. */
export type SignedDType = "int8" | "int16" | "int32" | "int64";
/** The unsigned integer dtypes. */
export type UnsignedDType = "uint8" | "uint16" | "uint32" | "uint64";
/** The integer dtypes. */
export type IntegerDType = SignedDType | UnsignedDType;
/** The floating-point dtypes. */
export type FloatDType = "float16" | "bfloat16" | "float32" | "float64";
/** The type of a real tensor's elements. */
export type DType = "bool" | IntegerDType | FloatDType;
/** Pairs of float32 or float64: a real part, then an imaginary one. */
export type ComplexDType = "complex64" | "complex128";
/** The type of any tensor's elements. */
export type AnyDType = DType | ComplexDType;

/** What a dtype is made of. */
export interface DTypeInfo {
  readonly kind: "bool" | "signed" | "unsigned" | "float" | "complex";
  /** The width of one stored element. */
  readonly bytes: number;
}

export const DTYPES: Readonly<Record<AnyDType, DTypeInfo>> = {
  bool: { kind: "bool", bytes: 1 },
  int8: { kind: "signed", bytes: 1 },
  int16: { kind: "signed", bytes: 2 },
  int32: { kind: "signed", bytes: 4 },
  int64: { kind: "signed", bytes: 8 },
  uint8: { kind: "unsigned", bytes: 1 },
  uint16: { kind: "unsigned", bytes: 2 },
  uint32: { kind: "unsigned", bytes: 4 },
  uint64: { kind: "unsigned", bytes: 8 },
  float16: { kind: "float", bytes: 2 },
  bfloat16: { kind: "float", bytes: 2 },
  float32: { kind: "float", bytes: 4 },
  float64: { kind: "float", bytes: 8 },
  complex64: { kind: "complex", bytes: 8 },
  complex128: { kind: "complex", bytes: 16 },
};

/** The real dtypes, which are all that a backend knows. */
export const DTYPE_NAMES = Object.keys(DTYPES).filter(isDType) as readonly DType[];

/** The dtype in which elements of so many bytes move as plain bits. */
export const UNSIGNED_OF_WIDTH: Readonly<Record<number, UnsignedDType>> = {
  1: "uint8",
  2: "uint16",
  4: "uint32",
  8: "uint64",
};

export function isAnyDType(name: unknown): name is AnyDType {
  return typeof name === "string" && Object.hasOwn(DTYPES, name);
}

function isDType(name: unknown): name is DType {
  return isAnyDType(name) && !isComplex(name);
}

/**
 * Only the ops' signatures tell complex dtypes from real ones. Behind them `DType` and a bare `Tensor` stand for
 * both, down to where `apply` takes complex tensors apart.
 */
export function asDType(dtype: AnyDType): DType {
  return dtype as DType;
}

export function isComplex(dtype: string): boolean {
  return dtype === "complex64" || dtype === "complex128";
}

/** Whether it is a float or a pair of them. */
export function isInexact(dtype: string): boolean {
  return isFloat(dtype) || isComplex(dtype);
}

/** The dtype of a complex number's parts. A real dtype stays as it is. */
export function partDType(dtype: AnyDType): DType {
  return dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;
}

export function isFloat(dtype: string): dtype is FloatDType {
  return dtype === "float32" || dtype === "float64" || isHalf(dtype);
}

export function isHalf(dtype: string): dtype is "float16" | "bfloat16" {
  return dtype === "float16" || dtype === "bfloat16";
}

export function isSigned(dtype: string): dtype is SignedDType {
  return dtype === "int32" || dtype === "int64" || dtype === "int8" || dtype === "int16";
}

export function isUnsigned(dtype: string): dtype is UnsignedDType {
  return dtype === "uint32" || dtype === "uint64" || dtype === "uint8" || dtype === "uint16";
}

export function isInteger(dtype: string): dtype is IntegerDType {
  return isSigned(dtype) || isUnsigned(dtype);
}

/** Whether JavaScript holds the dtype's values as bigints. */
export function isBigInteger(dtype: string): dtype is "int64" | "uint64" {
  return dtype === "int64" || dtype === "uint64";
}

/** The least and the greatest value of each dtype that is not a float. */
export const RANGES: Readonly<Record<"bool" | IntegerDType, readonly [bigint, bigint]>> = {
  bool: [0n, 1n],
  int8: [-128n, 127n],
  int16: [-32768n, 32767n],
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint8: [0n, 255n],
  uint16: [0n, 65535n],
  uint32: [0n, 2n ** 32n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
};

/** The fields of a binary floating-point format. */
export interface FloatFormat {
  /** Stored bits of the significand, without the leading one. */
  readonly fractionBits: number;
  /** The exponent's bias, which is also the largest exponent. */
  readonly bias: number;
}

export const FLOAT_FORMATS: Readonly<Record<FloatDType, FloatFormat>> = {
  float16: { fractionBits: 10, bias: 15 },
  bfloat16: { fractionBits: 7, bias: 127 },
  float32: { fractionBits: 23, bias: 127 },
  float64: { fractionBits: 52, bias: 1023 },
};

/** Whether the dtype has numbers near both ends of the range of the float that it is computed in. */
export function reachesItsEnds(dtype: DType): boolean {
  return isFloat(dtype) && dtype !== "float16";
}

/** The dtype of 32 or 64 bits in which terms are added or multiplied. A bool counts the true ones. */
export function totalDType(dtype: DType): DType {
  return DTYPES[dtype].bytes >= 8 ? dtype : isFloat(dtype) ? "float32" : "int32";
}

/** 16-bit floats compute in float32. */
export function workingDType<D extends DType>(dtype: D): D | "float32" {
  return isHalf(dtype) ? "float32" : dtype;
}
