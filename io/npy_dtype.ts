// The descr of an .npy header, which may be anything that `numpy.dtype` takes.
import { type AnyDType, type DType, DTYPES } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { type Literal, tupleItems } from "./python_literal.ts";

export interface NpyType {
  /** The dtype or, where there is none, the file's own name for the type. */
  readonly name: string;
  readonly bigEndian: boolean;
  /** Throws if no tensor holds the type. */
  dtype(): DType;
}

/**
 * Each dtype's kind and width, which is what NumPy writes, and then its letters and other names in NumPy 1 and
 * 2. C's `long` and pointers have 64 bits, as on Linux and macOS. NumPy has no bfloat16.
 */
const SPELLINGS: Readonly<Partial<Record<AnyDType, string>>> = {
  bool: "b1 ? bool_ bool8",
  int8: "i1 b byte",
  int16: "i2 h short",
  int32: "i4 i intc",
  int64: "i8 l q n p int int_ int0 intp long longlong",
  uint8: "u1 B ubyte",
  uint16: "u2 H ushort",
  uint32: "u4 I uintc",
  uint64: "u8 L Q N P uint uint0 uintp ulong ulonglong",
  float16: "f2 e half",
  float32: "f4 f single",
  float64: "f8 d float float_ double",
  complex64: "c8 F csingle singlecomplex",
  complex128: "c16 D complex complex_ cdouble cfloat",
};

const DTYPE_OF_CODE = new Map(
  Object.entries(SPELLINGS).flatMap(([dtype, codes]) =>
    [dtype, ...codes.split(" ")].map((code) => [code, dtype as DType])
  ),
);

/** What NumPy's other types hold. */
const OTHER_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^(O\d*|object[_0]?)$/, "pickled objects"],
  [/^([SUa]\d*|[cT]|(bytes|str|string|unicode)[_0]?)$/, "strings"],
  [/^(c\d+|G|complex\d+|longcomplex|clong(double|float))$/, "complex numbers of another precision"],
  [/^f1$/, "8-bit floats"],
  [/^(f\d+|g|float(96|128)|long(double|float))$/, "extended-precision floats"],
  [/^(V\d*|void0?)$/, "raw records"],
  [/^[\d(]|,/, "structured records"],
];

/** A datetime64 or timedelta64, with any unit. */
const TIME = /^([Mm]|([Mm]8|datetime64|timedelta64)(\[[^\]]+\])?)$/;
/** An empty shape, a byte order and a code. */
const DESCR = /^(?:\(\) *)?([<>|=]?)(.*)$/s;
/** NumPy reads a width as C's `strtol` does. */
const WIDTH_PADDING = /(?<=^[A-Za-z])\s{0,8}\+?0{0,8}(?=\d+$)/;

function refused(name: string, error: () => Error): NpyType {
  return {
    name,
    bigEndian: false,
    dtype() {
      throw error();
    },
  };
}

export function parseDescr(descr: Literal | undefined): NpyType {
  const pair = tupleItems(descr);
  if (pair?.length === 2 && tupleItems(pair[1])?.length === 0) return parseDescr(pair[0]);
  const cannotHold = (what: string) => typeError(`the file holds ${what}, which a tensor cannot hold`);
  if (pair || Array.isArray(descr)) return refused("structured", () => cannotHold("structured records"));
  const unknown = () => rangeError(`the header's descr, ${show(descr)}, is not the code of a NumPy dtype`);
  if (typeof descr !== "string") throw unknown();
  const [, order, written] = DESCR.exec(descr)!, code = written.replace(WIDTH_PADDING, "");
  const dtype = TIME.test(code) ? "int64" : DTYPE_OF_CODE.get(code);
  if (dtype) return { name: dtype, bigEndian: order === ">", dtype: () => dtype };
  const other = OTHER_TYPES.find(([pattern]) => pattern.test(code));
  return refused(descr, other ? () => cannotHold(`${other[1]} (${show(descr)})`) : unknown);
}

/** The descr of little-endian data. */
export function encodeDescr(dtype: DType): string {
  const code = SPELLINGS[dtype]?.split(" ")[0];
  if (!code) throw typeError(`NumPy has no ${dtype}; use astype("float32"), or a .safetensors file`);
  return (DTYPES[dtype].bytes === 1 ? "|" : "<") + code;
}
