// `workers.ts COUNT`: the main thread and several Workers compute on the GPU at the same time.
import { init, scope, tensor } from "../../../../mod.ts";

async function compute(start: number): Promise<unknown> {
  await init("webgpu");
  let total = start;
  for (let i = 0; i < 20; i++) total = Number(await scope(() => tensor([total]).add(1).item()));
  return total;
}

function inWorker(start: number): Promise<unknown> {
  const worker = new Worker(import.meta.url, { type: "module", name: String(start) });
  return new Promise((resolve) => worker.onmessage = ({ data }) => resolve(data));
}

if ("WorkerGlobalScope" in globalThis) {
  const { name, postMessage } = globalThis as unknown as { name: string; postMessage(value: unknown): void };
  postMessage(await compute(Number(name)));
} else {
  const others = Array.from({ length: Number(Deno.args[0]) }, (_, i) => inWorker(100 * (i + 1)));
  console.log(JSON.stringify(await Promise.all([compute(0), ...others])));
  // Drivers can crash when a Worker ends while another thread opens or closes a device.
  Deno.exit(0);
}
