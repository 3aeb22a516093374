import assert from "node:assert/strict";
import { CPU, REFERENCE } from "../../support/backends.ts";
import { testOn } from "../../support/each_backend.ts";
import { RUNS } from "../../support/effort.ts";
import { attempt, compare, fuzz, judge, useCapped } from "./attempt.ts";
import { FUNCTIONS, NAMES } from "./calls.ts";

for (const tested of [REFERENCE, CPU]) {
  testOn(
    tested,
    "every call gives a value or an error of its own, the same inside fuse, and leaks nothing",
    async ({ device }) => {
      let calls = 0, values = 0;
      await fuzz(NAMES, 60 * RUNS, async (call) => {
        await useCapped(tested);
        const eager = await attempt(call, device), fault = judge(call, eager);
        if (fault) return fault;
        calls++;
        if (eager.results) values++;
        const fused = await attempt(call, device, true);
        // Reads are refused there, and a temporary that is too large may be fused away.
        const mayDiffer = /fuse|for one tensor/.test(`${fused.error} ${eager.error}`);
        const fusedFault = judge(call, fused, ["fuse"]) ?? (mayDiffer ? undefined : compare(fused, eager));
        return fusedFault && `inside fuse ${fusedFault}`;
      });
      assert.ok(values > calls / 3, `only ${values} of ${calls} calls got past the checks`);
    },
  );
}

Deno.test("no inner function has become a method", () => {
  const own = ["bytes", "data", "dispose", "item", "to", "toArray", "toString"];
  assert.deepEqual(NAMES.filter((name) => !FUNCTIONS.has(name)).sort(), own);
});
