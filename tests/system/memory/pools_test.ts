import assert from "node:assert/strict";
import { fuse, memory, scope, tensor } from "../../../mod.ts";
import { BindGroupCache } from "../../../backends/webgpu/runtime/bind_groups.ts";
import { BufferPool } from "../../../backends/webgpu/runtime/buffers.ts";
import { onFreshGpu, spent } from "../../backends/webgpu/gpu_support.ts";

onFreshGpu("a steady loop of fused calls, reductions, uploads and reads creates nothing", async (gpu) => {
  const t = tensor(new Int32Array(2 ** 17).fill(1), { shape: [2, -1] });
  const scaled = fuse((x, k) => x.mul(k).add(1).max(1));
  const round = (i) =>
    scope(async () => {
      const total = scaled(t, i).add(tensor([1, 2], { dtype: "int32" })).max();
      assert.equal(await total.item(), i + 3);
    });
  for (let i = 0; i < 16; i++) await round(i);
  const before = memory(), { device } = gpu.queue;
  // This catches staging buffers too, which the counts leave out.
  device.createBuffer = () => assert.fail("a buffer was created");
  const used = await spent(gpu, async () => {
    for (let i = 16; i < 40; i++) await round(i);
  });
  assert.deepEqual([used.pipelines, used.buffers, used.bindGroups], [0, 0, 0]);
  assert.equal(memory().pooled, before.pooled);
});

onFreshGpu("interleaved async scopes that share pooled buffers keep their own values", async () => {
  const { live } = memory();
  const job = (start) =>
    scope(async () => {
      let t = tensor([start]);
      for (let i = 0; i < start; i++) t = t.add(await t.add(1).item() - await t.item());
      return t.item();
    });
  assert.deepEqual(await Promise.all([1, 4, 2, 3].map(job)), [2, 8, 4, 6]);
  assert(memory().live <= live);
});

onFreshGpu("the host waits for the GPU before it is far ahead", (gpu) => {
  const { queue } = gpu.queue.device, drain = queue.onSubmittedWorkDone, t = tensor([1]);
  let drains = 0;
  queue.onSubmittedWorkDone = () => (drains++, drain.call(queue));
  for (let i = 0; i < 128; i++) {
    t.add(1).dispose();
    gpu.queue.flush();
  }
  assert.equal(drains, 2);
});

onFreshGpu("a thousand reads at once share a bounded number of staging buffers", async (gpu) => {
  const values = Array.from({ length: 1000 }, (_, i) => i), t = tensor(values), { device } = gpu.queue;
  const { createBuffer } = device, made = new Set();
  let most = 0;
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer.call(device, descriptor), { destroy } = buffer;
    buffer.destroy = () => (made.delete(buffer), destroy.call(buffer));
    most = Math.max(most, made.add(buffer).size);
    return buffer;
  };
  assert.deepEqual(await Promise.all(values.map((i) => t.slice(i).item())), values);
  assert(most <= 256 && made.size <= 4, `${most} at once, ${made.size} kept`);
});

/** A device that hands out nothing but names, so that caps of gigabytes can be reached. */
const PRETEND = {
  createBuffer: () => ({}),
  createBindGroup: () => ({}),
  pushErrorScope() {},
  popErrorScope: () => Promise.resolve(null),
};

function pretendPool() {
  const ignore = () => {};
  return new BufferPool(PRETEND, { maxBufferBytes: 2 ** 32 }, { created: ignore, retired: ignore });
}

Deno.test("the pool is capped in bytes and in buffers", () => {
  for (const [size, count, kept] of [[2 ** 26, 20, 16], [2 ** 29, 6, 4], [256, 4200, 4096]]) {
    const pool = pretendPool();
    for (const slab of Array.from({ length: count }, () => pool.take(size))) pool.give(slab);
    assert.equal(pool.bytes, kept * size);
  }
});

// It needs no cap in bytes, since it holds no buffer: see forgotten_test.ts.
Deno.test("the bind group cache keeps the newest groups, whatever their size", () => {
  for (const [size, kept] of [[2 ** 26, 4096], [256, 4096]]) {
    const stats = { bindGroups: 0 }, cache = new BindGroupCache(PRETEND, {}, stats);
    const slabs = Array.from({ length: kept + 1 }, (_, id) => ({ id, size, recycled: true }));
    const signature = { number: 0, writes: [true] };
    const bind = (slab) => cache.get(signature, [{ memory: { slab }, byteOffset: 0, byteLength: size }]);
    for (const slab of [...slabs, ...slabs.slice(1)]) bind(slab);
    assert.equal(stats.bindGroups, kept + 1);
    bind(slabs[0]);
    assert.equal(stats.bindGroups, kept + 2);
  }
});
