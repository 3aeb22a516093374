// The transpose of `slidingWindow`: each element of each window is added where it came from. It sums a skewed view
// of the windows, so those that are a broadcast or a fused formula are never stored.
import { apply } from "../core/apply.ts";
import { composite } from "../core/composite.ts";
import { type CompositePrimitive, viewPrimitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { filled } from "../create/filled.ts";
import { widen } from "../reduce/widen.ts";
import { concat } from "./joining.ts";
import { pad } from "./pad.ts";

/** Row `i` holds the `i`th of those antidiagonals of the last two axes that cross every column. */
const ANTIDIAGONALS = viewPrimitive(({ shape, strides, offset }) => {
  const [rows, columns] = shape.slice(-2), [down, across] = strides.slice(-2);
  return [{
    shape: shape.with(-2, rows - columns + 1),
    strides: strides.with(-1, across - down),
    offset: offset + (columns - 1) * down,
  }];
});

/** The corners of a band are stored, so it has at most so many columns. */
const BAND = 256;

/** Pads the axis that has `trailing` others after it. */
function padAxis(t: Tensor, trailing: number, widths: number[]): Tensor {
  return pad(t, t.shape.map((_, axis) => axis === t.ndim - 1 - trailing ? widths : [0, 0]));
}

/** The sum of each antidiagonal of matrices that are at least as tall as wide. */
function sumBand(band: Tensor): Tensor {
  const sums = (t: Tensor): Tensor => apply(ANTIDIAGONALS, [t], undefined)[0].sum(-1);
  const edge = band.shape.at(-1)! - 1;
  if (edge === 0) return sums(band);
  // `pad` has its operand stored. Without the copy that would be all of the windows.
  const corner = (rows: string, widths: number[]): Tensor =>
    sums(padAxis(band.slice("...", rows, ":").astype(band.dtype, { copy: true }), 1, widths));
  return concat([corner(`:${edge}`, [edge, 0]), sums(band), corner(`${-edge}:`, [0, edge])], -1);
}

/** `axis` counts the windows, and the last axis goes through each. */
export const OVERLAP_ADD: CompositePrimitive<{ axis: number }> = {
  kind: "composite",
  run: ([windows], { axis }) =>
    composite(() => {
      const { dtype, shape, storage: { backend } } = viewOf(windows),
        count = shape[axis],
        size = shape.at(-1)!;
      if (windows.size === 0) {
        return [filled(shape.slice(0, -1).with(axis, count + size - 1), 0, { dtype, backend })];
      }
      const matrices = widen(windows).moveaxis(axis, count < size ? -1 : -2), width = Math.min(count, size);
      let total = sumBand(matrices.slice("...", { stop: BAND }));
      for (let start = BAND; start < width; start += BAND) {
        const band = matrices.slice("...", { start, stop: start + BAND });
        total = padAxis(total, 0, [0, band.shape.at(-1)!]).add(padAxis(sumBand(band), 0, [start, 0]));
      }
      return [total.moveaxis(-1, axis).astype(dtype)];
    }),
};
