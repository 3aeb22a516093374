import { CPU, REFERENCE } from "../../support/backends.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { RUNS } from "../../support/effort.ts";
import { attempt, compare, fuzz, judge, useCapped } from "./attempt.ts";
import { NAMES } from "./calls.ts";

testEachBackend("every call gives what it gives on the reference", async (tested) => {
  await useCapped(CPU);
  await fuzz(NAMES, tested.compilesSlowly ? RUNS : 20 * RUNS, async (call) => {
    await useCapped(REFERENCE);
    const expected = await attempt(call, REFERENCE.device);
    await useCapped(tested);
    const actual = await attempt(call, tested.device);
    // Only here can devices be mixed, and the two need different temporaries.
    const mayDiffer = /t\.to\(device\)|for one tensor/.test(`${actual.error} ${expected.error}`);
    return judge(call, actual) ?? (mayDiffer ? undefined : compare(actual, expected));
  });
});
