// Runs a kernel that works on `ArrayBuffer`s, as a user's own and the reference's do.
import type { Backend } from "../../dispatch/backend.ts";
import type { Kernel, View } from "../../dispatch/kernel.ts";
import type { Kernel as OwnKernel } from "../../dispatch/registry.ts";
import type { Block } from "./runtime/block.ts";
import type { Cpu } from "./runtime/cpu.ts";
import type { CpuView } from "./kernels/define.ts";

/** The operands leave the arena for the call. The kernel sees `backend` as their owner. */
export function onArrayBuffers<Attributes>(
  kernel: Kernel<Attributes, ArrayBuffer>,
  backend: Backend<ArrayBuffer>,
): OwnKernel<Attributes, Block> {
  return ({ backend: cpu, inputs, outputs, attributes }) => {
    const storages = new Map<Block, View<ArrayBuffer>["storage"]>();
    const lend = (view: CpuView, how: "lend" | "bufferOf"): View<ArrayBuffer> => {
      const { byteLength, memory: block } = view.storage;
      if (!storages.has(block)) {
        storages.set(block, { backend, byteLength, memory: (cpu as Cpu)[how](block) });
      }
      return { ...view, storage: storages.get(block)! };
    };
    kernel({
      backend,
      inputs: inputs.map((input) => input.kind === "view" ? lend(input, "lend") : input),
      outputs: outputs.map((output) => lend(output, "bufferOf")),
      attributes,
    });
  };
}
