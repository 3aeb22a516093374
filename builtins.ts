// Registers the built-in backends, through the functions that any other backend would use.
import { arrayBufferBackend, referenceBackend, referenceKernels } from "./backends/reference/mod.ts";
import { webgpuFuser, webgpuKernels, webgpuProvider } from "./backends/webgpu/mod.ts";
import { registerBackend, registerHost, useBackend } from "./dispatch/devices.ts";
import { registerFuser } from "./dispatch/graph/run.ts";
import { type Kernel, markBuiltIn, registerKernel } from "./dispatch/registry.ts";
import type { stubs } from "./dispatch/stubs.ts";
import type * as primitives from "./ops/elementwise/primitives.ts";
import "./ops/display/install.ts";
import "./ops/methods.ts";

/** A built-in backend that lacks one of these kernels fails the type check. */
type AllKernels = Record<keyof typeof primitives | keyof typeof stubs, unknown>;

function registerKernels(device: string, kernels: AllKernels): void {
  for (const [name, kernel] of Object.entries(kernels)) registerKernel(name, device, kernel as Kernel);
}

const cpuBackend = arrayBufferBackend("cpu", "CPU (JavaScript, one thread)");

markBuiltIn();
registerHost(cpuBackend);
registerKernels("cpu", referenceKernels);
registerBackend("webgpu", webgpuProvider);
registerKernels("webgpu", webgpuKernels);
registerFuser("webgpu", webgpuFuser);
registerBackend("reference", { open: () => referenceBackend });
registerKernels("reference", referenceKernels);
// The reference needs no `init` to take tensors. The CPU goes last, and so stays the default.
useBackend(referenceBackend);
useBackend(cpuBackend);
