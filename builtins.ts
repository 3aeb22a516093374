// Registers the built-in backends, through the functions that any other backend would use.
import { Cpu, cpuFuser, cpuKernels, onArrayBuffers } from "./backends/cpu/mod.ts";
import { arrayBufferBackend, referenceBackend, referenceKernels } from "./backends/reference/mod.ts";
import { webgpuFuser, webgpuKernel, webgpuProvider } from "./backends/webgpu/provider.ts";
import { registerBackend, registerHost, useBackend } from "./dispatch/devices.ts";
import { registerFuser } from "./dispatch/graph/run.ts";
import type { Kernel as UserKernel } from "./dispatch/kernel.ts";
import { adaptLaterKernels, type Kernel, markBuiltIn, registerKernel } from "./dispatch/registry.ts";
import { stubs } from "./dispatch/stubs.ts";
import { mapValues } from "./dispatch/tables.ts";
import type * as primitives from "./ops/elementwise/primitives.ts";
import "./ops/complex/lower.ts";
import "./ops/display/install.ts";
import "./ops/methods.ts";

/** A built-in backend that lacks one of these kernels fails the type check. */
type AllKernels = Record<keyof typeof primitives | "chainRule" | "geluTanh" | keyof typeof stubs, unknown>;

function registerKernels(device: string, kernels: AllKernels): void {
  for (const [key, kernel] of Object.entries(kernels)) {
    registerKernel(stubs[key as keyof typeof stubs]?.name ?? key, device, kernel as Kernel);
  }
}

const cpuBackend = new Cpu(), cpuInJavaScript = arrayBufferBackend("cpu", "CPU (JavaScript, one thread)");

/** Makes a kernel that works on `ArrayBuffer`s fit for the CPU. */
function forCpu(kernel: unknown): Kernel<unknown> {
  return onArrayBuffers(kernel as UserKernel<unknown, ArrayBuffer>, cpuInJavaScript) as Kernel<unknown>;
}

markBuiltIn();
registerHost(cpuBackend);
registerKernels("cpu", cpuKernels((name) => forCpu(referenceKernels[name])));
registerFuser("cpu", cpuFuser);
adaptLaterKernels("cpu", forCpu);
registerBackend("webgpu", webgpuProvider);
registerKernels("webgpu", mapValues(referenceKernels, (_, name) => webgpuKernel(name)));
registerFuser("webgpu", webgpuFuser);
registerBackend("reference", { open: () => referenceBackend });
registerKernels("reference", referenceKernels);
// The reference needs no `init` to take tensors. The CPU goes last, and so stays the default.
useBackend(referenceBackend);
useBackend(cpuBackend);
