// `faulty.ts FAULT`: the first threads to start have that fault. Prints the errors, and what worked after them.
import process from "node:process";
import { Cpu } from "../../../../backends/cpu/mod.ts";
import { useBackend } from "../../../../dispatch/devices.ts";
import { ones } from "../../../../mod.ts";
import { checkedJob, claimCores, threadsInUse, workUntil } from "../../../support/threaded_job.ts";

const inTask = (code) => `WebAssembly.Instance = function () { return { exports: { run() { ${code} } } }; };`;

/** What a thread runs before its own code. */
const FAULTS = {
  refused: "",
  stillborn: `throw new Error("no thread");`,
  throws: inTask(`throw new Error("a fault");`),
  vanishes: inTask(`process.exit(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);`),
};

const [fault] = Deno.args, module = process.getBuiltinModule("node:worker_threads"), { Worker } = module;
let starts = 0;
module.Worker = function (source, options) {
  if (starts++ > 0) return new Worker(source, options);
  if (fault === "refused") throw new Error("no thread");
  return new Worker(FAULTS[fault] + source, options);
};

claimCores(2);
const cpu = new Cpu(fault === "vanishes" ? { patienceMs: 1000 } : {});
useBackend(cpu);
const kept = ones(2 ** 18).add(1), errors = [], comes = ["throws", "vanishes"].includes(fault);
for (let rounds = 0; comes ? errors.length === 0 : rounds < 20; rounds += starts) {
  await checkedJob().catch((error) => errors.push(String(error)));
}
const alone = threadsInUse();
cpu.rest();
console.log(JSON.stringify({ errors, alone, later: await workUntil(2), sum: await kept.sum().item() }));
