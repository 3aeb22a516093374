// Nothing that the GPU backend keeps for speed may hold on to the memory of a forgotten tensor.
// The loops run sooner with the driver's optimiser on.
import "../../support/driver_defaults.ts";
import assert from "node:assert/strict";
import { gpuTest } from "../../support/gpu_test.ts";
import { runLoop, runProgram } from "./support.ts";

for (const mode of ["native", "portable"]) {
  gpuTest(`no cache or fault record holds a forgotten tensor's buffer (${mode})`, async () => {
    assert.deepEqual(await runProgram("pinned", mode), []);
  });
}

// Even the short loops forget more than is allowed. A loop in a scope is flat, so a few rounds show its peak.
for (const [name, rounds] of [["Sums", [900, 20_000]], ["Uploads", [40, 400]]]) {
  gpuTest(`the loop forget${name} stays within 300 MiB of the same in a scope`, async () => {
    const forgetful = await runLoop(`forget${name}`, rounds);
    const scoped = await runLoop(`scoped${name}`, [rounds[0] / 10, rounds[1]]);
    assert(forgetful.peak < scoped.peak + 300, `${forgetful.peak} MiB against ${scoped.peak}`);
  });
}
