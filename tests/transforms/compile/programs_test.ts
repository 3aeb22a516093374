import assert from "node:assert/strict";
import { BACKENDS, REFERENCE } from "../../support/backends.ts";
import { testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { checkPrograms } from "../property.ts";

for (const tested of [REFERENCE, ...BACKENDS]) {
  testOn(tested, "random programs give the same bits compiled and fused, call after call", async () => {
    const runs = RUNS * (tested.compilesSlowly ? 12 : 100);
    const search = { name: "compiled", steps: [3, 20], compiled: true, seed: SEED, runs };
    const fault = await checkPrograms(await tested.use(), search);
    assert.ok(!fault, fault);
  });
}
