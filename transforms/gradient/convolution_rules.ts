// Both gradients of a convolution are convolutions.
import { apply } from "../../ops/core/apply.ts";
import { CONVOLUTION, type Sliding } from "../../ops/network/convolution.ts";
import { convolveBack, swapChannels } from "../../ops/network/transposed_convolution.ts";
import { VECTOR_CONVOLUTION } from "../../ops/table/vector_convolution.ts";
import { type Partial, partial } from "./partials.ts";

export const CONVOLUTION_RULE: Partial<Sliding>[] = [
  partial(
    ["y"],
    (g, { attributes, shape }, weights) =>
      convolveBack(g, weights, attributes, shape.slice(-attributes.stride.length)),
  ),
  // The cotangent slides over the images, with the images as channels. What no window reached is cut off.
  partial(["x"], (g, { attributes: { stride, dilation, padding }, shape }, images) => {
    const rank = stride.length;
    const reached = padding.map(([before], axis) => {
      const [places, window, length] = [g.shape, shape, images.shape].map((own) => own.at(axis - rank)!);
      return [before, (places - 1) * stride[axis] + (window - 1) * dilation[axis] + 1 - before - length];
    });
    return apply(CONVOLUTION, [swapChannels(images, rank), g], {
      stride: dilation,
      dilation: stride,
      padding: reached,
    })[0];
  }),
];

export const VECTOR_CONVOLUTION_RULE: Partial<{ trim: readonly number[] }>[] = (["y", "x"] as const).map((
  need,
) =>
  partial([need], (g, { attributes }, other) => {
    const trim = attributes.trim.map((count) => other.shape.at(-1)! - 1 - count);
    return apply(VECTOR_CONVOLUTION, [g, other.flip(-1)], { trim })[0];
  })
);
