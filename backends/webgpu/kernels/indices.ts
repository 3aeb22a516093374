// How kernels check the indices that they load.
import { isBigInteger, isSigned } from "../../../dispatch/dtype.ts";
import { indexError } from "../../../dispatch/errors.ts";
import type { Value } from "../../../compiler/ir/value.ts";

/**
 * An index as a uint32, with `wrap` added if it is negative. One that stays negative, or is out of the range of
 * int32, gives 2^31 or more, which is past the end of every axis.
 */
export function fromFront(index: Value, wrap?: Value): Value {
  const signed = isSigned(index.type), wide = isBigInteger(index.type);
  const low = wide ? index.low() : index.cast(signed ? "int32" : "uint32").bitcast("uint32");
  if (!wrap || !signed) return wide ? index.high().eq(0).select(low, 2 ** 31) : low;
  const negative = low.shr(31), place = low.add(negative.mul(wrap));
  return wide ? index.high().eq(negative.neg()).select(place, 2 ** 31) : place;
}

/** Kept apart so that the pending check holds no tensor. */
export function outOfRange(length: number): () => Error {
  return () => indexError(length);
}
