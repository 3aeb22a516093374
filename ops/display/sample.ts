// Picks the elements that are shown of a tensor, so that only those are fetched.
import { DTYPES } from "../../dispatch/dtype.ts";
import { isRecording } from "../../dispatch/graph/recording.ts";
import { isRowMajor, type Shape, sizeOf } from "../../dispatch/layout.ts";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import { type View, viewOver } from "../../dispatch/view.ts";
import { copyView } from "../core/read_view.ts";

/** A tensor of more elements than this shows only both ends of each long axis. */
const THRESHOLD = 1000;
/** With many short axes even the ends are too many to show. */
const MAX_SHOWN = 10_000;

export interface Sample {
  /** The elements at both ends of each abridged axis, as a view with an extra axis for each. */
  readonly view: View;
  /** How many are shown along each axis. */
  readonly shape: Shape;
}

export function sampleOf(view: View, edge: number): Sample | undefined {
  const large = sizeOf(view.shape) > THRESHOLD;
  const axes = view.shape.map((length, axis) => {
    const stride = view.strides[axis];
    if (!large || length <= 2 * edge) return { shape: [length], strides: [stride] };
    return { shape: [2, edge], strides: [(length - edge) * stride, stride] };
  });
  const shape = axes.map((axis) => sizeOf(axis.shape));
  if (sizeOf(shape) > MAX_SHOWN) return undefined;
  const layout = {
    shape: axes.flatMap((a) => a.shape),
    strides: axes.flatMap((a) => a.strides),
    offset: view.offset,
  };
  return { view: viewOver(view.storage, view.dtype, layout), shape };
}

/** A view's values, if its backend can give them without a wait. */
export function valuesNow(view: View): ArrayLike<number | bigint> | undefined {
  const { backend } = view.storage, width = DTYPES[view.dtype].bytes, size = sizeOf(view.shape);
  if (size === 0) return [];
  const read = backend.readNow ?? backend.tryReadNow;
  if (!read || isRecording()) return undefined;
  const dense = isRowMajor(view) ? view : copyView(view);
  try {
    const bytes = read.call(backend, dense.storage.memory, dense.offset * width, size * width);
    return bytes && decodeElements(bytes, view.dtype);
  } finally {
    if (dense !== view) dense.storage.release();
  }
}
