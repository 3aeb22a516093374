// Loads and stores of single elements, of registers and of their lanes.
import { type DType, DTYPES, isSigned } from "../../../dispatch/dtype.ts";
import {
  type Expression,
  instruction,
  literal,
  memoryOffset,
  type Term,
  type ValueType,
} from "./expression.ts";
import { emit } from "./function.ts";

/** What holds one element. A 16-bit float is held as its bits. */
export function valueTypeOf(dtype: DType): ValueType {
  if (dtype === "float32" || dtype === "float64") return dtype === "float32" ? "f32" : "f64";
  return DTYPES[dtype].bytes === 8 ? "i64" : "i32";
}

export function load(dtype: DType, address: Expression, offset = 0): Expression {
  const type = valueTypeOf(dtype), bits = 8 * DTYPES[dtype].bytes;
  const suffix = bits >= 32 ? "" : `${bits}_${isSigned(dtype) ? "s" : "u"}`;
  return instruction(type, `${type}.load${suffix}`, [address], memoryOffset(offset));
}

export function store(dtype: DType, address: Expression, value: Term, offset = 0): void {
  const type = valueTypeOf(dtype),
    bits = 8 * DTYPES[dtype].bytes,
    name = `${type}.store${bits >= 32 ? "" : bits}`;
  emit(instruction(type, name, [address, literal(type, value)], memoryOffset(offset)).code);
}

export function loadRegister(address: Expression, offset = 0): Expression {
  return instruction("v128", "v128.load", [address], memoryOffset(offset));
}

export function storeRegister(address: Expression, value: Expression, offset = 0): void {
  emit(instruction("v128", "v128.store", [address, value], memoryOffset(offset)).code);
}

/** One element of so many bits, in every lane. An offset in the instruction would cost V8 more than the sum. */
export function loadSplat(bits: number, address: Expression, offset = 0): Expression {
  return instruction("v128", `v128.load${bits}_splat`, [address.add(offset)], memoryOffset(0));
}

/** So many bits in the first lane, and zeros in the others. */
export function loadFirstLane(bits: number, address: Expression, offset = 0): Expression {
  return instruction("v128", `v128.load${bits}_zero`, [address], memoryOffset(offset));
}

/** The register, with one lane of so many bits replaced. */
export function loadLane(bits: number, address: Expression, register: Expression, lane: number): Expression {
  return instruction("v128", `v128.load${bits}_lane`, [address, register], [memoryOffset(0), lane]);
}

export function storeLane(bits: number, address: Expression, register: Expression, lane: number): void {
  emit(instruction("v128", `v128.store${bits}_lane`, [address, register], [memoryOffset(0), lane]).code);
}
