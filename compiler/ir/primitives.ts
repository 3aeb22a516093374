// The IR's operations, and the types that each takes and gives.
import { DTYPES, isBigInteger, isFloat, isInteger, isUnsigned } from "../../dispatch/dtype.ts";
import type { Type } from "./nodes.ts";

/** Whether an operation on these argument types may give this result type. */
type Signature = (args: readonly Type[], result: Type) => boolean;
type Test = (type: Type) => boolean;

const any: Test = () => true;
const numeric: Test = (type) => isInteger(type) || isFloat(type);
const bitwise: Test = (type) => isInteger(type) || type === "bool";
const word: Test = (type) => type === "uint32" || type === "uint64";
const wideFloat: Test = (type) => type === "float32" || type === "float64";
const only = (wanted: Type): Test => (type) => type === wanted;
const twoWords: Test = (type) => isBigInteger(type) || type === "pair";

export function bitsOfType(type: Type): number {
  return type === "pair" ? 64 : DTYPES[type].bytes * 8;
}

/** `count` arguments of one type, which is also the result's unless `gives` names another. */
function alike(count: number, test: Test, gives?: Type): Signature {
  return (args, result) =>
    args.length === count && test(args[0]) && args.every((type) => type === args[0]) &&
    result === (gives ?? args[0]);
}

/** A value and a uint32. */
function counted(test: Test): Signature {
  return (args, result) => args.length === 2 && test(result) && args[0] === result && args[1] === "uint32";
}

export const PRIMITIVES = {
  // Integers wrap. Floats are exact: IEEE 754, subnormals included, never fused or reordered.
  add: alike(2, numeric),
  sub: alike(2, numeric),
  mul: alike(2, numeric),
  /** An integer divisor must not be zero. */
  div: alike(2, (type) => isUnsigned(type) || isFloat(type)),
  sqrt: alike(1, isFloat),
  // As the ops of these names, for any divisor.
  floorDivide: alike(2, numeric),
  remainder: alike(2, numeric),
  fmod: alike(2, numeric),
  floor: alike(1, isFloat),
  ceil: alike(1, isFloat),
  trunc: alike(1, isFloat),
  /** Ties go to even. */
  round: alike(1, isFloat),
  /** Floats pass NaN on, and +0 is above -0. */
  min: alike(2, numeric),
  max: alike(2, numeric),
  eq: alike(2, any, "bool"),
  lt: alike(2, any, "bool"),
  le: alike(2, any, "bool"),
  /** As `astype`. */
  cast: (args) => args.length === 1,

  // The hardware's own float operations: they may flush subnormals, mishandle NaN, and be fused or reordered.
  fastAdd: alike(2, wideFloat),
  fastSub: alike(2, wideFloat),
  fastMul: alike(2, wideFloat),
  /** In float32, off by up to 2.5 ulp, for a divisor within 2^-126 and 2^126. */
  fastDiv: alike(2, wideFloat),
  fastSqrt: alike(1, wideFloat),
  fastFloor: alike(1, only("float32")),
  /** Off by a few ulp, and by more for a large argument. */
  fastExp2: alike(1, only("float32")),
  fastMax: alike(2, only("float32")),
  /** Between a wide float and another, or a 32-bit integer. The value must be in range. */
  fastCast: (args, result) => args.length === 1 && (wideFloat(args[0]) || wideFloat(result)),
  /** The same value, hidden from the compiler so that it cannot fuse or reorder across it. */
  pin: alike(1, (type) => wideFloat(type) || type === "uint32"),
  /** The hardware's conversions between a float32 and the bits of a float16. */
  packHalf: alike(1, only("float32"), "uint32"),
  unpackHalf: alike(1, only("uint32"), "float32"),

  and: alike(2, bitwise),
  or: alike(2, bitwise),
  xor: alike(2, bitwise),
  not: alike(1, bitwise),
  /** The count must be below the width. A larger one gives some value, and no fault. */
  shl: counted(isInteger),
  shr: counted(isInteger),
  leadingZeros: alike(1, word, "uint32"),
  /** The upper half of the full product. */
  mulHigh: alike(2, word),

  /** A condition, the value if it holds and the value if not. */
  select: (args, result) =>
    args.length === 3 && args[0] === "bool" && args[1] === result && args[2] === result,
  bitcast: (args, result) =>
    args.length === 1 && bitsOfType(args[0]) === bitsOfType(result) && args[0] !== "bool" &&
    result !== "bool",
  low: alike(1, twoWords, "uint32"),
  high: alike(1, twoWords, "uint32"),
  /** From the low and the high word. */
  join: (args, result) => twoWords(result) && alike(2, only("uint32"))(args, "uint32"),
  /** The value of the thread whose lane in the subgroup is this one's xor the mask. */
  shuffleXor: counted(any),
} as const satisfies Record<string, Signature>;

export type Primitive = keyof typeof PRIMITIVES;
