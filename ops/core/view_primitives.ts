// The primitives that move no element.
import {
  broadcastLayout,
  checkLimits,
  type Cut,
  cutLayout,
  permuteLayout,
  reshapeLayout,
  type Shape,
} from "../../dispatch/layout.ts";
import { type ViewPrimitive, viewPrimitive } from "./primitive.ts";

/** The same elements, as a constant to differentiation. */
export const STOP_GRADIENT: ViewPrimitive<undefined> = viewPrimitive((input) => [input]);

/** The elements in row-major order, in a shape of the same size. */
export const RESHAPE: ViewPrimitive<{ shape: Shape }> = viewPrimitive((input, { shape }) => {
  const layout = reshapeLayout(input, shape);
  return layout && [layout];
});

/** `axes` names each axis once. */
export const PERMUTE: ViewPrimitive<{ axes: readonly number[] }> = viewPrimitive((
  input,
  { axes },
) => [permuteLayout(input, axes)]);

export const BROADCAST: ViewPrimitive<{ shape: Shape }> = viewPrimitive((
  input,
  { shape },
) => [broadcastLayout(input, shape)]);

export const SLICE: ViewPrimitive<{ cuts: readonly Cut[] }> = viewPrimitive((
  input,
  { cuts },
) => [cutLayout(input, cuts)]);

/** `count` equal pieces of an axis. Unless they keep it, each is one index of it. */
export const SPLIT: ViewPrimitive<{ axis: number; count: number; keepsAxis: boolean }> = viewPrimitive(
  (input, { axis, count, keepsAxis }) => {
    const length = input.shape[axis] / count, step = length * input.strides[axis];
    // There may be very many pieces, so they share one shape and one list of strides.
    const shape = keepsAxis ? input.shape.with(axis, length) : input.shape.toSpliced(axis, 1);
    const strides = keepsAxis ? input.strides : input.strides.toSpliced(axis, 1);
    return Array.from({ length: count }, (_, i) => ({ shape, strides, offset: input.offset + i * step }));
  },
);

/** Each run of `size` neighbours along `axis`, on a new last axis. They overlap in memory. */
export const WINDOWS: ViewPrimitive<{ axis: number; size: number }> = viewPrimitive(
  (input, { axis, size }) => {
    const shape = [...input.shape.with(axis, input.shape[axis] - size + 1), size];
    checkLimits(shape);
    return [{ shape, strides: [...input.strides, input.strides[axis]], offset: input.offset }];
  },
);

/** The diagonal of two axes of one length, in rising order. It takes the place of the first. */
export const DIAGONAL: ViewPrimitive<{ axes: readonly number[] }> = viewPrimitive((
  { shape, strides, offset },
  { axes: [first, second] },
) => [{
  shape: shape.toSpliced(second, 1),
  strides: strides.with(first, strides[first] + strides[second]).toSpliced(second, 1),
  offset,
}]);
