// Sorting moves an element's own bits, and computes from them an unsigned key that has the element's order.
// The dtype and the direction are uniforms, so all dtypes of one word share their kernels, as do those of two.
import { type DType, DTYPES, FLOAT_FORMATS, isFloat, isUnsigned } from "../../../../dispatch/dtype.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import type { GpuView } from "../access.ts";
import type { KernelBuilder } from "../define.ts";

/** What holds an element's bits, with zeros above a narrow one. */
export type KeyType = "uint32" | "uint64";

export interface Ordering {
  readonly type: KeyType;
  readonly bytes: number;
  /** The sign bit, or 0. */
  readonly sign: bigint;
  /** The bits of a float's infinity, or 0. */
  readonly infinity: bigint;
  /** All the key's bits if it descends, or 0. */
  readonly flip: bigint;
}

export function orderingOf(dtype: DType, descending: boolean): Ordering {
  const { bytes } = DTYPES[dtype], top = 1n << BigInt(bytes * 8 - 1);
  return {
    type: bytes === 8 ? "uint64" : "uint32",
    bytes,
    sign: isUnsigned(dtype) ? 0n : top,
    infinity: isFloat(dtype) ? top - (1n << BigInt(FLOAT_FORMATS[dtype].fractionBits)) : 0n,
    flip: descending ? 2n * top - 1n : 0n,
  };
}

/** The same memory as unsigned integers. */
export function bitsOf(view: GpuView): GpuView {
  return { ...view, dtype: `uint${DTYPES[view.dtype].bytes * 8}` as DType };
}

/** Declares an ordering's uniforms. The result gives the key of some bits: one for all NaNs, one for both zeros. */
export function declareKeys<Args extends { ordering: Ordering }>(
  k: KernelBuilder<Args>,
  type: KeyType,
): (bits: Value) => Value {
  const [sign, infinity, flip] = (["sign", "infinity", "flip"] as const)
    .map((name) => k.uniform(name, type, ({ ordering }) => ordering[name]));
  const belowSign = sign.sub(1), ofNaN = sign.or(belowSign), isInteger = infinity.eq(0);
  return (bits) => {
    const magnitude = bits.and(belowSign);
    const ofNumber = bits.eq(magnitude).select(sign.add(magnitude), sign.sub(magnitude));
    return isInteger.select(bits.xor(sign), magnitude.gt(infinity).select(ofNaN, ofNumber)).xor(flip);
  };
}
