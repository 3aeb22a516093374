// The kernels that count and place elements.
import type { Kernel } from "../../../dispatch/registry.ts";
import type { AssemblyAttributes } from "../../../dispatch/stubs.ts";
import { viewOver } from "../../../dispatch/view.ts";
import { splitToFit } from "../../../dispatch/windows.ts";
import { repeat, returnIf } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import { Program } from "../../../compiler/program.ts";
import { astype } from "../../../compiler/rules/arithmetic.ts";
import type { Job } from "../../../compiler/target.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { type Access, accessOf, type GpuView } from "./access.ts";
import { defineKernel, WORKGROUP_SIZE } from "./define.ts";
import { runTogether } from "./together.ts";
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
  // Neighbouring parts of one scalar, such as the borders of a `pad`, share a dispatch: their order makes no odds.
  const fills: Job<GpuView>[] = [];
  attributes.places.forEach((place, i) => {
    const input = inputs[i], next = inputs[i + 1], window = viewOver(output.storage, output.dtype, place);
    const isIdle = place.shape.includes(0) || input.kind === "view" && input.storage === output.storage;
    if (input.kind === "view") return isIdle || copyInto(input, window);
    const program = new Program(), results = [astype(program, [input], output.dtype)];
    if (!isIdle) fills.push({ program, inputs: [], results, outputs: [window] });
    const goesOn = next?.kind === "scalar" && next.dtype === input.dtype &&
      Object.is(next.value, input.value);
    if (!goesOn && fills.length > 0) runTogether(fills.splice(0));
  });
};
