// Defines the tests of random programs. Files share the GPU's programs out, to run side by side.
import assert from "node:assert/strict";
import type { Tested } from "../support/backends.ts";
import type { GpuSettings } from "../support/gpu_backends.ts";
import { checkPrograms, type Search } from "./property.ts";
import { WEBGPU } from "../support/backends.ts";
import { testOn } from "../support/each_backend.ts";
import { RUNS, SEED } from "../support/effort.ts";

type Share = Pick<Search, "steps" | "runs">;

/** `name` picks the programs, so no two calls should have the same. */
export function testPrograms(
  tested: Tested,
  name: string,
  settings: GpuSettings,
  usual: Share,
  wide: Share,
): void {
  const check = async ({ steps, runs }: Share, half?: "wide"): Promise<void> => {
    const search = { name, steps, half, seed: SEED, runs: runs * RUNS };
    const fault = await checkPrograms(await tested.use(settings), search);
    assert.ok(!fault, fault);
  };
  testOn(tested, `random programs give the same bits fused: ${name}`, () => check(usual));
  testOn(tested, `wide halves are float32 rounded once, nested too: ${name}`, () => check(wide, "wide"));
}

/** A quarter of the GPU's 200 programs. */
export function testGpuPrograms(name: string, settings: GpuSettings): void {
  testPrograms(WEBGPU, name, settings, { steps: [3, 25], runs: 50 }, { steps: [3, 20], runs: 10 });
}
