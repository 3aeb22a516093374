// The bit fields of floats, and the tests and sign changes that need nothing but those.
import { DTYPES, FLOAT_FORMATS, type FloatDType, isFloat, isHalf } from "../../dispatch/dtype.ts";
import { assert } from "../../dispatch/errors.ts";
import { bfloat16Bits } from "../../dispatch/typed_arrays.ts";
import type { Type } from "../ir/nodes.ts";
import { bitsOfType } from "../ir/primitives.ts";
import type { Value } from "../ir/value.ts";

export interface Format {
  readonly type: FloatDType;
  /** The unsigned type that holds the bits, and its width. The 16-bit floats get 32 bits too. */
  readonly word: "uint32" | "uint64";
  readonly wordBits: number;
  readonly fractionBits: number;
  readonly bias: number;
  /** Bit patterns. `leadingOne` is the significand's hidden bit, and also the smallest normal number. */
  readonly sign: bigint;
  readonly infinity: bigint;
  readonly nan: bigint;
  readonly one: bigint;
  readonly leadingOne: bigint;
}

export function formatOf(type: Type): Format {
  assert(isFloat(type), "a float type");
  const { fractionBits, bias } = FLOAT_FORMATS[type], leadingOne = 1n << BigInt(fractionBits);
  const infinity = BigInt(2 * bias + 1) * leadingOne, word = type === "float64" ? "uint64" : "uint32";
  return {
    type,
    word,
    wordBits: bitsOfType(word),
    fractionBits,
    bias,
    sign: 1n << BigInt(DTYPES[type].bytes * 8 - 1),
    infinity,
    nan: infinity | leadingOne >> 1n,
    one: BigInt(bias) * leadingOne,
    leadingOne,
  };
}

/** The format whose bits fill a word of this type. */
export function formatOfWord({ type }: Value): Format {
  return formatOf(type === "uint64" ? "float64" : "float32");
}

const scratch = new DataView(new ArrayBuffer(8));

/** On the host: the bits of a number that `type` holds. */
export function bitsOfNumber(type: FloatDType, value: number): bigint {
  if (type === "bfloat16") return BigInt(bfloat16Bits(value));
  if (type === "float16") scratch.setFloat16(0, value);
  else if (type === "float32") scratch.setFloat32(0, value);
  else scratch.setFloat64(0, value);
  return scratch.getBigUint64(0) >> BigInt(64 - bitsOfType(type));
}

export function toBits(x: Value): Value {
  return isHalf(x.type) ? x.bitcast("uint16").cast("uint32") : x.bitcast(formatOf(x.type).word);
}

export function fromBits(type: Type, bits: Value): Value {
  return (isHalf(type) ? bits.cast("uint16") : bits).bitcast(type);
}

/** The bits without the sign. They are ordered as the absolute values are, with NaN above infinity. */
export function magnitudeBits(x: Value): Value {
  return toBits(x).and(formatOf(x.type).sign - 1n);
}

/** `sign` is what `signBits` gives. */
export function withSign(magnitude: Value, sign: Value): Value {
  return fromBits(magnitude.type, toBits(magnitude).or(sign));
}

/** The sign bit, in its place. */
export function signBits(x: Value): Value {
  return toBits(x).and(formatOf(x.type).sign);
}

/** True for -0 too. */
export function hasSign(x: Value): Value {
  return signBits(x).ne(0);
}

export function isZero(x: Value): Value {
  return magnitudeBits(x).eq(0);
}

export function isNan(x: Value): Value {
  return magnitudeBits(x).gt(formatOf(x.type).infinity);
}

export function isFinite(x: Value): Value {
  return magnitudeBits(x).lt(formatOf(x.type).infinity);
}

export function negate(x: Value): Value {
  return fromBits(x.type, toBits(x).xor(formatOf(x.type).sign));
}

export function absolute(x: Value): Value {
  return fromBits(x.type, magnitudeBits(x));
}

/** Whether 2^low <= |x| < 2^high, for a float32 or float64. Both bounds must be normal numbers. */
export function hasExponentIn(x: Value, low: number, high: number): Value {
  const { bias, leadingOne } = formatOf(x.type), bits = toBits(x);
  // Doubling drops the sign, and shares an instruction with the subtraction.
  return bits.add(bits).sub(BigInt(low + bias) * 2n * leadingOne).lt(BigInt(high - low) * 2n * leadingOne);
}

/** Flips the other bits of a negative integer. It is its own inverse. */
function flipNegative(bits: Value): Value {
  const { type } = bits, unsigned = type === "int64" ? "uint64" : "uint32";
  return bits.xor(bits.shr(bitsOfType(type) - 1).bitcast(unsigned).shr(1).bitcast(type));
}

/** A signed integer in IEEE 754's total order: -0 is below +0, and a NaN lies beyond the infinity of its sign. */
export function totalOrder(x: Value): Value {
  return flipNegative(
    toBits(x).shl(isHalf(x.type) ? 16 : 0).bitcast(x.type === "float64" ? "int64" : "int32"),
  );
}

export function fromTotalOrder(type: Type, key: Value): Value {
  return fromBits(type, flipNegative(key).bitcast(formatOf(type).word).shr(isHalf(type) ? 16 : 0));
}

/** `totalOrder` on the host. */
export function totalOrderOfNumber(type: FloatDType, value: number): bigint {
  const magnitude = bitsOfNumber(type, Math.abs(value)) << (isHalf(type) ? 16n : 0n);
  return value < 0 || Object.is(value, -0) ? ~magnitude : magnitude;
}

/** A signed integer that is ordered as the floats are. Both zeros give 0; a NaN lies beyond an infinity. */
export function orderedInteger(x: Value): Value {
  const magnitude = magnitudeBits(x).bitcast(x.type === "float64" ? "int64" : "int32");
  return hasSign(x).select(magnitude.neg(), magnitude);
}

/** Whether neither is NaN. */
export function areOrdered(x: Value, y: Value): Value {
  return magnitudeBits(x).max(magnitudeBits(y)).le(formatOf(x.type).infinity);
}

/** Lets a function that is written for float32 and float64 take 16-bit floats: widened, then rounded once. */
export function widened<Args extends Value[]>(fn: (...args: Args) => Value): (...args: Args) => Value {
  return (...args) => {
    if (!isHalf(args[0].type)) return fn(...args);
    const result = fn(...args.map((arg) => arg.cast("float32")) as Args);
    return result.type === "float32" ? result.cast(args[0].type) : result;
  };
}
