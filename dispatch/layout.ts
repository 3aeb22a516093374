import { rangeError, show } from "./errors.ts";

/** The length of each axis. */
export type Shape = readonly number[];

/** Where a tensor's elements lie in its storage. Strides and the offset count elements. */
export interface Layout {
  /** The length of each axis. */
  readonly shape: Shape;
  /** The step along each axis: zero where it is broadcast, negative where it is reversed. */
  readonly strides: readonly number[];
  /** The place of the first element. */
  readonly offset: number;
}

/** Indices are int32, on the GPU too. */
export const MAX_ELEMENTS = 2 ** 31 - 1;
export const MAX_RANK = 32;

export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let axis = 0; axis < shape.length; axis++) size *= shape[axis];
  return size;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return true;
}

/** Refuses a shape past the limits of rank and size. */
export function checkLimits(shape: Shape): void {
  if (shape.length > MAX_RANK) {
    throw rangeError(`${shape.length} axes are more than the limit of ${MAX_RANK}`);
  }
  const size = sizeOf(shape);
  if (size > MAX_ELEMENTS || !(size > 0) && shape.some((length) => length > MAX_ELEMENTS)) {
    throw rangeError(`shape ${show(shape)} is past the limit of ${MAX_ELEMENTS} elements`);
  }
}

export function rowMajorStrides(shape: Shape): number[] {
  const strides = new Array<number>(shape.length);
  for (let axis = shape.length - 1, stride = 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

export function rowMajor(shape: Shape): Layout {
  return { shape, strides: rowMajorStrides(shape), offset: 0 };
}

/** Whether the elements lie one after another, last axis fastest. */
export function isRowMajor({ shape, strides }: Pick<Layout, "shape" | "strides">): boolean {
  for (let axis = shape.length - 1, stride = 1; axis >= 0; axis--) {
    if (shape[axis] !== 1 && strides[axis] !== stride) return false;
    stride *= shape[axis];
  }
  return true;
}

export function broadcastShapes(a: Shape, b: Shape): Shape {
  if (sameShape(a, b)) return a;
  const rank = Math.max(a.length, b.length);
  const shape = Array.from({ length: rank }, (_, axis) => {
    const [x, y] = [a[axis - rank + a.length] ?? 1, b[axis - rank + b.length] ?? 1];
    if (x !== y && x !== 1 && y !== 1) {
      throw rangeError(`shapes ${show(a)} and ${show(b)} do not broadcast`);
    }
    return x === 1 ? y : x;
  });
  checkLimits(shape);
  return shape;
}

/** The layout stretched to `shape`, which it must broadcast to. */
export function broadcastLayout(layout: Layout, shape: Shape): Layout {
  const added = shape.length - layout.shape.length;
  const strides = shape.map((length, axis) =>
    axis >= added && layout.shape[axis - added] === length ? layout.strides[axis - added] : 0
  );
  return { shape, strides, offset: layout.offset };
}

export function permuteLayout({ shape, strides, offset }: Layout, axes: readonly number[]): Layout {
  return { shape: axes.map((axis) => shape[axis]), strides: axes.map((axis) => strides[axis]), offset };
}

/** What becomes of the next axis: one index of it, or a range within it. `null` is a new axis of length 1. */
export type Cut = number | { readonly start: number; readonly count: number; readonly step: number } | null;

/** The cuts that take all of a shape. */
export function wholeCuts(shape: Shape): Cut[] {
  const cuts = new Array<Cut>(shape.length);
  for (let axis = 0; axis < shape.length; axis++) cuts[axis] = { start: 0, count: shape[axis], step: 1 };
  return cuts;
}

/** The part of a layout that `cuts` select. They name every axis. */
export function cutLayout(layout: Layout, cuts: readonly Cut[]): Layout {
  const shape: number[] = [], strides: number[] = [];
  let offset = layout.offset, axis = 0;
  for (const cut of cuts) {
    if (cut === null) {
      shape.push(1);
      strides.push(0);
    } else if (typeof cut === "number") offset += cut * layout.strides[axis++];
    else {
      const stride = layout.strides[axis++];
      offset += cut.start * stride;
      shape.push(cut.count);
      strides.push(cut.step * stride + 0);
    }
  }
  checkLimits(shape);
  return { shape, strides, offset };
}

/** The same elements in row-major order under another shape, or undefined where no strides can say that. */
export function reshapeLayout(layout: Layout, shape: Shape): Layout | undefined {
  if (sizeOf(shape) === 0) return rowMajor(shape);
  const strides = new Array<number>(shape.length);
  // From the last axis, new axes are cut out of runs of old axes that step evenly.
  let old = layout.shape.length - 1, run = 1, stride = 1;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    for (; run % shape[axis] !== 0; old--) {
      if (layout.shape[old] === 1) continue;
      if (run === 1) stride = layout.strides[old];
      else if (layout.strides[old] !== stride * run) return undefined;
      run *= layout.shape[old];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    run /= shape[axis];
  }
  return { shape, strides, offset: layout.offset };
}

/** The order of axes that undoes a transpose by `order`. */
export function inverseOrder(order: readonly number[]): number[] {
  return order.map((_, axis) => order.indexOf(axis));
}
