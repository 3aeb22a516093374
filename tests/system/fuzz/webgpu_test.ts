import { cpuBackend } from "../../../backends/reference/mod.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { RUNS } from "../../support/effort.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { attempt, compare, fuzz, judge, MAX_BYTES } from "./attempt.ts";
import { NAMES } from "./calls.ts";

gpuTest("every call gives on the GPU what it gives on the CPU", async () => {
  const gpu = await gpuBackend();
  for (const backend of [cpuBackend, gpu]) Object.defineProperty(backend, "maxBytes", { value: MAX_BYTES });
  await fuzz(NAMES, RUNS, async (call) => {
    useBackend(cpuBackend);
    const expected = await attempt(call, "cpu");
    useBackend(gpu);
    const actual = await attempt(call, "webgpu");
    // Only here can devices be mixed, and the two need different temporaries.
    const mayDiffer = /t\.to\(device\)|for one tensor/.test(`${actual.error} ${expected.error}`);
    return judge(call, actual) ?? (mayDiffer ? undefined : compare(actual, expected));
  });
});
