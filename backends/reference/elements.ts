// How a kernel reaches its operands: where their elements lie, and how those become JavaScript values and back.
import { type DType, DTYPES } from "../../dispatch/dtype.ts";
import type { Layout, Shape } from "../../dispatch/layout.ts";
import type { Kernel } from "../../dispatch/registry.ts";
import { type Elements, STORED_ARRAYS } from "../../dispatch/typed_arrays.ts";
import type { Operand, View } from "../../dispatch/view.ts";

export type ReferenceKernel<Attributes = undefined> = Kernel<Attributes, ArrayBuffer>;

/** A bigint for the 64-bit integers, 0 or 1 for bool, else a number. */
export type Value = number | bigint;

/** Converts on the way out of or into a typed array. Its argument's type follows from the dtype. */
export type Converter = (value: never) => Value;

const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);

function fromBfloat16(bits: number): number {
  float32Bits[0] = bits << 16;
  return float32[0];
}

/** Rounds to float32 and then to bfloat16, each time to nearest even. */
function toBfloat16(value: number): number {
  if (value !== value) return 0x7fc0;
  float32[0] = value;
  const bits = float32Bits[0];
  return bits + 0x7fff + (bits >>> 16 & 1) >>> 16;
}

export const unchanged = (value: Value): Value => value;
const toBit = (value: boolean | number): number => +!!value;

/** What gives the value of a stored element. */
export function loaderOf(dtype: DType): Converter {
  return dtype === "bfloat16" ? fromBfloat16 : unchanged;
}

/**
 * What prepares a result for its typed array, which then wraps an integer or rounds a float. The 16-bit
 * floats are computed in float32, so they are rounded to that first.
 */
export function storerOf(dtype: DType): Converter {
  if (dtype === "bfloat16") return toBfloat16;
  return dtype === "float16" ? Math.fround : dtype === "bool" ? toBit : unchanged;
}

const SCALAR_LAYOUT: Layout = { shape: [], strides: [], offset: 0 };

export function layoutOf(operand: Operand<ArrayBuffer>): Layout {
  return operand.kind === "view" ? operand : SCALAR_LAYOUT;
}

/** The typed array that an operand's layout indexes. A scalar gets one of its own. */
export function elementsOf(operand: Operand<ArrayBuffer>): Elements {
  const Stored = STORED_ARRAYS[operand.dtype];
  if (operand.kind === "view") return new Stored(operand.storage.memory);
  const elements = new Stored(new ArrayBuffer(8));
  elements[0] = storerOf(operand.dtype)(operand.value as never);
  return elements;
}

export type Units = Uint8Array | Uint16Array | Int32Array;

/** A storage as small integers, which move without a bigint or a change to a NaN. A 64-bit element is two. */
export function unitsOf({ dtype, storage: { memory } }: View<ArrayBuffer>): Units {
  const width = DTYPES[dtype].bytes;
  return width === 1
    ? new Uint8Array(memory)
    : width === 2
    ? new Uint16Array(memory)
    : new Int32Array(memory);
}

/** How far each element lies from the first, in row-major order. */
export function placesOf(shape: Shape, strides: readonly number[]): number[] {
  return shape.reduce(
    (places, length, axis) =>
      places.flatMap((at) => Array.from({ length }, (_, i) => at + i * strides[axis])),
    [0],
  );
}
