// A user's test file. The sanitizer of ops counts any pending timer, so the one that gives memory back is left out.
import { IdleWatch } from "../../../../dispatch/idle.ts";
import { init } from "../../../../mod.ts";
import { claimCores, workUntil } from "../../../support/threaded_job.ts";

IdleWatch.prototype.touch = () => {};

for (const cores of [2, 4]) {
  Deno.test(`${cores} threads`, async () => {
    claimCores(cores);
    await init("cpu");
    if (await workUntil(cores) !== cores) throw new Error("the threads did not come");
  });
}
