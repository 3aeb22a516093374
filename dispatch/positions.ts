// A window is a slice whose starts are tensors. Here is what all its kernels share, and those of the host.
import { rangeError } from "./errors.ts";
import { cutLayout, type Layout, rowMajor, type Shape, sizeOf } from "./layout.ts";
import type { Kernel } from "./registry.ts";
import type { AssemblyAttributes, Kernels, Span } from "./stubs.ts";
import { type Operand, readScalar, type View, viewOver } from "./view.ts";

export function windowShape(region: Shape, spans: readonly Span[]): Shape {
  return spans.reduce((shape, { axis, length }) => shape.with(axis, length), region);
}

/** The greatest start of each span. */
export function lastStarts(region: Shape, spans: readonly Span[]): number[] {
  return spans.map(({ axis, length }) => region[axis] - length);
}

/** A start is negative, or past its `last`. A GPU cannot tell which start, nor its value. */
export function startError(lasts: readonly number[], start?: number | bigint): RangeError {
  const which = start === undefined ? "a start" : `start ${start}`;
  const ranges = lasts.map((last) => `from 0 to ${last}`).join(" and ");
  return rangeError(`${which} is out of range: the slice fits if it starts ${ranges}`);
}

/** Reads and checks the starts, and gives the window's layout. */
function placeWindow(region: Layout, spans: readonly Span[], starts: readonly Operand[]): Layout {
  let { offset } = region;
  lastStarts(region.shape, spans).forEach((last, i) => {
    const start = readScalar(starts[i] as View).value;
    if (start < 0 || start > last) throw startError([last], start);
    offset += Number(start) * region.strides[spans[i].axis];
  });
  return { shape: windowShape(region.shape, spans), strides: region.strides, offset };
}

/** The kernels of a backend whose memory the host can read at once. Its `assemble` does the copying. */
export function hostPositionKernels<Memory>(
  assemble: Kernel<AssemblyAttributes, Memory>,
): Pick<Kernels<Memory>, "sliceFrom" | "withFrom"> {
  return {
    sliceFrom({ backend, inputs: [first, ...starts], outputs, attributes: { spans } }) {
      const source = first as View<Memory>, window = placeWindow(source, spans, starts);
      if (sizeOf(window.shape) === 0) return;
      const inputs = [viewOver(source.storage, source.dtype, window)];
      assemble({ backend, inputs, outputs, attributes: { places: [rowMajor(window.shape)] } });
    },
    withFrom({ backend, inputs: [first, value, ...starts], outputs, attributes: { cuts, spans } }) {
      const target = first as View<Memory>, whole = rowMajor(target.shape);
      const window = placeWindow(cutLayout(whole, cuts), spans, starts);
      if (sizeOf(target.shape) === 0) return;
      const skipped = target.storage === outputs[0].storage ? 1 : 0;
      const inputs = [target, value].slice(skipped), places = [whole, window].slice(skipped);
      assemble({ backend, inputs, outputs, attributes: { places } });
    },
  };
}
