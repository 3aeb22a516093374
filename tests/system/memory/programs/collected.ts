// Prints what the collector gives back: forgotten tensors, and a lost backend.
import type { Gpu } from "../../../../backends/webgpu/runtime/gpu.ts";
import { backendFor } from "../../../../dispatch/devices.ts";
import { init, memory, tensor } from "../../../../mod.ts";

declare function gc(): void;

async function collect(): Promise<void> {
  for (let i = 0; i < 4; i++) {
    await new Promise((resolve) => setTimeout(resolve, 15));
    gc();
  }
}

function forget(): void {
  for (const device of ["cpu", "webgpu"]) tensor(new Uint8Array(1000), { device }).add(1);
}

function loseDevice(): WeakRef<Gpu> {
  const gpu = backendFor("webgpu") as Gpu;
  gpu.queue.device.destroy();
  return new WeakRef(gpu);
}

await init("webgpu");
const kept = [tensor([1, 2])];
forget();
const forgotten = memory().live;
await collect();
const collected = memory().live, lost = loseDevice();
await init("webgpu");
kept.pop()!.dispose();
await collect();
console.log(
  JSON.stringify({ forgotten, collected, disposed: memory().live, lost: lost.deref() !== undefined }),
);
