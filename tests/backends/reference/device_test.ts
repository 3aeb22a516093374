import assert from "node:assert/strict";
import { describeDevice, init, memory, tensor, zeros } from "../../../mod.ts";

Deno.test("the reference is open from the start, and is not the default", async () => {
  assert.equal(tensor(1).device, "cpu");
  const t = tensor([1, 2], { device: "reference" }).add(1);
  assert.deepEqual([t.device, await t.toArray()], ["reference", [2, 3]]);
  assert.match(describeDevice("reference"), /^Reference/);
  assert.notEqual(await init(), "reference");
});

Deno.test("its tensors mix with the CPU's only as any other device's do", async () => {
  const t = tensor([1, 2], { device: "reference" }), onCpu = await t.to("cpu");
  assert.throws(() => t.add(onCpu), /the operands are on reference and cpu/);
  assert.throws(() => onCpu.add(t.slice(0)), /the operands are on cpu and reference/);
  assert.deepEqual(await t.add(onCpu.slice(1)).toArray(), [3, 4]);
});

Deno.test("it has a pool of its own", () => {
  const pools = () => ["reference", "cpu"].map((device) => memory(device).pooled), [own, other] = pools();
  zeros([2 ** 20], { dtype: "uint8", device: "reference" }).add(1).dispose();
  assert.deepEqual(pools(), [own + 2 ** 20, other]);
});
