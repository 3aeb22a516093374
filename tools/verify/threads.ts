// Checks in a browser that the CPU has threads if, and only if, the page is isolated.
import { describeDevice, init } from "../../mod.ts";
import { checkedJob, claimCores, threadsInUse, workUntil } from "../../tests/support/threaded_job.ts";

const THREADS = 3, JOBS = 20;

export async function checkThreads(isolated: boolean, print: (line: string) => void): Promise<boolean> {
  claimCores(THREADS);
  await init("cpu");
  const wanted = isolated ? THREADS : 1;
  await workUntil(wanted);
  for (let job = 0; job < JOBS; job++) await checkedJob();
  const description = describeDevice(),
    works = threadsInUse() === wanted && description.includes("with SIMD");
  print(`Large jobs, ${isolated ? "isolated" : "not isolated"}: ${works ? "ok" : "wrong"} on ${description}`);
  return works;
}
