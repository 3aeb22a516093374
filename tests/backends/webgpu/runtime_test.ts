import assert from "node:assert/strict";
import { fromBytes, init, scope, tensor } from "../../../mod.ts";
import * as tenon from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { onFreshGpu, spent } from "./gpu_support.ts";

const counting = (length) => Int32Array.from({ length }, (_, i) => i);

onFreshGpu("all comparisons against any scalar, on either side, compile one pipeline", async (gpu) => {
  for (const dtype of ["int32", "uint64", "float16"]) {
    const t = tensor([1, 2, 3], { dtype });
    const { pipelines } = await spent(gpu, () => {
      for (const op of ["lt", "le", "gt", "ge", "eq", "ne"]) {
        for (const scalar of [2, 2.5, -1, NaN, Infinity, 2n ** 70n, true]) {
          [t[op](scalar), tenon[op](scalar, t)];
        }
      }
    });
    assert.equal(pipelines, 1);
  }
});

onFreshGpu("new sizes, strides and scalars compile nothing", async (gpu) => {
  const { pipelines } = await spent(gpu, () => {
    for (const n of [3, 4, 5, 64, 1001]) {
      const t = tensor(counting(n * 6), { shape: [6, n] });
      t.floorDivide(n);
      t.add(t.slice(n % 6));
    }
  });
  assert.equal(pipelines, 2);
});

onFreshGpu("a steady loop reuses its buffers and bind groups, and batches its submits", async (gpu) => {
  const t = tensor(counting(1000)), round = () => scope(() => void t.add(1).mul(t));
  for (let i = 0; i < 4; i++) round();
  gpu.queue.flush();
  const used = await spent(gpu, () => Array.from({ length: 500 }, round));
  assert.deepEqual([used.pipelines, used.buffers, used.bindGroups, used.dispatches], [0, 0, 0, 1000]);
  assert(used.submits <= 5);
});

onFreshGpu("an upload into a reused buffer does not overtake the work that reads it", async () => {
  const results = [0, 1, 2, 3].map((value) => {
    using t = tensor([value]);
    return t.add(10);
  });
  assert.deepEqual(await Promise.all(results.map((t) => t.item())), [10, 11, 12, 13]);
});

onFreshGpu("memory may be freed and destroyed while work and reads are pending", async (gpu) => {
  const t = tensor([1, 2]), doubled = t.mul(2);
  t.dispose();
  gpu.pool.trim(0);
  const pending = doubled.toArray();
  doubled.dispose();
  tensor([7, 7]);
  assert.deepEqual(await pending, [2, 4]);
});

onFreshGpu("transfers of several chunks keep every byte, from any offset", async () => {
  const bytes = new Uint8Array(2 * 2 ** 23 + 7);
  for (let i = 0; i < bytes.length; i++) bytes[i] = i % 251;
  using t = fromBytes(bytes, { dtype: "uint8" });
  for (
    const [start, stop] of [[0, bytes.length], [3, bytes.length - 2], [2 ** 23 - 1, 2 ** 23 + 1], [5, 5]]
  ) {
    assert.deepEqual(await t.slice({ start, stop }).bytes(), bytes.slice(start, stop));
  }
});

onFreshGpu("shared and resizable buffers upload", async () => {
  for (const buffer of [new SharedArrayBuffer(16), new ArrayBuffer(16, { maxByteLength: 32 })]) {
    new Int32Array(buffer).set([1, 2, 3, 4]);
    assert.deepEqual(await tensor(new Int32Array(buffer, 4, 2)).toArray(), [2, 3]);
  }
});

onFreshGpu("a tensor past the default binding limit works", async () => {
  const size = 2 ** 25 + 5, rows = tensor(counting(37)).broadcastTo([Math.ceil(size / 37), 37]);
  using large = rows.add(1);
  using result = large.reshape([-1]).slice({ stop: size }).remainder(5);
  const values = await result.data();
  assert.equal(values.length, size);
  assert.equal(values.findIndex((value, i) => value !== (i % 37 + 1) % 5), -1);
});

onFreshGpu("many reads in a row, and many at once, each get their own value", async (gpu, { portable }) => {
  const t = tensor(counting(2000)), count = portable ? 20 : 2000;
  assert.equal(gpu.reader.early, !portable);
  for (let i = 0; i < count; i++) assert.equal(await t.slice(i).item(), i);
  assert.deepEqual(
    await Promise.all(Array.from({ length: 50 }, (_, i) => t.slice(i).add(1).item())),
    [...counting(51)].slice(1),
  );
  assert.equal(gpu.reader.retries, 0);
});

gpuTest("tensors belong to their instance, and `to` moves them", async () => {
  await init("webgpu");
  const native = tensor([1, 2]);
  await init("webgpu");
  assert.deepEqual(await native.add(tensor([1, 1])).toArray(), [2, 3]);
  await init("webgpu", { portable: true });
  const portable = tensor([10, 20]);
  assert.throws(() => native.add(portable), { name: "TypeError", message: /add.*two instances of webgpu/ });
  assert.deepEqual(await (await native.to("webgpu")).add(portable).toArray(), [11, 22]);
  assert.deepEqual(await native.mul(tensor(3n, { device: "cpu" })).toArray(), [3, 6]);
  assert.throws(() => tensor(0).broadcastTo([2 ** 27]).add(1), { name: "RangeError", message: /add.*limit/ });
});

onFreshGpu("uploads that no kernel follows are submitted, which frees their staging memory", async (gpu) => {
  assert.equal((await spent(gpu, () => tensor([1]).dispose())).submits, 1);
  for (const [count, bytes] of [[130, new Uint8Array(2 ** 20)], [8200, new Uint8Array(4)]]) {
    const before = gpu.stats.submits;
    for (let i = 0; i < count; i++) tensor(bytes).dispose();
    assert(gpu.stats.submits > before);
  }
});
