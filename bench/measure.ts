import { type Expected, shareWrong } from "./check.ts";
import type { Job, Library, Trial } from "./library.ts";

/** What one library made of one row: the median time of a call and the share of checked values wrong. */
export type Outcome = { readonly ms: number; readonly wrong: number } | { readonly error: string };

export interface Timing {
  /** The milliseconds that the timed batches take together. */
  readonly budget: number;
  /** Whether the fastest batch counts, not the median one. */
  readonly best?: boolean;
}

const SAMPLES = 5;
/** A GPU's clock drops while the host prepares a row. Each timing starts with this many budgets of work. */
const WARM_UP_BUDGETS = 2;

const SLOW_CALL_MS = 1000;

export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n")[0];
}

/** The time of one call, without the drain, from several batches. */
async function timePerCall(trial: Trial, { budget, best }: Timing, maxCalls: number): Promise<number> {
  async function typicalTime(calls: number, samples: number): Promise<number> {
    const times: number[] = [];
    while (times.length < samples) times.push(await trial.time(calls));
    return times.sort((a, b) => a - b)[best ? 0 : samples >> 1];
  }

  const target = budget / (SAMPLES + 2);
  // This call may still allocate, but one this slow is not worth repeating.
  const first = await trial.time(1);
  if (first > SLOW_CALL_MS) return first;
  const drain = await typicalTime(0, 3);
  let calls = 1, elapsed = await trial.time(calls) - drain;
  while (elapsed < 0.7 * target && calls < maxCalls) {
    calls = Math.min(maxCalls, Math.ceil(calls * target / Math.max(elapsed, target / 16)));
    elapsed = await trial.time(calls) - drain;
  }
  for (let warm = 0; warm < WARM_UP_BUDGETS * budget && elapsed < budget;) warm += await trial.time(calls);
  const total = await typicalTime(calls, elapsed > 2 * target ? 3 : SAMPLES);
  // Where noise hides the work behind the drain, the time with the drain is the bound that is known.
  return (total > drain ? total - drain : total) / calls;
}

/** Checks and times a job. It gives undefined if the library lacks it, and a failure as an outcome. */
export async function measure(
  library: Library,
  job: Job,
  expected: Expected,
  timing: Timing,
): Promise<Outcome | undefined> {
  try {
    const trial = await library.prepare(job, expected);
    if (!trial) return undefined;
    try {
      const wrong = shareWrong(await trial.tail(expected.values.length), expected.values, job.row.tolerance);
      const maxCalls = Math.ceil((library.maxQueuedBytes ?? Infinity) / expected.bytes);
      return { ms: await timePerCall(trial, timing, maxCalls), wrong };
    } finally {
      trial.close();
    }
  } catch (error) {
    return { error: messageOf(error) };
  }
}
