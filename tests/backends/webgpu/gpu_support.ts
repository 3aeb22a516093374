import "../../../mod.ts";
import { openWebGpu } from "../../../backends/webgpu/mod.ts";
import type { Settings, Stats } from "../../../backends/webgpu/runtime/abilities.ts";
import type { Gpu } from "../../../backends/webgpu/runtime/gpu.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { gpuTest } from "../../support/gpu_test.ts";

/** Runs a test natively and portably, each time on a new backend that is the default. */
export function onFreshGpu(name: string, fn: (gpu: Gpu, settings: Settings) => void | Promise<void>): void {
  for (const portable of [false, true]) {
    gpuTest(`${name} (${portable ? "portable" : "native"})`, async () => {
      const gpu = await openWebGpu({ portable });
      useBackend(gpu);
      try {
        await fn(gpu, { portable });
      } finally {
        gpu.queue.flush();
        gpu.pool.trim(0);
      }
    });
  }
}

/** What a backend makes while `work` runs. */
export async function spent(gpu: Gpu, work: () => unknown): Promise<Stats> {
  const before = { ...gpu.stats };
  await work();
  const entries = Object.entries(gpu.stats).map((
    [name, count],
  ) => [name, count - before[name as keyof Stats]]);
  return Object.fromEntries(entries) as Stats;
}

/** Changes the first argument of the next call of a method. */
export function tamperOnce<T>(target: object, method: string, change: (argument: T) => T): void {
  const methods = target as Record<string, (...args: unknown[]) => unknown>, original = methods[method];
  methods[method] = (first, ...rest) => {
    delete methods[method];
    return original.call(target, change(first as T), ...rest);
  };
}
