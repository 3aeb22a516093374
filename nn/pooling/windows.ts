// Where the windows of a pooling lie, and views of their elements.
import { rangeError, show } from "../../dispatch/errors.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { checkFlag } from "../../ops/core/arguments.ts";
import type { Tensor } from "../../ops/core/tensor.ts";
import type { SliceSpec } from "../../ops/shape/slice_specs.ts";
import { checkSizes, layoutError } from "../arguments.ts";

/** The windows along one axis. The first starts `padding` before the axis does. */
export interface Windows {
  readonly axis: number;
  readonly length: number;
  readonly size: number;
  readonly stride: number;
  readonly padding: number;
  readonly count: number;
}

const LAYOUTS = ["[batch, channels, length]", "[batch, channels, height, width]"];

export function checkWindows(
  shape: Shape,
  rank: number,
  size: unknown,
  { stride = size, padding = 0, ceilMode }: { stride?: unknown; padding?: unknown; ceilMode?: unknown },
): Windows[] {
  const sizes = checkSizes("size", size, rank, 1), strides = checkSizes("stride", stride, rank, 1);
  const paddings = checkSizes("padding", padding, rank, 0), roundsUp = checkFlag("ceilMode", ceilMode);
  const misfit = (cause: string): RangeError =>
    layoutError(cause, ["x", shape, `${LAYOUTS[rank - 1]}, with or without the batch`]);
  if (shape.length !== rank + 1 && shape.length !== rank + 2) {
    throw misfit(`it needs ${rank + 1} or ${rank + 2} axes`);
  }
  return sizes.map((size, i) => {
    const axis = shape.length - rank + i, length = shape[axis], stride = strides[i], padding = paddings[i];
    if (2 * padding > size) {
      throw rangeError(`padding ${show(paddings)} is more than half of the size ${show(sizes)}`);
    }
    const steps = (roundsUp ? Math.ceil : Math.floor)((length + 2 * padding - size) / stride);
    // No window may start in the padding after the axis.
    const count = Math.min(steps + 1, Math.ceil((length + padding) / stride));
    if (count < 1 || length === 0) throw misfit(`a window of shape ${show(sizes)} does not fit the input`);
    return { axis, length, size, stride: count === 1 ? size : stride, padding, count };
  });
}

/** The windows to take in each pass. Those that overlap go axis by axis, the last first, which is less work. */
export function passesOf(all: readonly Windows[]): (readonly Windows[])[] {
  return all.every(({ size, stride }) => size === stride) ? [all] : all.map((windows) => [windows]).reverse();
}

/** From the start of the first window to the end of the last. */
function spanOf({ size, stride, count }: Windows): number {
  return (count - 1) * stride + size;
}

function sliceAxes(t: Tensor, specs: readonly [axis: number, SliceSpec][]): Tensor {
  const byAxis = new Map(specs);
  return t.slice(...t.shape.map((_, axis) => byAxis.get(axis) ?? ":"));
}

/** `t` with some axes moved on by `shift`, which may be negative, and then cut or filled to `length`. */
export function framed(
  t: Tensor,
  frames: readonly { axis: number; shift: number; length: number }[],
  value: number,
): Tensor {
  const widths = t.shape.map(() => [0, 0]);
  const part = sliceAxes(
    t,
    frames.map(({ axis, shift, length }) => {
      const start = Math.max(-shift, 0), stop = Math.min(t.shape[axis], length - shift);
      widths[axis] = [shift + start, length - shift - stop];
      return [axis, { start, stop }];
    }),
  );
  return widths.flat().some(Boolean) ? part.pad(widths, { value }) : part;
}

/** What the windows cover of `x`, with `value` where they reach past it. */
export function covered(x: Tensor, pass: readonly Windows[], value: number): Tensor {
  return framed(
    x,
    pass.map((windows) => ({ axis: windows.axis, shift: windows.padding, length: spanOf(windows) })),
    value,
  );
}

/** For each place in a window, in row-major order, a view of the element that every window has there. */
export function placesOf(whole: Tensor, pass: readonly Windows[]): Tensor[] {
  return pass.reduce(
    (parts, { axis, size, stride, count }) =>
      parts.flatMap((part) =>
        Array.from(
          { length: size },
          (_, start) =>
            sliceAxes(part, [[axis, { start, stop: start + (count - 1) * stride + 1, step: stride }]]),
        )
      ),
    [whole],
  );
}

/** Up to this many elements in a window, a formula of views is quicker than a reduction. */
const FEW_PLACES = 16;

/** `shape` with each axis of the pass split in two. */
export function splitAxes(
  shape: Shape,
  pass: readonly Windows[],
  split: (windows: Windows, length: number) => number[],
): Shape {
  return shape.flatMap((length, axis) => {
    const windows = pass.find((windows) => windows.axis === axis);
    return windows ? split(windows, length) : length;
  });
}

/** Windows that abut and are not few, as a view with the axes along which each lies. Else nothing. */
export function tilesOf(
  whole: Tensor,
  pass: readonly Windows[],
): { tiles: Tensor; axis: number[] } | undefined {
  const places = pass.reduce((product, { size }) => product * size, 1);
  if (places <= FEW_PLACES || pass.some(({ size, stride }) => size !== stride)) return;
  const tiles = whole.reshape(splitAxes(whole.shape, pass, ({ count, size }) => [count, size]));
  return { tiles, axis: pass.map(({ axis }, i) => axis + i + 1) };
}
