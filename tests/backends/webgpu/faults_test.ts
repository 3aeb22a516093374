// A fault must reject the reads that depend on it, every time, and no others.
import assert from "node:assert/strict";
import { tensor } from "../../../mod.ts";
import { onFreshGpu, tamperOnce } from "./gpu_support.ts";

async function assertContained(sound, broken, cause) {
  const derived = broken.add(1).slice("::-1");
  for (const t of [broken, broken, derived, broken.slice(0), broken.mul(2)]) {
    await assert.rejects(t.data(), cause);
  }
  assert.deepEqual(await sound.toArray(), [1, 2, 3]);
  assert.deepEqual(await sound.sub(1).toArray(), [0, 1, 2]);
}

async function soundTensor() {
  const t = tensor([1, 2, 3]);
  await t.add(1).data();
  return t;
}

onFreshGpu("a shader that does not compile", async ({ queue: { device } }) => {
  const sound = await soundTensor();
  tamperOnce(device, "createShaderModule", (module) => ({ ...module, code: "nonsense" }));
  await assertContained(sound, sound.sub(1), /failed to compile the kernel sub/);
});

onFreshGpu("an allocation that keeps failing", async ({ queue: { device }, pool }) => {
  const sound = await soundTensor(), createBuffer = device.createBuffer;
  pool.trim(0);
  device.createBuffer = (buffer) => createBuffer.call(device, { ...buffer, usage: 0 });
  const broken = sound.add(5), uploaded = tensor([1, 2]);
  delete device.createBuffer;
  await assert.rejects(uploaded.data(), /failed to allocate/);
  await assertContained(sound, broken, /failed to allocate/);
});

onFreshGpu(
  "where errors show early, a failed step spares the rest of its batch",
  async (gpu, { portable }) => {
    const sound = await soundTensor(), before = sound.add(2);
    tamperOnce(gpu.queue.device, "createShaderModule", (module) => ({ ...module, code: "nonsense" }));
    const broken = sound.sub(1).add(1), after = before.add(1);
    await assert.rejects(broken.data(), /failed to compile/);
    if (portable) await assert.rejects(after.data(), /failed to run a batch/);
    else assert.deepEqual(await after.toArray(), [4, 5, 6]);
  },
);

onFreshGpu("a batch that fails validation", async ({ queue: { device } }) => {
  const sound = await soundTensor();
  tamperOnce(device, "createBindGroup", (group) => ({ ...group, entries: [] }));
  await assertContained(sound, sound.add(5), /failed to run a batch/);
});

onFreshGpu("a read or an upload beside a failed batch is still right", async ({ queue: { device } }) => {
  const sound = await soundTensor(), uploaded = tensor([4, 5, 6]);
  tamperOnce(device, "createBindGroup", (group) => ({ ...group, entries: [] }));
  const broken = sound.add(5);
  assert.deepEqual(await uploaded.toArray(), [4, 5, 6]);
  await assert.rejects(broken.data(), /failed to run a batch/);
});

onFreshGpu("a copy that never runs does not give the previous read", async ({ queue: { device } }) => {
  const sound = await soundTensor();
  device.queue.submit = () => {};
  await assert.rejects(sound.data(), /the copy did not run/);
  delete device.queue.submit;
  assert.deepEqual(await sound.toArray(), [1, 2, 3]);
});

onFreshGpu("a fault is carried through a long chain of batches", async ({ queue: { device } }) => {
  let t = await soundTensor();
  tamperOnce(device, "createBindGroup", (group) => ({ ...group, entries: [] }));
  for (let i = 0; i < 3000; i++) {
    using previous = t;
    t = previous.add(1);
  }
  await assert.rejects(t.data(), /failed to run a batch/);
});

onFreshGpu("a lost device", async (gpu) => {
  const sound = await soundTensor();
  gpu.queue.device.destroy();
  await assert.rejects(sound.add(1).data(), /GPU/);
  await assert.rejects(sound.data(), /GPU was lost/);
  assert(gpu.lost);
});

onFreshGpu(
  "a failed allocation empties the pool and, where errors show early, is tried again",
  async (gpu, { portable }) => {
    const sound = await soundTensor(), grow = () => sound.broadcastTo([1000, 3]).add(5).slice(-1).toArray();
    tensor(new Uint8Array(2 ** 20)).dispose();
    assert(gpu.pooledBytes >= 2 ** 20);
    tamperOnce(gpu.queue.device, "createBuffer", (buffer) => ({ ...buffer, usage: 0 }));
    if (portable) await assert.rejects(grow(), /failed to allocate/);
    assert.deepEqual(await grow(), [6, 7, 8]);
    assert.equal(gpu.pooledBytes, 0);
  },
);
