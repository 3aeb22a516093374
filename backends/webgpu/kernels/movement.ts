// The kernels that count and place elements.
import type { Kernel } from "../../../dispatch/registry.ts";
import type { AssemblyAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import { splitToFit } from "../../../dispatch/windows.ts";
import { repeat, returnIf } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { type Access, accessOf } from "./access.ts";
import { defineKernel, WORKGROUP_SIZE } from "./define.ts";
import { copyInto } from "./workspace.ts";

const LANES = 4;

const launchIota = defineKernel<null, { output: Access; first: number; threads: number }>({
  name: () => "iota_int32",
  build(k) {
    const thread = k.globalThread(), values = localArray("uint32", LANES);
    returnIf(thread.ge(k.index("threads", (args) => args.threads)));
    const first = k.index("first", (args) => args.first).add(thread.mul(LANES));
    repeat(LANES, (lane) => values.store(lane, first.add(lane)));
    const vector = k.index("firstVector", (args) => args.output.offset / LANES).add(thread);
    k.output("output", "uint32", (args) => args.output).storeVector(vector, values);
  },
});

export const iota: Kernel<undefined, GpuMemory> = ({ backend, outputs: [view] }) => {
  const gpu = backend as Gpu, whole = { shape: view.shape, walks: [view] };
  for (const { shape, walks: [walk] } of splitToFit(whole, [4], gpu.abilities.maxBindingBytes)) {
    const threads = Math.ceil(shape[0] / LANES), output = accessOf(gpu, view, shape, walk);
    launchIota(gpu, null, { output, first: walk.offset, threads }, Math.ceil(threads / WORKGROUP_SIZE));
  }
};

export const assemble: Kernel<AssemblyAttributes, GpuMemory> = (
  { inputs, outputs: [output], attributes },
) => {
  attributes.places.forEach((place, i) => {
    const input = inputs[i], isThere = input.kind === "view" && input.storage === output.storage;
    if (!place.shape.includes(0) && !isThere) copyInto(input, viewOver(output.storage, output.dtype, place));
  });
};
