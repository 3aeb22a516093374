import assert from "node:assert/strict";
import { cpuBackend } from "../../backends/reference/mod.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { gpuBackend } from "../support/gpu_backends.ts";
import { gpuTest } from "../support/gpu_test.ts";
import { checkPrograms } from "./property.ts";

async function check(backend, { runs, ...search }) {
  const fault = await checkPrograms(backend, { ...search, seed: SEED, runs: runs * RUNS });
  assert.ok(!fault, fault);
}

Deno.test("random programs give the same bits fused (cpu)", () =>
  check(cpuBackend, { name: "cpu", steps: [3, 25], runs: 200 }));

Deno.test("wide halves are float32 rounded once, nested too (cpu)", () =>
  check(cpuBackend, { name: "cpu", steps: [3, 20], runs: 200, half: "wide" }));

const SETTINGS = {
  native: {},
  portable: { portable: true },
  "small limits": { maxStorageBuffers: 4, maxBindingBytes: 1024 },
};

for (const [name, settings] of Object.entries(SETTINGS)) {
  gpuTest(
    `random programs give the same bits fused (${name})`,
    async () => check(await gpuBackend(settings), { name, steps: [5, 14], runs: 10 }),
  );

  gpuTest(
    `wide halves are float32 rounded once, nested too (${name})`,
    async () => check(await gpuBackend(settings), { name, steps: [4, 10], runs: 3, half: "wide" }),
  );
}
