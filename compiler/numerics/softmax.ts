// The steps of a softmax that is kept up while its scores come in, as in attention.
import type { DType } from "../../dispatch/dtype.ts";
import { constant, type Value } from "../ir/value.ts";
import { isZero } from "./format.ts";
import { exponential, significandOf } from "./math/exponential.ts";
import { byType, times, twoTo } from "./math/steps.ts";

/** A peak that starts finite keeps a row without any score from NaN. */
export function lowestPeak(type: DType): number {
  return byType(type, { float32: -(2 - 2 ** -23) * 2 ** 127, float64: -Number.MAX_VALUE });
}

/** `exp` of a number that is not positive, without a branch. What would be subnormal, and slow, is zero. */
export function flushedExp(x: Value): Value {
  const isTiny = x.lt(byType(x.type, { float32: -86, float64: -707 })),
    power = exponential({ high: isTiny.select(0, x) });
  return isTiny.select(0, times(significandOf(power), twoTo(x.type, power.exponent)));
}

/** A row without any score gets zeros. */
export function inverseOf(total: Value): Value {
  return isZero(total).select(0, constant(total.type, 1).fastDiv(total));
}
