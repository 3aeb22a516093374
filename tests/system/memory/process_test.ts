// What only a whole process can show. With TENON_RUNS above 1 the loops have their full length.
import assert from "node:assert/strict";
import { RUNS } from "../../support/effort.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { runLoop, runProgram } from "./support.ts";

// Even the short loop forgets more than 3 GiB.
gpuTest("a synchronous loop that disposes nothing stays under 3 GiB", async () => {
  const { peak } = await runLoop("forgetLarge", [220, 1000]);
  assert(peak < 3072, `${peak} MiB`);
});

Deno.test("a synchronous loop keeps no record of each tensor that it forgets", async () => {
  const { held } = await runLoop("forgetSmall", [400_000, 5_000_000], "cpu");
  assert(held <= 20, `${held} MiB`);
});

for (const [name, rounds] of [["smallReads", [12_000, 100_000]], ["changingSizes", [2000, 10_000]]]) {
  gpuTest(`the loop ${name} holds memory flat`, async () => {
    const { outside, held, live, pooled } = await runLoop(name, rounds);
    assert(Math.max(...outside) - outside[outside.length / 4] < 32, `MiB outside the heap: ${outside}`);
    assert(held <= 4, `${held} MiB more of the heap are held`);
    assert(live <= 2 ** 20 && pooled < 2 ** 24);
  });
}

gpuTest("collected tensors leave the accounts, and a lost backend is let go", async () => {
  assert.deepEqual(await runProgram("collected"), {
    forgotten: 4008,
    collected: 8,
    disposed: 0,
    lost: false,
  });
});

gpuTest("a program with nothing left to wait for ends", async () => {
  assert.deepEqual(new Set(await runProgram("idle")), new Set([false]));
});

gpuTest("Workers compute at the same time", async () => {
  for (let run = 0; run < RUNS; run++) assert.deepEqual(await runProgram("workers", 3), [20, 120, 220, 320]);
});
