// Copies each input to its place in the output.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { isRowMajor, type Layout, sameShape, type Shape, sizeOf } from "../../../dispatch/layout.ts";
import type { AssemblyAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { CpuKernel, CpuView } from "./define.ts";
import { copyInto } from "./map.ts";

/** Below this size, more launches cost more than the elements that they spare. */
const MIN_SPARED = 2 ** 17;

/** The parts of `whole` around `box`, if that is a large slice of it without steps. */
function around(whole: Layout, box: Layout | undefined): Box[] | undefined {
  if (!box || sizeOf(box.shape) < MIN_SPARED || !sameShape(box.strides, whole.strides)) return undefined;
  const { shape, strides } = whole, parts: Box[] = [];
  const corner = shape.map((length, axis) => Math.floor(box.offset / strides[axis]) % length);
  let rest: Box = { starts: shape.map(() => 0), shape };
  for (const [axis, start] of corner.entries()) {
    const end = start + box.shape[axis];
    if (end > shape[axis]) return undefined;
    const cut = (from: number, to: number): Box => ({
      starts: rest.starts.with(axis, from),
      shape: rest.shape.with(axis, to - from),
    });
    parts.push(cut(0, start), cut(end, shape[axis]));
    rest = cut(start, end);
  }
  return parts;
}

/** The elements from some coordinates on. */
interface Box {
  readonly starts: readonly number[];
  readonly shape: Shape;
}

function inBox(view: CpuView, { starts, shape }: Box): CpuView {
  return {
    ...view,
    shape,
    offset: starts.reduce((at, start, axis) => at + start * view.strides[axis], view.offset),
  };
}

/** So few elements are copied sooner than a kernel is launched. */
const MAX_UNLAUNCHED = 1024;

function isPlainCopy(from: CpuView, to: CpuView): boolean {
  const size = sizeOf(to.shape);
  return size > 0 && size <= MAX_UNLAUNCHED && from.dtype === to.dtype && sizeOf(from.shape) === size &&
    isRowMajor(from) && isRowMajor(to);
}

function copyBytes(from: CpuView, to: CpuView): void {
  const cpu = to.storage.backend as Cpu, { bytes } = DTYPES[to.dtype], start = from.offset * bytes;
  cpu.admit([to.storage.memory]);
  const source = cpu.bytesOf(from.storage.memory).subarray(start, start + sizeOf(to.shape) * bytes);
  cpu.bytesOf(to.storage.memory).set(source, to.offset * bytes);
}

export const assemble: CpuKernel<AssemblyAttributes> = (
  { inputs, outputs: [output], attributes: { places } },
) =>
  places.forEach((place, i) => {
    const input = inputs[i], to = viewOver(output.storage, output.dtype, place);
    if (input.kind === "view" && isPlainCopy(input, to)) return copyBytes(input, to);
    // What the next input will overwrite need not be copied.
    const isWhole = input.kind === "view" &&
      [input, place].every(({ shape }) => sameShape(shape, output.shape));
    const parts = isWhole && isRowMajor(place) && around(place, places[i + 1]);
    const copies = parts
      ? parts.map((part) => [inBox(input, part), inBox(to, part)])
      : [[input, to] as const];
    for (const [from, into] of copies) if (!into.shape.includes(0)) copyInto(from, into);
  });
