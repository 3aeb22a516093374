// Uses three threads, prints that, and just ends.
import { init } from "../../../../mod.ts";
import { claimCores, workUntil } from "../../../support/threaded_job.ts";

claimCores(3);
await init("cpu");
console.log(JSON.stringify(await workUntil(3)));
