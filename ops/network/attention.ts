// The primitives of attention. Their inputs are as `AttentionAttributes` says, with the batch axes broadcast.
import { workingDType } from "../../dispatch/dtype.ts";
import { type AttentionAttributes, type AttentionGradientAttributes, stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { type KernelPrimitive, kernelPrimitive } from "../core/primitive.ts";

export const ATTENTION: KernelPrimitive<AttentionAttributes> = kernelPrimitive(
  stubs.attention,
  ([q, , v]: View[], attributes) => ({
    outputs: [v.shape.at(-1)!, 2].map((width) => ({
      dtype: workingDType(q.dtype),
      shape: q.shape.with(-1, width),
    })),
    attributes,
  }),
);

export const ATTENTION_GRADIENT: KernelPrimitive<AttentionGradientAttributes> = kernelPrimitive(
  stubs.attentionGradient,
  ([q, k, v]: View[], attributes) => ({
    outputs: [{ dtype: workingDType(q.dtype), shape: { q, k, v }[attributes.by].shape }],
    attributes,
  }),
);
