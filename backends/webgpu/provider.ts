// The WebGPU backend as the registry sees it. The rest is loaded when a device opens, since many programs open none.
import type { BackendProvider } from "../../dispatch/backend.ts";
import type { Fuser } from "../../dispatch/graph/run.ts";
import type { Kernel } from "../../dispatch/registry.ts";
import { isSoftware, requestAdapter } from "./runtime/adapter.ts";
import type { Gpu } from "./runtime/gpu.ts";

export const webgpuProvider: BackendProvider = {
  open: async (options) => await (await import("./mod.ts")).openWebGpu(options),
  async isPreferred() {
    const adapter = await requestAdapter().catch(() => undefined);
    return adapter !== undefined && !isSoftware(adapter);
  },
};

export function webgpuKernel(name: keyof typeof import("./mod.ts").KERNELS): Kernel<never> {
  return (work) => (work.backend as Gpu).code.kernels[name](work as never);
}

export const webgpuFuser: Fuser = {
  plan: (gpu: Gpu, outline) => gpu.code.fuser.plan(gpu, outline),
  memorize: (gpu: Gpu, ...rest) => gpu.code.fuser.memorize(gpu, ...rest),
  watch: (gpu: Gpu, report, run) => gpu.code.fuser.watch(gpu, report, run),
};
