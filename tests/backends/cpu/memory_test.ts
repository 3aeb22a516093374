// The memory of whole processes. With TENON_RUNS above 1, each loop passes 16 GiB.
import assert from "node:assert/strict";
import { RUNS } from "../../support/effort.ts";
import { runProgram } from "./run_program.ts";

const KIB = 2 ** 10, MIB = 2 ** 20, GIB = 2 ** 30;

for (const mode of ["native", "portable"]) {
  const loops = [["chain", 4 * KIB], ["chain", 16 * KIB], ["chain", MIB], ["chain", 64 * MIB], [
    "fan",
    16 * MIB,
  ]];
  for (const [loop, bytes] of loops) {
    Deno.test(`a ${loop} of ${bytes / KIB} KiB tensors that disposes nothing stays under 1.5 GiB, ${mode} (cpu)`, async () => {
      const total = RUNS > 1 ? 16 * GIB : bytes < MIB ? 2 * GIB : 4 * GIB;
      const { wrong, peak } = await runProgram("forget", [loop, bytes, total, mode], ["--allow-sys"]);
      assert.equal(wrong, 0);
      // Minor collections alone must keep up with such a chain. With only major ones it passes 512 MiB.
      const limit = mode === "native" && bytes === MIB ? 400 : 1536;
      assert(peak < limit, `${peak} MiB`);
    });
  }
}

for (const mode of ["dispose", "forget", "portable"]) {
  Deno.test(`memory goes back once idle, and later work has threads again: ${mode} (cpu)`, async () => {
    const outcome = { used: mode === "portable" ? 1 : 3, rose: true, fell: true, left: 1, pooled: 0 };
    const flags = mode === "portable" ? ["--v8-flags=--expose-gc"] : [];
    assert.deepEqual(await runProgram("idle", [mode], flags), { outcomes: [outcome, outcome], sum: 2 ** 21 });
  });
}
