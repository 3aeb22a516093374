// How the kernels that write by index check their indices.
import { isBigInteger, isSigned } from "../../../dispatch/dtype.ts";
import { indexError } from "../../../dispatch/errors.ts";
import type { Value } from "../../../compiler/ir/value.ts";

/** As a uint32, which is at least 2^31 for an index that is out of the range of int32. */
export function positionOf(index: Value, wrap: Value): Value {
  const low = index.cast("uint32");
  if (!isSigned(index.type)) return isBigInteger(index.type) ? index.high().eq(0).select(low, 2 ** 31) : low;
  const position = low.ge(2 ** 31).select(low.add(wrap), low);
  return isBigInteger(index.type) ? index.high().add(low.shr(31)).eq(0).select(position, 2 ** 31) : position;
}

/** Kept apart so that the pending check holds no tensor. */
export function outOfRange(length: number): () => Error {
  return () => indexError(length);
}
