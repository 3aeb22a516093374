// The backends that the suites and `verify` compare with the reference. A new one needs only an entry here.
import type { Backend } from "../../dispatch/backend.ts";
import { backendFor, useBackend } from "../../dispatch/devices.ts";
import { init } from "../../mod.ts";
import { gpuBackend, type GpuSettings } from "./gpu_backends.ts";

/** A device as tests see it. Each has two modes, native and portable. */
export interface Tested {
  readonly device: string;
  /** Whether kernels take so long to compile that tests must take variants and modes in turn. */
  readonly compilesSlowly: boolean;
  /** Makes the instance for these settings the default. Only a GPU heeds more of them than `portable`. */
  use(settings?: GpuSettings): Promise<Backend>;
}

function throughInit(device: string): Tested {
  return {
    device,
    compilesSlowly: false,
    use: async ({ portable = false } = {}) => backendFor(await init(device, { portable })),
  };
}

export const REFERENCE: Tested = throughInit("reference");

export const CPU: Tested = throughInit("cpu");

export const WEBGPU: Tested = {
  device: "webgpu",
  compilesSlowly: true,
  async use(settings) {
    const gpu = await gpuBackend(settings);
    useBackend(gpu);
    return gpu;
  },
};

export const BACKENDS: readonly Tested[] = [CPU, WEBGPU];

/** Where a case for `device` keeps its CPU tensors. The reference keeps its own, so that it runs no other's kernel. */
export function hostBeside(device: string): string {
  return device === REFERENCE.device ? device : CPU.device;
}
