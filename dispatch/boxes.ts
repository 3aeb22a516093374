// Boxes of a row-major tensor, and which part of an assembly shows in each.
import { cutLayout, type Layout, rowMajorStrides, type Shape } from "./layout.ts";

/** For each axis, the first index and the one past the last. */
export type Box = readonly (readonly [start: number, stop: number])[];

export function wholeBox(shape: Shape): Box {
  return shape.map((length) => [0, length]);
}

function isEmpty(box: Box): boolean {
  return box.some(([start, stop]) => start >= stop);
}

export function intersect(a: Box, b: Box): Box | undefined {
  const box: Box = a.map(([start, stop], axis) => [Math.max(start, b[axis][0]), Math.min(stop, b[axis][1])]);
  return isEmpty(box) ? undefined : box;
}

/** What is left of `box` around `hole`. The outer axes are cut first, which keeps rows whole. */
function subtract(box: Box, hole: Box): Box[] {
  const common = intersect(box, hole);
  if (!common) return [box];
  return common.flatMap(([start, stop], axis) => {
    const rest = [...common.slice(0, axis), ...box.slice(axis)];
    return [rest.with(axis, [box[axis][0], start]), rest.with(axis, [stop, box[axis][1]])];
  }).filter((part) => !isEmpty(part));
}

export function cutToBox(layout: Layout, box: Box): Layout {
  return cutLayout(layout, box.map(([start, stop]) => ({ start, count: stop - start, step: 1 })));
}

export interface Placement {
  readonly box: Box;
  /** For each axis of the layout, the tensor's axis that it runs along, or -1 if it stays. */
  readonly axes: readonly number[];
}

/** Where a layout lies in a tensor of `shape`, if it is a box with its axes in any order, and perhaps broadcast. */
export function placementIn(shape: Shape, layout: Layout): Placement | undefined {
  const units = rowMajorStrides(shape), counts = shape.map(() => 1), axes: number[] = [];
  for (const [own, stride] of layout.strides.entries()) {
    const length = layout.shape[own], stays = length === 1 || stride === 0;
    const axis = stays ? -1 : units.findIndex((unit, i) => unit === stride && shape[i] > 1);
    if (!stays && (axis < 0 || axes.includes(axis))) return undefined;
    if (!stays) counts[axis] = length;
    axes.push(axis);
  }
  const box: Box = shape.map((length, axis) => {
    const start = Math.floor(layout.offset / units[axis]) % length;
    return [start, start + counts[axis]];
  });
  return box.every(([, stop], axis) => stop <= shape[axis]) ? { box, axes } : undefined;
}

/** A box of an assembly's output, all of which comes from one part. */
export interface Region {
  readonly box: Box;
  readonly part: number;
  readonly place: Placement;
}

/** Cuts a tensor into regions, given places that are filled in order. It is undefined if a place is no box. */
export function regionsOf(shape: Shape, places: readonly Layout[]): Region[] | undefined {
  let regions: Region[] = [];
  for (const [part, layout] of places.entries()) {
    if (layout.shape.includes(0)) continue;
    const place = placementIn(shape, layout);
    if (!place) return undefined;
    regions = regions.flatMap((region) => subtract(region.box, place.box).map((box) => ({ ...region, box })));
    regions.push({ box: place.box, part, place });
  }
  return regions;
}

/** A part's layout, already broadcast to its place, as if it went on over the whole output. Only its box is real. */
export function spreadOver(shape: Shape, { box, axes }: Placement, part: Layout): Layout {
  const strides = shape.map((_, axis) => part.strides[axes.indexOf(axis)] ?? 0);
  return {
    shape,
    strides,
    offset: box.reduce((at, [start], axis) => at - start * strides[axis], part.offset),
  };
}
