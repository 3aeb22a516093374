// The one primitive behind every convolution, transposed convolution and gradient of either.
import { checkLimits, type Cut, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { windowCounts } from "../../dispatch/plan_convolution.ts";
import { type ConvolveAttributes, stubs } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { type CompositePrimitive, type KernelPrimitive, kernelPrimitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { SLICE } from "../core/view_primitives.ts";
import { filled } from "../create/filled.ts";
import { pad } from "../shape/pad.ts";

/** Each list has an entry for each spatial axis. */
export interface Sliding {
  readonly stride: readonly number[];
  readonly dilation: readonly number[];
  /** The zeros before and after the images. A negative number cuts elements off. */
  readonly padding: readonly (readonly number[])[];
}

const CONVOLVE: KernelPrimitive<ConvolveAttributes & { shape: Shape }> = kernelPrimitive(
  stubs.convolve,
  ([{ dtype }]: View[], { shape, ...attributes }) => ({ outputs: [{ dtype, shape }], attributes }),
);

function padded(images: Tensor, { padding }: Sliding, shape: Shape): Tensor {
  const pairs = [...Array<number[]>(images.ndim - padding.length).fill([0, 0]), ...padding];
  const cuts = pairs.map(([before, after], axis): Cut & object => {
    const start = Math.max(0, -before);
    return { start, count: images.shape[axis] + Math.min(0, after) - start, step: 1 };
  });
  if (cuts.some(({ count }) => count <= 0)) return zerosBeside(images, []).broadcastTo(shape);
  const [kept] = apply(SLICE, [images], { cuts }),
    widths = pairs.map((pair) => pair.map((n) => Math.max(0, n)));
  return widths.flat().some(Boolean) ? pad(kept, widths) : kept;
}

function zerosBeside(t: Tensor, shape: Shape): Tensor {
  return filled(shape, 0, { dtype: t.dtype, backend: viewOf(t).storage.backend });
}

/**
 * Takes images of shape [...batch, count, channels, ...lengths] and weights of shape [...batch, filters, channels,
 * ...window], in one float dtype. It gives [...batch, filters, count, ...places], where at least one window fits.
 */
export const CONVOLUTION: CompositePrimitive<Sliding> = {
  kind: "composite",
  run: ([images, weights], sliding) =>
    composite(() => {
      const { stride, dilation, padding } = sliding, rank = stride.length, first = images.ndim - rank;
      const whole = images.shape.map((length, axis) =>
        padding[axis - first]?.reduce((a, b) => a + b, length) ?? length
      );
      const attributes = { window: weights.shape.slice(first), stride, dilation };
      const filters = weights.shape.slice(0, first - 1), depth = sizeOf(weights.shape.slice(first - 1));
      const shape = [...filters, images.shape[first - 2], ...windowCounts(whole, attributes)];
      [whole, shape].forEach(checkLimits);
      if (depth === 0 || sizeOf(shape) === 0) return [zerosBeside(images, shape)];
      const inputs = [weights.reshape([...filters, depth]), padded(images, sliding, whole)];
      return apply(CONVOLVE, inputs, { ...attributes, shape });
    }),
};
