// A user's test file.
import { init } from "../../../../mod.ts";
import { claimCores, workUntil } from "../../../support/threaded_job.ts";

for (const cores of [2, 4]) {
  Deno.test(`${cores} threads`, async () => {
    claimCores(cores);
    await init("cpu");
    if (await workUntil(cores) !== cores) throw new Error("the threads did not come");
  });
}
