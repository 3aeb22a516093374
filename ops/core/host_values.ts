// Turns JavaScript values into the bytes of a tensor.
import {
  asDType,
  type DType,
  DTYPES,
  isBigInteger,
  isComplex,
  isInteger,
  partDType,
  RANGES,
} from "../../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../../dispatch/errors.ts";
import { checkLimits, MAX_RANK, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { defaultDType } from "../../dispatch/promotion.ts";
import { type AnyScalar, isAnyScalar, isScalar, toElement } from "../../dispatch/scalar.ts";
import { bfloat16Bits, type Elements, STORED_ARRAYS } from "../../dispatch/typed_arrays.ts";
import { boundAs } from "./operands.ts";

const ARRAY_DTYPES: Readonly<Record<string, DType>> = {
  Int8Array: "int8",
  Int16Array: "int16",
  Int32Array: "int32",
  BigInt64Array: "int64",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  BigUint64Array: "uint64",
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
};

function isTypedArray(value: unknown): value is Elements & { [Symbol.toStringTag]: string } {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || isTypedArray(value);
}

/** The bytes under a buffer or a view of one, without a copy. */
export function bytesUnder(source: unknown): Uint8Array {
  const shared = typeof SharedArrayBuffer === "function" && source instanceof SharedArrayBuffer;
  if (!ArrayBuffer.isView(source) && !(source instanceof ArrayBuffer) && !shared) {
    throw typeError(`expected a Uint8Array or an ArrayBuffer, not ${show(source)}`);
  }
  try {
    if (!ArrayBuffer.isView(source)) return new Uint8Array(source as ArrayBufferLike);
    // An array whose buffer has shrunk looks empty, but its methods throw.
    if (isTypedArray(source)) Uint8Array.prototype.at.call(source, 0);
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  } catch {
    throw typeError("the buffer has been detached or has shrunk");
  }
}

/** The shape that the first item at each depth suggests. */
function shapeOf(values: unknown): Shape {
  const shape: number[] = [];
  for (let item = values; isList(item); item = item[0]) {
    if (shape.push(item.length) > MAX_RANK) {
      throw rangeError(`the arrays contain themselves, or nest deeper than the limit of ${MAX_RANK} axes`);
    }
  }
  checkLimits(shape);
  // Empty arrays hold no element, yet each has to be visited.
  checkLimits(shape.filter((length) => length > 0));
  return shape;
}

/** Visits the innermost arrays in order, having checked that they nest evenly. */
function eachRow(values: unknown, shape: Shape, visit: (row: ArrayLike<unknown>) => void, depth = 0): void {
  if (shape.length === 0) return visit([values]);
  if (isTypedArray(values)) bytesUnder(values);
  if (!isList(values) || values.length !== shape[depth]) {
    const found = isList(values) ? `one of length ${values.length}` : show(values);
    throw rangeError(`the arrays are ragged: expected one of length ${shape[depth]}, found ${found}`);
  }
  if (depth === shape.length - 1) return visit(values);
  for (let i = 0; i < shape[depth]; i++) eachRow(values[i], shape, visit, depth + 1);
}

function checkScalar(value: unknown): AnyScalar {
  if (isAnyScalar(value)) return value;
  if (isList(value)) throw rangeError("the arrays are ragged: expected a value, found an array");
  throw typeError(`expected a number, bigint or boolean, not ${show(value)}`);
}

function inferDType(values: unknown, shape: Shape): DType {
  const found = new Set<DType>();
  eachRow(values, shape, (row) => {
    if (isTypedArray(row)) return void found.add(ARRAY_DTYPES[row[Symbol.toStringTag]]);
    for (let i = 0, last = ""; i < row.length; i++) {
      const value = row[i], kind = typeof value;
      if (kind !== last) found.add(defaultDType(checkScalar(value)));
      last = kind;
    }
  });
  if (found.size > 1) found.delete("bool");
  // Numbers among complex numbers are their real parts.
  if (found.has(asDType("complex64"))) found.delete("float32");
  if (found.size > 1) throw typeError(`the values mix ${[...found].join(" and ")}; name a dtype`);
  return [...found][0] ?? "float32";
}

/** Whether a typed array's own conversion of a number is the one that `toElement` would make. */
function storesDirectly(dtype: DType): (value: number) => boolean {
  if (dtype === "bool" || dtype === "bfloat16" || isBigInteger(dtype)) return () => false;
  if (!isInteger(dtype)) return () => true;
  const [min, max] = RANGES[dtype].map(Number);
  return (value) => value >= min && value <= max && Number.isInteger(value);
}

function convert(values: unknown, shape: Shape, dtype: DType): Uint8Array {
  const bytes = new Uint8Array(sizeOf(shape) * DTYPES[dtype].bytes);
  const elements = new STORED_ARRAYS[dtype](bytes.buffer), direct = storesDirectly(dtype);
  const rowLength = shape.at(-1) ?? 1;
  let at = 0;
  eachRow(values, shape, (row) => {
    for (let i = 0; i < rowLength; i++) {
      const value = row[i];
      const element = typeof value === "number" && direct(value)
        ? value
        : isScalar(value)
        ? toElement(value, dtype)
        : boundAs(checkScalar(value), dtype).value;
      elements[at++] = dtype === "bfloat16" ? bfloat16Bits(element as number) : element;
    }
  });
  return bytes;
}

function convertToPairs(values: unknown, shape: Shape, dtype: DType): Uint8Array {
  checkLimits([sizeOf(shape), 2]);
  const bytes = new Uint8Array(sizeOf(shape) * DTYPES[dtype].bytes), part = partDType(dtype);
  const elements = new STORED_ARRAYS[part](bytes.buffer), rowLength = shape.at(-1) ?? 1;
  let at = 0;
  eachRow(values, shape, (row) => {
    for (let i = 0; i < rowLength; i++) {
      const value = checkScalar(row[i]);
      elements[at++] = isScalar(value) ? toElement(value, part) : value.re;
      elements[at++] = isScalar(value) ? 0 : value.im;
    }
  });
  return bytes;
}

/** A tensor's worth of values on the host. The bytes may be the caller's own. */
export interface HostValues {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

/** Checks and encodes a scalar, nested arrays or a typed array. */
export function encodeValues(values: unknown, asked: DType | undefined): HostValues {
  const shape = shapeOf(values), dtype = asked ?? inferDType(values, shape);
  if (isComplex(dtype)) return { dtype, shape, bytes: convertToPairs(values, shape, dtype) };
  const asStored = isTypedArray(values) && ARRAY_DTYPES[values[Symbol.toStringTag]] === dtype;
  return { dtype, shape, bytes: asStored ? bytesUnder(values) : convert(values, shape, dtype) };
}
