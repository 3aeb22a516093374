// `in_worker.ts ENDING`: a Worker uses threads and then ends. Prints whether its threads went too.
import { init } from "../../../../mod.ts";
import { checkedJob, claimCores, workUntil } from "../../../support/threaded_job.ts";
import { eventually, pause } from "./watch.ts";

if ("WorkerGlobalScope" in globalThis) {
  claimCores(3);
  await init("cpu");
  postMessage(await workUntil(3));
  if (name === "closes") close();
  while (name === "interrupted") await checkedJob().then(() => pause(0));
} else {
  const isWorker = (task) => {
    try {
      return Deno.readTextFileSync(`/proc/self/task/${task.name}/comm`).startsWith("worker");
    } catch {
      return false;
    }
  };
  const workers = () =>
    Deno.build.os === "linux" ? [...Deno.readDirSync("/proc/self/task")].filter(isWorker) : [];
  const [name] = Deno.args, worker = new Worker(import.meta.url, { type: "module", name });
  const used = await new Promise((resolve) => worker.onmessage = ({ data }) => resolve(data));
  if (name !== "closes") worker.terminate();
  console.log(JSON.stringify({ used, ended: await eventually(() => workers().length === 0) }));
}
