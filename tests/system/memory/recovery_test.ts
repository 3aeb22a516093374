// Getting a working device, and working reads, after a failure.
import assert from "node:assert/strict";
import { registerBackend } from "../../../dispatch.ts";
import { backendFor } from "../../../dispatch/devices.ts";
import { init, memory, take, tensor } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { onFreshGpu, tamperOnce } from "../../backends/webgpu/gpu_support.ts";

const invalid = (buffer) => ({ ...buffer, usage: 0 });

for (const portable of [false, true]) {
  gpuTest(`init straight after a loss gives a working device (portable: ${portable})`, async () => {
    await init("webgpu", { portable });
    const old = tensor([1, 2]);
    await old.data();
    tensor([3]).dispose();
    const gpu = backendFor();
    gpu.queue.device.destroy();
    await Promise.all([init("webgpu", { portable }), init("webgpu", { portable })]);
    assert.deepEqual(await tensor([1, 2]).add(1).toArray(), [2, 3]);
    for (const t of [old, old, old.add(1)]) await assert.rejects(t.data(), /GPU was lost/);
    old.dispose();
    assert.equal(gpu.pooledBytes, 0);
  });
}

gpuTest("a device that cannot get its own buffers fails to open, and the next init tries again", async () => {
  await init("webgpu");
  backendFor().queue.device.destroy();
  const { prototype } = GPUDevice, { createBuffer } = prototype;
  prototype.createBuffer = function (buffer) {
    return createBuffer.call(this, invalid(buffer));
  };
  try {
    await assert.rejects(init("webgpu"), /GPU failed to open/);
  } finally {
    prototype.createBuffer = createBuffer;
  }
  await init("webgpu");
  assert.equal(await tensor(1).item(), 1);
});

onFreshGpu(
  "a read that cannot get its staging buffer frees the pool, retries and spares the batch",
  async (gpu) => {
    const result = tensor(new Int32Array(2 ** 16)).add(1), { device } = gpu.queue;
    tensor([1]).dispose();
    tamperOnce(device, "createBuffer", invalid);
    assert.equal((await result.data()).at(-1), 1);
    assert.equal(gpu.pooledBytes, 0);

    gpu.reader.trim();
    const later = result.add(1), { createBuffer } = device;
    device.createBuffer = (buffer) => createBuffer.call(device, invalid(buffer));
    await assert.rejects(later.data(), /failed to allocate \d+ bytes for a read/);
    delete device.createBuffer;
    assert.equal((await later.data()).at(-1), 2);
  },
);

onFreshGpu("a raised flag rejects its own result and what follows from it, over several pages", async () => {
  const t = tensor([10, 20]), [good, bad] = [1, 2].map((index) => tensor([index], { dtype: "int32" }));
  const raised = [0, 63, 64, 1023, 1024, 1099];
  const results = Array.from({ length: 1100 }, (_, i) => take(t, raised.includes(i) ? bad : good));
  const outcomes = await Promise.allSettled(results.map((result) => result.item()));
  assert.deepEqual(outcomes.flatMap(({ value }, i) => value === 20 ? [] : i), raised);
  for (const result of [results[0], results[0], results[1024].add(results[1])]) {
    await assert.rejects(result.data(), { name: "RangeError", message: /take.*out of range/ });
  }
  // The next page reuses the memory of one with raised flags.
  assert.equal(await take(t, good).item(), 20);
});

Deno.test("the reference empties its pool and tries again when memory runs out", async () => {
  await init("reference");
  tensor(new Uint8Array(2 ** 20)).dispose();
  const t = tensor([1]), real = ArrayBuffer;
  globalThis.ArrayBuffer = new Proxy(real, {
    construct() {
      globalThis.ArrayBuffer = real;
      throw new RangeError("Array buffer allocation failed");
    },
  });
  assert.equal(await t.add(1).item(), 2);
  assert.equal(memory("reference").pooled, 0);
});

Deno.test("init without a name passes over a preferred device that fails to open, and warns once", async () => {
  const { warn } = console, warnings = [], { gpu } = navigator;
  registerBackend("broken", { isPreferred: () => true, open: () => Promise.reject(new Error("no driver")) });
  console.warn = (text) => warnings.push(text);
  gpu.requestAdapter = () => Promise.resolve(null);
  try {
    assert.deepEqual([await init(), await init()], ["cpu", "cpu"]);
    await assert.rejects(init("broken"), /no driver/);
  } finally {
    console.warn = warn;
    delete gpu.requestAdapter;
  }
  assert.deepEqual(warnings, ["Tenon is not using broken, which failed to open: no driver"]);
});
