import type { Layout, Shape } from "../../dispatch/layout.ts";
import { planIteration } from "../../dispatch/plan.ts";

/** A copy of a layout, and nothing else of the view that it may be, with no stride on an axis of length 1. */
export function plainLayout({ shape, strides, offset }: Layout): Layout {
  return { shape, strides: strides.map((stride, axis) => shape[axis] === 1 ? 0 : stride), offset };
}

/**
 * Pushes a view through an elementwise op. `view` lies over the op's dense `output`; the result lies over the
 * op's `input` and visits the elements that those were computed from. It is undefined where no strides can
 * say that, as when a reshape joins axes along which the input does not step evenly.
 */
export function pushThrough(view: Layout, output: Layout, input: Layout): Layout | undefined {
  const { shape: lengths, walks: [dense, wanted] } = planIteration([output, input]);
  const start = lengths.map((length, k) => Math.floor(view.offset / dense.strides[k]) % length);
  const least = [...start], most = [...start], strides: number[] = [];
  for (const [axis, stride] of plainLayout(view).strides.entries()) {
    const k = dense.strides.findIndex((unit) => unit <= Math.abs(stride)),
      step = k < 0 ? 0 : stride / dense.strides[k];
    if (!Number.isInteger(step)) return undefined;
    if (step !== 0) (step < 0 ? least : most)[k] += step * (view.shape[axis] - 1);
    strides.push(step === 0 ? 0 : step * wanted.strides[k] + 0);
  }
  if (lengths.some((length, k) => least[k] < 0 || most[k] >= length)) return undefined;
  return {
    shape: view.shape,
    strides,
    offset: start.reduce((at, index, k) => at + index * wanted.strides[k], wanted.offset),
  };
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
