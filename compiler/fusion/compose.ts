import type { Layout, Shape } from "../../dispatch/layout.ts";
import { planIteration } from "../../dispatch/plan.ts";

/** A copy of a layout, and nothing else of the view that it may be, with no stride on an axis of length 1. */
export function plainLayout({ shape, strides, offset }: Layout): Layout {
  return { shape, strides: strides.map((stride, axis) => shape[axis] === 1 ? 0 : stride), offset };
}

/** A stride as a step along one of the axes whose strides are `units`. That step may be a fraction. */
function alongOneAxis(stride: number, units: readonly number[]): number[] {
  const axis = units.findIndex((unit) => unit <= Math.abs(stride));
  return units.map((unit, k) => k === axis ? stride / unit : 0);
}

/** A stride as short steps along several axes at once, as a diagonal takes. */
function alongNearest(stride: number, units: readonly number[]): number[] {
  return units.map((unit) => {
    const step = Math.sign(stride) * Math.round(Math.abs(stride) / unit);
    stride -= step * unit;
    return step;
  });
}

/**
 * Pushes a view through an elementwise op. `view` lies over the op's dense `output`; the result lies over the
 * op's `input` and visits the elements that those were computed from. It is undefined where no strides can
 * say that, as when a reshape joins axes along which the input does not step evenly.
 */
export function pushThrough(view: Layout, output: Layout, input: Layout): Layout | undefined {
  const { shape: lengths, walks: [dense, wanted] } = planIteration([output, input]);
  const start = lengths.map((length, k) => Math.floor(view.offset / dense.strides[k]) % length);
  const placeOf = (steps: readonly number[]): number =>
    steps.reduce((at, step, k) => at + step * wanted.strides[k], 0);
  for (const split of [alongOneAxis, alongNearest]) {
    const moves = plainLayout(view).strides.map((stride) => split(stride, dense.strides));
    const staysWithin = lengths.every((length, k) => {
      let least = start[k], most = start[k];
      moves.forEach((steps, axis) => {
        const reach = steps[k] * (view.shape[axis] - 1);
        if (reach < 0) least += reach;
        else most += reach;
      });
      return least >= 0 && most < length;
    });
    if (staysWithin && moves.every((steps) => steps.every(Number.isInteger))) {
      return { shape: view.shape, strides: moves.map(placeOf), offset: wanted.offset + placeOf(start) };
    }
  }
  return undefined;
}

/** Lays a value with one element for each result of a reduction over the reduction's whole shape, if it is one. */
export function stretchResults(output: Layout, shape: Shape, axes: readonly number[]): Layout | undefined {
  const own = output.shape.flatMap((length, axis) => length === 1 ? [] : axis);
  const kept = shape.flatMap((length, axis) => length === 1 || axes.includes(axis) ? [] : axis);
  if (own.length !== kept.length || own.some((axis, i) => output.shape[axis] !== shape[kept[i]])) {
    return undefined;
  }
  return {
    shape,
    strides: shape.map((_, axis) => kept.includes(axis) ? output.strides[own[kept.indexOf(axis)]] : 0),
    offset: 0,
  };
}

/** Whether a view goes far along a diagonal of a dense `output`. */
export function isSkewed({ shape, strides }: Layout, output: Layout): boolean {
  const units = plainLayout(output).strides.filter(Boolean).sort((a, b) => b - a);
  return strides.some((stride, axis) =>
    shape[axis] > 2 && alongNearest(stride, units).filter(Boolean).length > 1
  );
}
