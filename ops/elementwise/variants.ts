// Elementwise primitives that are no op of their own.
import type { TensorLike } from "../types/result_types.ts";
import type { Tensor } from "../core/tensor.ts";
import { applyRule, type Elementwise, elementwise } from "./define.ts";

export const MAXIMUM: Elementwise = elementwise("maximum"), MINIMUM: Elementwise = elementwise("minimum");

/** These run the same kernels, and differ in their slope at a tie. */
export const RELU: Elementwise = { ...MAXIMUM, name: "relu" };
export const CLIP_BELOW: Elementwise = { ...MAXIMUM, name: "clipBelow" };
export const CLIP_ABOVE: Elementwise = { ...MINIMUM, name: "clipAbove" };

/** The two forms of `gelu`. */
export const GELU: Elementwise = elementwise("gelu"), GELU_TANH: Elementwise = elementwise("geluTanh");

const CHAIN_RULE = elementwise("chainRule");

/** The product of a float cotangent and a slope. A zero cotangent gives itself, whatever the slope. */
export function chainRule(cotangent: TensorLike, slope: TensorLike): Tensor {
  return applyRule(CHAIN_RULE, "float", [cotangent, slope]);
}

/** The names of the primitives here that `primitives.ts` lacks. */
export type Variant = "relu" | "clipBelow" | "clipAbove" | "chainRule" | "geluTanh";
