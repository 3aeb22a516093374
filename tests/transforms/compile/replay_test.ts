// What a steady loop of compiled calls costs a GPU.
import assert from "node:assert/strict";
import { compile, grad, ones, scope, tensor, tree, zeros } from "../../../mod.ts";
import { fromGpuBuffer, gpuDevice } from "../../../webgpu.ts";
import { WEBGPU } from "../../support/backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";

/** What ten rounds add to the counts, after ten others. */
async function steadyCosts(gpu, round) {
  for (let i = 0; i < 10; i++) await round(i);
  const before = { ...gpu.stats };
  for (let i = 10; i < 20; i++) await round(i);
  return Object.fromEntries(Object.entries(before).map(([name, count]) => [name, gpu.stats[name] - count]));
}

for (const portable of [false, true]) {
  gpuTest(
    `a steady training loop plans nothing, and makes no GPU object${portable ? ", portable" : ""}`,
    async () => {
      const gpu = await WEBGPU.use({ portable });
      await scope(async () => {
        const loss = (layers, ids) =>
          layers.reduce((x, w) => x.matmul(w).relu(), layers[0].take(ids, 0)).sum();
        using step = compile(
          (layers, ids, rate) => tree.map((w, g) => w.sub(g.mul(rate)), layers, grad(loss)(layers, ids)),
          { donate: [0] },
        );
        let layers = [1, 2, 3].map(() => ones([8, 8])), plans = 0;
        const { pipelines, buffers, bindGroups } = await steadyCosts(gpu, async (i) => {
          using ids = tensor([i % 8], { dtype: "int32" }), rate = tensor(i * 1e-9, { device: "cpu" });
          const { get } = gpu.pipelines;
          gpu.pipelines.get = (...args) => (plans += Number(i > 0), get.apply(gpu.pipelines, args));
          layers = step(layers, ids, rate);
          delete gpu.pipelines.get;
          await layers[0].data();
        });
        assert.deepEqual([pipelines, buffers, bindGroups], [0, 0, 0]);
        // Each call's one planned kernel copies the rate over.
        assert.equal(plans, 19);
      });
    },
  );
}

gpuTest("writing a row of a donated cache is one dispatch, in place", async () => {
  const gpu = await WEBGPU.use();
  await scope(async () => {
    using write = compile((cache, row) => cache.with([3], row), { donate: [0] });
    let cache = zeros([4096, 64]);
    const row = ones(64);
    const { dispatches, bindGroups } = await steadyCosts(gpu, () => void (cache = write(cache, row)));
    assert.deepEqual([dispatches, bindGroups, await cache.sum().item()], [10, 0, 64]);
  });
});

gpuTest("caches that began as slices of one tensor are written in place", async () => {
  const gpu = await WEBGPU.use();
  await scope(async () => {
    using write = compile((cache, row) => cache.with([3], row), { donate: [0] });
    let caches = scope(() => zeros([6, 16, 64]).unstack());
    const row = ones(64);
    const { dispatches } = await steadyCosts(gpu, () => void (caches = caches.map((own) => write(own, row))));
    assert.equal(dispatches, 60);
  });
});

gpuTest("arguments whose layouts come in many combinations stop being planned for", async () => {
  const gpu = await WEBGPU.use();
  scope(() => {
    using f = compile((x, y) => x.add(y));
    const [xs, ys] = [2, 3].map((count) => ones([count, 4]).unstack());
    let recorded = 0;
    gpu.onLaunch = () => recorded += Number(gpu.recorder !== undefined);
    for (let i = 0; i < 36; i++) {
      if (i === 12) recorded = 0;
      f(xs[i % 2], ys[i % 3]);
    }
    gpu.onLaunch = undefined;
    assert.equal(recorded, 0);
  });
});

gpuTest("a long replay reaches an idle GPU in parts, and each part sees the one before", async () => {
  const gpu = await WEBGPU.use();
  await scope(async () => {
    using count = compile((x) => Array.from({ length: 200 }).reduce((y) => y.matmul(ones([1, 1])).add(1), x));
    const x = zeros([1, 1]);
    const { submits } = await steadyCosts(gpu, async () => assert.equal(await count(x).item(), 200));
    assert(submits >= 10 * 4, `${submits} submits`);
  });
});

gpuTest("a donated tensor over the user's own buffer is not overwritten", async () => {
  await WEBGPU.use();
  const buffer = gpuDevice().createBuffer({
    size: 256,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC,
  });
  await scope(async () => {
    using write = compile((t) => t.with([0], 5), { donate: [0] });
    const borrow = () => fromGpuBuffer(buffer, { dtype: "float32" });
    for (const t of [zeros(64), borrow(), borrow()]) assert.equal(await write(t).sum().item(), 5);
    assert.equal(await borrow().sum().item(), 0);
  });
});
