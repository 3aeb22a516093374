import { type DType, FLOAT_FORMATS, type FloatDType, isBigInteger, isFloat, RANGES } from "./dtype.ts";
import { rangeError, show } from "./errors.ts";

/** A JavaScript value that may stand for a tensor operand. */
export type Scalar = number | bigint | boolean;

/** A complex number. */
export interface Complex {
  /** The real part. */
  readonly re: number;
  /** The imaginary part. */
  readonly im: number;
}

export type AnyScalar = Scalar | Complex;

/** An operand that has no storage: a backend binds its value to the kernel. */
export interface ScalarOperand {
  /** Tells this from a view. */
  readonly kind: "scalar";
  /** The dtype that the kernel computes in. */
  readonly dtype: DType;
  /**
   * A value of `dtype`: a bigint for the 64-bit integers, 0 or 1 for bool, else a number. Only a comparison
   * with a bool or integer tensor may hold any other number or bigint, which is compared exactly.
   */
  readonly value: number | bigint;
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean";
}

export function isComplexScalar(value: unknown): value is Complex {
  const { re, im } = (value ?? {}) as Partial<Complex>;
  return typeof re === "number" && typeof im === "number";
}

export function isAnyScalar(value: unknown): value is AnyScalar {
  return isScalar(value) || isComplexScalar(value);
}

/** Rounds to odd, so that a later rounding to 51 bits or fewer acts as the only one. */
function toNumberKeepingSticky(value: bigint): number {
  const nearest = Number(value);
  if (Math.abs(nearest) < 2 ** 53 || !Number.isFinite(nearest)) return nearest;
  const magnitude = value < 0n ? -value : value;
  const dropped = BigInt(magnitude.toString(2).length - 53);
  const kept = magnitude >> dropped;
  const sticky = kept << dropped === magnitude ? 0n : 1n;
  return Math.sign(nearest) * Number((kept | sticky) << dropped);
}

const scratch = new DataView(new ArrayBuffer(8));

function roundToBfloat16(value: number): number {
  if (!(Math.abs(value) < 2 ** 128)) return value * Infinity;
  scratch.setFloat64(0, value);
  const { fractionBits, bias } = FLOAT_FORMATS.bfloat16;
  const exponent = Math.max((scratch.getUint16(0) >> 4 & 0x7ff) - 1023, 1 - bias);
  // Beside this term, the last place of a float64 is the last place of the bfloat16.
  const shifter = 2 ** (exponent - fractionBits + 52);
  const magnitude = Math.fround(Math.abs(value) + shifter - shifter);
  return scratch.getInt8(0) < 0 ? -magnitude : magnitude;
}

/** The value of `dtype` nearest to `value`, ties to even, with one rounding. */
export function roundToFloat(value: number | bigint, dtype: FloatDType): number {
  if (dtype === "float64") return Number(value);
  const wide = typeof value === "bigint" ? toNumberKeepingSticky(value) : value;
  if (dtype === "float32") return Math.fround(wide);
  return dtype === "float16" ? Math.f16round(wide) : roundToBfloat16(wide);
}

/** `value` as an element of `dtype`. Floats round; an integer dtype must hold it exactly. */
export function toElement(value: Scalar, dtype: DType): number | bigint {
  const numeric = typeof value === "boolean" ? Number(value) : value;
  if (isFloat(dtype)) return roundToFloat(numeric, dtype);
  if (dtype === "bool") return numeric === 0 || numeric === 0n ? 0 : 1;
  const [min, max] = RANGES[dtype];
  if (numeric < min || numeric > max || (typeof numeric === "number" && !Number.isInteger(numeric))) {
    throw rangeError(`${show(value)} does not fit ${dtype}`);
  }
  // Adding zero turns -0 into 0.
  return isBigInteger(dtype) ? BigInt(numeric) : Number(numeric) + 0;
}

export function scalarOperand(dtype: DType, value: number | bigint): ScalarOperand {
  return { kind: "scalar", dtype, value };
}
