// The CPU backend: generated WebAssembly, with SIMD and threads.
import { hostPositionKernels } from "../../dispatch/positions.ts";
import type { Kernels } from "../../dispatch/stubs.ts";
import { mapValues } from "../../dispatch/tables.ts";
import { assemble } from "./kernels/assemble.ts";
import { attention } from "./kernels/attention/mod.ts";
import { type CpuKernel, DECLINED } from "./kernels/define.ts";
import { fft } from "./kernels/fft/mod.ts";
import { gather } from "./kernels/gather.ts";
import { iota, randomWords } from "./kernels/generate.ts";
import { linalgKernels } from "./kernels/linalg/mod.ts";
import { elementwiseKernel } from "./kernels/map.ts";
import { convolve } from "./kernels/matmul/convolve.ts";
import { matmul } from "./kernels/matmul/mod.ts";
import { reductionKernel } from "./kernels/reduce/mod.ts";
import { findSteps, scanKernel } from "./kernels/scan.ts";
import { scatter } from "./kernels/scatter.ts";
import { sortKernels } from "./kernels/sort/mod.ts";
import { sumByIndex } from "./kernels/sum_by_index.ts";
import { REDUCERS } from "./reducers.ts";
import { RULES } from "./rules.ts";
import type { Block } from "./runtime/block.ts";

export { onArrayBuffers } from "./array_buffers.ts";
export { Cpu } from "./runtime/cpu.ts";
export { cpuFuser } from "./target.ts";

const KERNELS: Record<keyof typeof RULES, CpuKernel> & Kernels<Block> = {
  ...mapValues(RULES, elementwiseKernel),
  ...mapValues(REDUCERS, reductionKernel),
  ...linalgKernels,
  ...sortKernels,
  ...hostPositionKernels(assemble),
  assemble,
  interleave: assemble,
  attention,
  attentionGradient: attention,
  convolve,
  cummax: scanKernel("cummax"),
  cummin: scanKernel("cummin"),
  cumprod: scanKernel("cumprod"),
  cumsum: scanKernel("cumsum"),
  fft,
  findSteps,
  gather,
  iota,
  matmul,
  randomWords,
  scatter,
  sumByIndex,
};

type Name = keyof typeof KERNELS;

/** The kernels. `fallback` gives the one that takes a call if WebAssembly cannot. */
export function cpuKernels(fallback: (name: Name) => CpuKernel<never>): Record<Name, CpuKernel<never>> {
  return mapValues<Name, CpuKernel<never>, CpuKernel<never>>(KERNELS, (kernel, name) => (work) => {
    try {
      kernel(work);
    } catch (error) {
      if (error !== DECLINED) throw error;
      fallback(name)(work);
    }
  });
}
