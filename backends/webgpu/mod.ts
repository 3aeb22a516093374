// The WebGPU backend: how to open it, and its kernels.
import type { Kernel } from "../../dispatch/registry.ts";
import type { Kernels } from "../../dispatch/stubs.ts";
import { mapValues } from "../../dispatch/tables.ts";
import { attention } from "./kernels/attention/mod.ts";
import { fft } from "./kernels/fft/mod.ts";
import { gather } from "./kernels/gather.ts";
import { linalgKernels } from "./kernels/linalg/mod.ts";
import { elementwiseKernel } from "./kernels/map.ts";
import { assemble, iota } from "./kernels/movement.ts";
import { convolve } from "./kernels/matmul/convolve.ts";
import { matmul } from "./kernels/matmul/mod.ts";
import { sliceFrom, withFrom } from "./kernels/positions.ts";
import { randomWords } from "./kernels/random.ts";
import { reductionKernel } from "./kernels/reduce/mod.ts";
import * as reducers from "../../compiler/reducers.ts";
import { sortKernels } from "./kernels/sort/mod.ts";
import { scanKernel } from "./kernels/scan/mod.ts";
import { findSteps } from "./kernels/scan/steps.ts";
import { scatter } from "./kernels/scatter/mod.ts";
import { sumByIndex } from "./kernels/sum_by_index/mod.ts";
import type { Settings } from "./runtime/abilities.ts";
import { openDevice } from "./runtime/adapter.ts";
import type { GpuMemory } from "./runtime/buffers.ts";
import { watch } from "./runtime/faults.ts";
import { Gpu } from "./runtime/gpu.ts";
import { runSelfTests } from "./self_test.ts";
import { FUSER, RULES } from "./target.ts";

export async function openWebGpu(settings: Settings = {}): Promise<Gpu> {
  const opened = await openDevice(settings);
  let gpu!: Gpu;
  const fault = await watch(
    opened.device,
    "open",
    () => gpu = new Gpu(opened, { kernels: KERNELS, fuser: FUSER }),
  ).settled;
  if (fault) {
    opened.device.destroy();
    throw fault;
  }
  await runSelfTests(gpu, settings.portable ?? false);
  if (gpu.lost) throw new Error("The GPU failed to open: it was lost at once");
  return gpu;
}

export const KERNELS: Record<keyof typeof RULES, Kernel<undefined, GpuMemory>> & Kernels<GpuMemory> = {
  ...mapValues(RULES, elementwiseKernel),
  ...mapValues(reducers, reductionKernel),
  matmul,
  convolve,
  fft,
  attention,
  attentionGradient: attention,
  ...linalgKernels,
  ...sortKernels,
  assemble,
  interleave: assemble,
  gather,
  sliceFrom,
  withFrom,
  iota,
  cumsum: scanKernel("cumsum"),
  cumprod: scanKernel("cumprod"),
  cummax: scanKernel("cummax"),
  cummin: scanKernel("cummin"),
  findSteps,
  scatter,
  sumByIndex,
  randomWords,
};
