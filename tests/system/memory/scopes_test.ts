// A scope must not keep what a loop in it forgets.
import assert from "node:assert/strict";
import { gpuTest } from "../../support/gpu_test.ts";
import { runProgram } from "./support.ts";

async function runLoop(length, rounds, device) {
  const { value, live, ...mebibytes } = await runProgram("scoped_loop", length, rounds, device);
  assert.deepEqual({ value, live }, { value: rounds, live: 4 });
  return mebibytes;
}

Deno.test("a scope in which a loop forgets 4 GiB stays under 1 GiB", async () => {
  const { peak } = await runLoop(2 ** 22, 256, "cpu");
  assert(peak < 1024, `${peak} MiB`);
});

Deno.test("a scope keeps no record of each tensor that a loop forgets", async () => {
  const { held } = await runLoop(16, 400_000, "cpu");
  // Dead records wait for a full collection. Holding every tensor would take about 350 MiB.
  assert(held < 160, `${held} MiB`);
});

gpuTest("a scope in which a loop forgets 3.4 GiB on the GPU stays under 3 GiB", async () => {
  const { peak } = await runLoop(2 ** 22, 220, "webgpu");
  assert(peak < 3072, `${peak} MiB`);
});
