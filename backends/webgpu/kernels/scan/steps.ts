// The last stage of stream compaction: from a running count to the places where it rises.
import type { Kernel } from "../../../../dispatch/registry.ts";
import { returnIf, when } from "../../../../compiler/ir/control.ts";
import type { Binding, GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { defineKernel, WORKGROUP_SIZE } from "../define.ts";
import { withWorkspace } from "../workspace.ts";

const launch = defineKernel<null, { counts: Binding; places: Binding; size: number }>({
  name: () => "findSteps",
  build(k) {
    const counts = k.input("counts", "uint32", (args) => args.counts);
    const places = k.output("places", "uint32", (args) => args.places), at = k.globalThread();
    returnIf(at.ge(k.index("size", (args) => args.size)));
    const before = at.eq(0).select(0, counts.load(at.max(1).sub(1)));
    when(counts.load(at).ne(before), () => places.store(before, at));
  },
});

export const findSteps: Kernel<undefined, GpuMemory> = ({ backend, inputs, outputs: [output] }) =>
  withWorkspace(backend, (space) => {
    const counts = space.dense(inputs[0] as GpuView), [size] = counts.shape;
    const args = { counts: space.bind(counts), places: space.bind(output), size };
    launch(space.gpu, null, args, Math.ceil(size / WORKGROUP_SIZE));
  });
