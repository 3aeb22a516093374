import { CPU, REFERENCE } from "../../support/backends.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { RUNS } from "../../support/effort.ts";
import { attempt, compare, fuzz, judge, useCapped } from "./attempt.ts";
import { NAMES } from "./calls.ts";

// Vectors are not unique, and rounding decides whether a pivot is zero. So linalg is judged by its residuals instead.
const COMPARED = NAMES.filter((name) => !name.startsWith("linalg."));

testEachBackend("every call gives what it gives on the reference", async (tested) => {
  await useCapped(CPU);
  await fuzz(COMPARED, tested.compilesSlowly ? RUNS : 20 * RUNS, async (call) => {
    await useCapped(REFERENCE);
    const expected = await attempt(call, REFERENCE.device);
    await useCapped(tested);
    const actual = await attempt(call, tested.device);
    // Only here can devices be mixed, and the two need different temporaries.
    const mayDiffer = /t\.to\(device\)|for one tensor/.test(`${actual.error} ${expected.error}`);
    return judge(call, actual) ?? (mayDiffer ? undefined : compare(actual, expected));
  });
});
