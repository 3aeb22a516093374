// Copies each input to its place in the output.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { type Cut, cutLayout, isRowMajor, type Layout, sameShape, sizeOf } from "../../../dispatch/layout.ts";
import type { AssemblyAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { CpuKernel, CpuView } from "./define.ts";
import { copyInto } from "./map.ts";

/** Below this size, more launches cost more than the elements that they spare. */
const MIN_SPARED = 2 ** 17;

/** The cuts that give the parts of `whole` around `box`, if that is a large slice of it without steps. */
function around(whole: Layout, box: Layout | undefined): Cut[][] | undefined {
  if (!box || sizeOf(box.shape) < MIN_SPARED || !sameShape(box.strides, whole.strides)) return undefined;
  const range = (start: number, end: number): Cut => ({ start, count: end - start, step: 1 });
  const parts: Cut[][] = [], rest = whole.shape.map((length) => range(0, length));
  for (const [axis, length] of whole.shape.entries()) {
    const start = Math.floor(box.offset / whole.strides[axis]) % length, end = start + box.shape[axis];
    if (end > length) return undefined;
    parts.push(rest.with(axis, range(0, start)), rest.with(axis, range(end, length)));
    rest[axis] = range(start, end);
  }
  return parts;
}

function cutView(view: CpuView, cuts: readonly Cut[]): CpuView {
  return viewOver(view.storage, view.dtype, cutLayout(view, cuts));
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
    if (input.kind === "view" && input.storage === output.storage) return;
    if (input.kind === "view" && isPlainCopy(input, to)) return copyBytes(input, to);
    // What the next input will overwrite need not be copied.
    const isWhole = input.kind === "view" &&
      [input, place].every(({ shape }) => sameShape(shape, output.shape));
    const parts = isWhole && isRowMajor(place) && around(place, places[i + 1]);
    const copies = parts
      ? parts.map((part) => [cutView(input, part), cutView(to, part)])
      : [[input, to] as const];
    for (const [from, into] of copies) if (!into.shape.includes(0)) copyInto(from, into);
  });
