import { checkLimits } from "../../dispatch/layout.ts";
import { type FftAttributes, stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { type KernelPrimitive, kernelPrimitive } from "../core/primitive.ts";

/** It works on floats, as its stub does, and gives the first `count` points. */
export const FFT: KernelPrimitive<FftAttributes & { count: number }> = kernelPrimitive(
  stubs.fft,
  ([input]: View[], attributes) => {
    const { axis, count, real } = attributes, shape = input.shape.with(axis, count);
    if (real === "input") shape.push(2);
    if (real === "output") shape.pop();
    checkLimits(shape);
    return { outputs: [{ dtype: input.dtype, shape }], attributes };
  },
);
