// Where the operands of the arranging ops live, and whose name a fault on the GPU carries.
import assert from "node:assert/strict";
import { concat, encodeNpy, meshgrid, tensor } from "../../../mod.ts";
import { onFreshGpu } from "../../backends/webgpu/gpu_support.ts";

const onCpu = (values) => tensor(values, { device: "cpu" });

onFreshGpu("only a 0-d CPU tensor joins a grid or a flat concat", async () => {
  const t = tensor([1, 2]), [, y] = meshgrid(t, onCpu(5));
  assert.deepEqual([y.device, await y.toArray()], ["webgpu", [[5, 5]]]);
  assert.deepEqual(await concat([onCpu(5), t], { axis: null }).toArray(), [5, 1, 2]);
  assert.throws(() => meshgrid(t, onCpu([5])), { name: "TypeError", message: /meshgrid: .*webgpu and cpu/ });
  assert.throws(() => concat([t, onCpu([5])], { axis: null }), /concat: .*webgpu and cpu/);
});

onFreshGpu("the value of `with` may have further axes of length 1 in front", async () => {
  for (const device of ["cpu", "webgpu"]) {
    const t = tensor([[1, 2], [3, 4]], { device }), row = tensor([[[8, 9]]], { device });
    assert.deepEqual(await t.with(0, row).toArray(), [[8, 9], [3, 4]]);
    assert.deepEqual(await t.with([":", 1], row).toArray(), [[1, 8], [3, 9]]);
    assert.deepEqual(await t.with([1, 0], row.slice("...", ":1")).toArray(), [[1, 2], [8, 4]]);
  }
});

onFreshGpu("a fault keeps the name of the op that caused it", async () => {
  const t = tensor([1, 2]), stray = tensor([5n, 1n]), broken = t.take(stray);
  for (const read of [() => broken.unique(), () => encodeNpy(broken), () => broken.add(1).data()]) {
    await assert.rejects(read, /RangeError: Cannot run take: an index is out of range/);
  }
  await assert.rejects(t.searchsorted(1, { sorter: stray }).item(), /Cannot run searchsorted: an index/);
});
