// Copies each input to its place in the output.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { cutToBox, regionsOf } from "../../../dispatch/boxes.ts";
import { isRowMajor, sameShape, sizeOf } from "../../../dispatch/layout.ts";
import type { AssemblyAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { CpuKernel, CpuView } from "./define.ts";
import { copyInto } from "./map.ts";

/** Below this size, more launches cost more than the elements that they spare. */
const MIN_SPARED = 2 ** 17;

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
    const regions = isWhole && isRowMajor(place) && sizeOf(places[i + 1]?.shape ?? []) >= MIN_SPARED &&
      regionsOf(output.shape, [place, places[i + 1]]);
    if (!regions) return void (place.shape.includes(0) || copyInto(input, to));
    for (const { box } of regions.filter(({ part }) => part === 0)) {
      const [from, into] = [input, to].map((view) => viewOver(view.storage, view.dtype, cutToBox(view, box)));
      copyInto(from, into);
    }
  });
