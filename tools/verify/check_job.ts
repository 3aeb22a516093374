// Runs one of the whole programs on a backend and on the reference, and compares the results.
import { referenceBackend } from "../../backends/reference/mod.ts";
import type { Backend } from "../../dispatch/backend.ts";
import { useBackend } from "../../dispatch/devices.ts";
import { random, scope } from "../../mod.ts";
import { showError } from "../../tests/support/check.ts";
import { JOBS } from "./jobs.ts";

/** As a share of a result's largest element. */
const TOLERANCES = { float32: 2 ** -12, float64: 2 ** -40 } as const;

export type JobDType = keyof typeof TOLERANCES;

async function resultsOn(backend: Backend, name: string, dtype: JobDType, seed: number): Promise<number[][]> {
  useBackend(backend);
  let draws = 0;
  const results = scope(() =>
    JOBS[name]((...shape) => random.normal(shape, { dtype, seed: 1000 * seed + draws++ }))
  );
  try {
    return await Promise.all(results.map(async (t) => Array.from(await t.data() as ArrayLike<number>)));
  } finally {
    for (const t of results) t.dispose();
  }
}

/** What is wrong, if anything. */
export async function checkJob(
  name: string,
  dtype: JobDType,
  seed: number,
  backend: Backend,
): Promise<string | undefined> {
  try {
    const expected = await resultsOn(referenceBackend, name, dtype, seed),
      actual = await resultsOn(backend, name, dtype, seed);
    for (const [result, wanted] of expected.entries()) {
      const allowed = TOLERANCES[dtype] * wanted.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
      const at = wanted.findIndex((x, i) => !(Math.abs(actual[result][i] - x) <= allowed));
      if (at >= 0) return `element ${at} of result ${result} is ${actual[result][at]}, not ${wanted[at]}`;
    }
  } catch (error) {
    return showError(error);
  }
}
