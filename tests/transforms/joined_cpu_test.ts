import assert from "node:assert/strict";
import { TARGET } from "../../backends/cpu/target.ts";
import { fuse, random, scope } from "../../mod.ts";
import { ASSEMBLIES, checkJoinedPrograms, TAKES } from "./joined_programs.ts";

Deno.test("a large stencil is one pass, with the bits of its ops (cpu)", () =>
  scope(async () => {
    const around = (u) => u.roll(1, 0).add(u.roll(-1, 0)).add(u.roll(1, 1)).add(u.roll(-1, 1));
    const inner = (u) => u.with(["1:-1", "1:-1"], u.slice(":-2", "1:-1").add(u.slice("1:-1", "2:")));
    const u = random.normal([515, 517], { seed: 1 });
    for (const fn of [around, inner]) {
      assert.equal(fuse(fn).explain(u).kernels.length, 1);
      assert.deepEqual(await fuse(fn)(u).bytes(), await fn(u).bytes());
    }
  }));

Deno.test("assemblies of any size give the same bits in pieces, in any order (cpu)", async () => {
  const runTogether = (jobs) =>
    jobs.toReversed().forEach(({ program, inputs, results, outputs }) =>
      TARGET.run(program, inputs, results, outputs)
    );
  const { minPieced } = TARGET;
  Object.assign(TARGET, { minPieced: 0, runTogether });
  try {
    await checkJoinedPrograms("cpu", ASSEMBLIES, 600);
  } finally {
    Object.assign(TARGET, { minPieced, runTogether: undefined });
  }
});

Deno.test("takes of any shape give the same bits in their readers' kernels (cpu)", async () => {
  const { takes } = TARGET;
  Object.assign(TARGET, { takes: { ...takes, fits: () => true } });
  try {
    await checkJoinedPrograms("cpu", TAKES, 600);
  } finally {
    Object.assign(TARGET, { takes });
  }
});
