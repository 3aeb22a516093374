// Convolutions, from their definition. Sums are made in float64 and rounded at the end.
import type { ConvolveAttributes } from "../../dispatch/stubs.ts";
import type { View } from "../../dispatch/view.ts";
import { elementsOf, loaderOf, placesOf, type ReferenceKernel, storerOf } from "./elements.ts";

export const convolve: ReferenceKernel<ConvolveAttributes> = (
  { inputs, outputs: [output], attributes },
) => {
  const [weights, images] = inputs as View<ArrayBuffer>[], { window, stride, dilation } = attributes;
  const rank = weights.shape.length - 2, batch = weights.shape.slice(0, rank);
  const [ofRow, ofStep] = weights.strides.slice(rank),
    [ofImage, ofChannel, ...spatial] = images.strides.slice(rank);
  const corners = placesOf(output.shape.slice(rank + 1), [
    ofImage,
    ...spatial.map((step, i) => step * stride[i]),
  ]);
  const taps = placesOf([images.shape[rank + 1], ...window], [
    ofChannel,
    ...spatial.map((step, i) => step * dilation[i]),
  ]);
  const [results, w, x] = [output, weights, images].map(elementsOf),
    imageStarts = placesOf(batch, images.strides);
  const load = loaderOf(output.dtype) as (stored: unknown) => number, store = storerOf(output.dtype);
  let next = 0;
  placesOf(batch, weights.strides).forEach((start, entry) => {
    for (let row = 0; row < weights.shape[rank]; row++) {
      const filter = taps.map((_, step) => load(w[weights.offset + start + row * ofRow + step * ofStep]));
      for (const corner of corners) {
        const at = images.offset + imageStarts[entry] + corner;
        let sum = 0;
        for (let step = 0; step < taps.length; step++) sum += filter[step] * load(x[at + taps[step]]);
        results[next++] = store(sum as never);
      }
    }
  });
};
