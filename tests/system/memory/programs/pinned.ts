// `pinned.ts MODE`: prints the ops whose operands' or results' buffers outlive their forgotten tensors.
import type { GpuMemory } from "../../../../backends/webgpu/runtime/buffers.ts";
import type { Gpu } from "../../../../backends/webgpu/runtime/gpu.ts";
import { backendFor } from "../../../../dispatch/devices.ts";
import { fuse, init, ones, scope, type Tensor, tensor } from "../../../../mod.ts";

declare function gc(): void;

await init("webgpu", { portable: Deno.args[0] === "portable" });
const gpu = backendFor("webgpu") as Gpu, { device } = gpu.queue;
const weights = ones([64, 64]), picks = tensor([1, 2], { dtype: "int32" });
const fused = fuse((x: Tensor<"float32">) => x.mul(weights).max(1));

const OPS: Record<string, (x: Tensor<"float32">) => Tensor> = {
  add: (x) => x.add(weights),
  take: (x) => x.take(picks),
  fused: (x) => fused(x),
};

const freed = new WeakSet<object>(), watched: [string, WeakRef<object>][] = [];
const { allocate, free } = gpu, { createBindGroup } = device;
let running = "";
gpu.allocate = (bytes: number): GpuMemory => {
  const memory = allocate.call(gpu, bytes);
  freed.delete(memory.slab!.buffer);
  watched.push([running, new WeakRef(memory.slab!.buffer)]);
  return memory;
};
gpu.free = (memory: GpuMemory): void => (freed.add(memory.slab!.buffer), free.call(gpu, memory));
// The driver's side of a bind group holds its buffers, which this shows to the collector.
device.createBindGroup = (descriptor) =>
  Object.assign(createBindGroup.call(device, descriptor), { descriptor });

for (const [name, op] of Object.entries(OPS)) {
  running = name;
  for (let round = 0; round < 4; round++) {
    // From the second round on, a forgotten operand meets recycled buffers, and so gets into the caches.
    const x = ones([64, 64]);
    scope(() => void op(x));
    gpu.queue.flush();
  }
}
// Nothing is read, so the checks of `take` stay open.
await new Promise((resolve) => setTimeout(resolve));
gc();
const pinned = watched.filter(([, buffer]) => buffer.deref() && !freed.has(buffer.deref()!));
console.log(JSON.stringify([...new Set(pinned.map(([name]) => name))]));
