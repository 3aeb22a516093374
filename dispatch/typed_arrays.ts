import { type DType, partDType } from "./dtype.ts";

/** The typed array that `data()` gives for each dtype. */
export interface DataArrays {
  /** Zeros and ones. */
  bool: Uint8Array<ArrayBuffer>;
  /** As stored. */
  int8: Int8Array<ArrayBuffer>;
  /** As stored. */
  int16: Int16Array<ArrayBuffer>;
  /** As stored. */
  int32: Int32Array<ArrayBuffer>;
  /** As stored. */
  int64: BigInt64Array<ArrayBuffer>;
  /** As stored. */
  uint8: Uint8Array<ArrayBuffer>;
  /** As stored. */
  uint16: Uint16Array<ArrayBuffer>;
  /** As stored. */
  uint32: Uint32Array<ArrayBuffer>;
  /** As stored. */
  uint64: BigUint64Array<ArrayBuffer>;
  /** As stored. */
  float16: Float16Array<ArrayBuffer>;
  /** Widened, since JavaScript has no bfloat16 array. */
  bfloat16: Float32Array<ArrayBuffer>;
  /** As stored. */
  float32: Float32Array<ArrayBuffer>;
  /** As stored. */
  float64: Float64Array<ArrayBuffer>;
  /** The real and the imaginary part of each element in turn. */
  complex64: Float32Array<ArrayBuffer>;
  /** The real and the imaginary part of each element in turn. */
  complex128: Float64Array<ArrayBuffer>;
}

/** Any typed array, seen as a list of numbers or bigints. */
export interface Elements extends ArrayBufferView {
  readonly length: number;
  [index: number]: number | bigint;
}

type ElementsConstructor = new (buffer: ArrayBufferLike, byteOffset?: number, length?: number) => Elements;

/** The typed array over each dtype's stored bytes. bfloat16 shows as its bits. */
export const STORED_ARRAYS: Readonly<Record<DType, ElementsConstructor>> = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** The values in `bytes`, which must span its whole buffer. All dtypes but bfloat16 share that buffer. */
export function decodeElements<D extends DType>(bytes: Uint8Array, dtype: D): DataArrays[D] {
  if (dtype !== "bfloat16") return new STORED_ARRAYS[partDType(dtype)](bytes.buffer) as DataArrays[D];
  const halves = new Uint16Array(bytes.buffer);
  const words = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) words[i] = halves[i] << 16;
  return new Float32Array(words.buffer) as DataArrays[D];
}

const float32 = new Float32Array(1);
const float32Bits = new Uint32Array(float32.buffer);

/** The bits of a number that bfloat16 holds exactly. */
export function bfloat16Bits(value: number): number {
  float32[0] = value;
  return value === value ? float32Bits[0] >>> 16 : 0x7fc0;
}
