// The test holds the long timers, and lets them run out itself.
import assert from "node:assert/strict";
import { init, memory, tensor } from "../../../mod.ts";
import { gpuTest } from "../../support/gpu_test.ts";

const held = [], { setTimeout: schedule } = globalThis;
globalThis.setTimeout = (callback, delay = 0) =>
  delay < 1000 ? schedule(callback, delay) : (held.push(callback), { unref() {} });
const elapse = () => held.splice(0).forEach((callback) => callback());

for (const [device, test] of [["reference", Deno.test], ["cpu", Deno.test], ["webgpu", gpuTest]]) {
  test(`the pool of ${device} is given back after a quiet spell, and not before`, async () => {
    await init(device);
    using t = tensor(new Int32Array(2 ** 18).fill(3));
    for (let i = 0; i < 3; i++) {
      t.add(1).dispose();
      t.add(1).dispose();
      elapse();
      assert.deepEqual(memory(device), { live: 2 ** 20, pooled: 2 ** 20 });
    }
    await t.data();
    elapse();
    elapse();
    assert.deepEqual(memory(device), { live: 2 ** 20, pooled: 0 });
    assert.equal(held.length, 0);
    assert.equal((await t.add(1).data()).at(-1), 4);
  });
}
