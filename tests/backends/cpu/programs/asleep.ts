// Prints whether small work starts threads, and whether those of large work all go to sleep, and then end.
import process from "node:process";
import { CONTROL } from "../../../../backends/cpu/runtime/layout.ts";
import { backendFor } from "../../../../dispatch/devices.ts";
import { describeDevice, init, ones, scope } from "../../../../mod.ts";
import { checkedJob, claimCores, workUntil } from "../../../support/threaded_job.ts";
import { eventually, pause } from "./watch.ts";

const module = process.getBuiltinModule("node:worker_threads"), { Worker } = module;
let starts = 0;
module.Worker = new Proxy(Worker, { construct: (_, args) => (starts++, new Worker(...args)) });

claimCores(3);
await init("cpu");
const x = ones([16, 16]);
for (let i = 0; i < 10_000; i++) scope(() => void x.add(i).exp().matmul(x).sort().sum());
const startsForSmall = starts;
await workUntil(3);
const { words } = backendFor().arena;
const sleeps = await eventually(() => Atomics.load(words, CONTROL.sleepers) === 2);
// One thread that spins would use the whole of every such spell.
const isQuiet = await eventually(async () => {
  const before = process.cpuUsage();
  await pause(300);
  const { user, system } = process.cpuUsage(before);
  return user + system < 15_000;
});
const outcome = { startsForSmall, starts, sleeps, isQuiet };
// While this thread is blocked no timer runs, so the others have to end by themselves.
const generation = words[CONTROL.generation];
for (let i = 0; i < 600 && words[CONTROL.generation] === generation; i++) {
  Atomics.wait(words, CONTROL.generation, generation, 100);
}
const ends = words[CONTROL.generation] !== generation && describeDevice().includes("1 of 3");
await checkedJob();
console.log(JSON.stringify({ ...outcome, ends, later: await workUntil(3) }));
