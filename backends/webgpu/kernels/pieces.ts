// Cuts work into pieces that each fit a binding.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { rowMajor, sizeOf } from "../../../dispatch/layout.ts";
import { viewOver } from "../../../dispatch/view.ts";
import type { Access, GpuView } from "./access.ts";
import type { Workspace } from "./workspace.ts";

export interface Piece {
  /** The number of its first element, and how many it has. */
  readonly start: number;
  readonly size: number;
  readonly accesses: readonly Access[];
}

/** The views are dense and of one size. Pieces start at multiples of `step`, itself a multiple of 256 bytes. */
export function piecesOf(space: Workspace, views: readonly GpuView[], step: number): Piece[] {
  const total = sizeOf(views[0].shape), width = Math.max(...views.map(({ dtype }) => DTYPES[dtype].bytes));
  const most = Math.max(1, Math.floor(space.gpu.abilities.maxBindingBytes / width / step)) * step;
  return Array.from({ length: Math.ceil(total / most) }, (_, i) => {
    const start = i * most, size = Math.min(most, total - start);
    const accesses = views.map((view) => space.bind({ ...view, ...rowMajor([size]), offset: start }));
    return { start, size, accesses };
  });
}

/** Cuts an axis in two, at a multiple of `unit`. If it is -1 or has one element, both halves are the whole. */
export function halves(view: GpuView, axis: number, unit = 1): GpuView[] {
  if (axis < 0 || view.shape[axis] === 1) return [view, view];
  const { storage, dtype, shape, strides, offset } = view, cut = Math.ceil(shape[axis] / unit / 2) * unit;
  return [[0, cut], [cut, shape[axis] - cut]].map(([start, length]) =>
    viewOver(storage, dtype, {
      shape: shape.with(axis, length),
      strides,
      offset: offset + start * strides[axis],
    })
  );
}
