// The GPU's scheduler, without a GPU.
import assert from "node:assert/strict";
import { fuse, tensor } from "../../mod.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { checkPrograms } from "../transforms/property.ts";
import { openHostDevice, PORTABLE, ROOMY, TIGHT } from "./host_device.ts";

for (const [name, chosen] of Object.entries({ roomy: ROOMY, portable: PORTABLE, tight: TIGHT })) {
  Deno.test(`the schedules of random programs are sound and give the same bits (${name})`, async () => {
    const device = await openHostDevice(chosen);
    const search = { name, seed: SEED, steps: [3, 30], runs: 700 * RUNS };
    const fault = await checkPrograms(device, search) ??
      await checkPrograms(device, { ...search, steps: [100, 200], runs: 10 * RUNS }) ??
      await checkPrograms(device, { ...search, half: "wide", runs: 30 * RUNS });
    assert.ok(!fault, fault);
  });
}

const times = (count, step, start) => Array.from({ length: count }).reduce((t, _, i) => step(t, i), start);

Deno.test("a chain of 5,000 ops is cut into a few dozen kernels", async () => {
  const device = await openHostDevice(PORTABLE);
  const result = fuse((x) => times(5000, (t, i) => t.add(i), x))(tensor([0, 1], { dtype: "int32" }));
  assert.deepEqual(await result.toArray(), [12_497_500, 12_497_501]);
  assert.equal(device.latest.length, 20);
});

Deno.test("5,000 outputs of one input fill each kernel's bindings", async () => {
  const device = await openHostDevice(PORTABLE);
  const results = fuse((x) => Array.from({ length: 5000 }, (_, i) => x.add(i)))(tensor([1]));
  assert.equal(device.latest.length, Math.ceil(5000 / 7));
  assert.deepEqual(await Promise.all(results.map((t) => t.item())), results.map((_, i) => i + 1));
});

Deno.test("a stencil, whose reads multiply with each step, is not recomputed without bound", async () => {
  const device = await openHostDevice(ROOMY);
  const blur = (x) =>
    times(40, (t) => t.slice("1:", "1:").add(t.slice(":-1", "1:")).sub(t.slice("1:", ":-1")), x);
  const x = tensor(Int32Array.from({ length: 44 * 44 }, (_, i) => i * i % 97), { shape: [44, 44] });
  const result = fuse(blur)(x),
    computed = device.latest.flatMap(({ items }) => items).filter(({ args }) => args);
  assert.deepEqual(await result.data(), await blur(x).data());
  assert.ok(computed.length <= 80 * 16, `${computed.length} ops`);
});

Deno.test("rows stay in one kernel only where they are short and lie together", async () => {
  const device = await openHostDevice(ROOMY);
  const kernels = (shape, axis) => {
    fuse((x) => x.sub(x.max({ axis, keepdims: true })))(
      tensor(new Int8Array(shape[0] * shape[1]), { shape }),
    );
    return device.latest.length;
  };
  assert.deepEqual([kernels([2, 2 ** 13], 1), kernels([2, 2 ** 13 + 1], 1), kernels([9, 9], 0)], [1, 2, 2]);
});
