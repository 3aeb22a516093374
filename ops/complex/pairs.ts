// A complex tensor as floats with a last axis of 2, and back. Both are views, and have gradients and batch rules.
import type { AnyDType } from "../../dispatch/dtype.ts";
import { apply } from "../core/apply.ts";
import type { Tensor } from "../core/tensor.ts";
import { FROM_PAIRS, TO_PAIRS } from "./primitives.ts";

/** `z` must be complex. */
export function toPairs(z: Tensor<AnyDType>): Tensor {
  return apply(TO_PAIRS, [z as Tensor], undefined)[0];
}

/** `pairs` must be float32 or float64, with a last axis of 2. It is copied if its strides do not suit. */
export function fromPairs(pairs: Tensor): Tensor {
  return apply(FROM_PAIRS, [pairs], undefined)[0];
}
