// Which kernel the GPU picks to move elements, and how it reports a stray index.
import assert from "node:assert/strict";
import { dispatch } from "../../../dispatch/call.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { stubs } from "../../../dispatch/stubs.ts";
import { arange, fuse, take, tensor } from "../../../mod.ts";
import { viewOf, wrap } from "../../../ops/core/tensor.ts";
import { WEBGPU } from "../../support/backends.ts";
import { assertSameAsReference } from "../../support/check.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { STRAY_INDICES } from "../../support/movement_cases.ts";

gpuTest("rows move in the widest runs that their alignment allows", async () => {
  useBackend(await gpuBackend());
  const table = arange(200, { dtype: "uint8" }), picks = tensor([1, -3, 0], { dtype: "int32" });
  for (const [columns, bytes] of [[48, 16], [24, 8], [12, 4], [6, 2], [3, 1]]) {
    const rows = table.slice(`:${3 * columns}`).reshape([3, columns]), kernels = [];
    const gpu = viewOf(rows).storage.backend;
    gpu.onLaunch = ({ name }) => kernels.push(name);
    const taken = rows.take(picks, 0);
    gpu.onLaunch = undefined;
    assert.deepEqual(kernels, [`gather_${bytes}_bytes`]);
    const row = (r) => Array.from({ length: columns }, (_, c) => r * columns + c);
    assert.deepEqual(await taken.toArray(), [row(1), row(0), row(0)]);
  }
});

gpuTest("a copy or cast that turns the fastest axis goes through tiles, fused or not", async () => {
  const gpu = await gpuBackend(), kernels = [];
  gpu.onLaunch = ({ name }) => kernels.push(name);
  const cast = (t, dtype) => {
    const view = viewOf(t), { backend } = view.storage, outputs = [{ dtype, shape: view.shape }];
    return wrap(dispatch({ stub: stubs.astype, backend, inputs: [view], outputs, attributes: undefined })[0]);
  };
  try {
    await assertSameAsReference(gpu, (device) => {
      const t = arange(-9000, 9000, { device }).reshape([100, 180]).transpose();
      return [fuse((x) => x.flatten())(t), cast(t, "float16"), cast(t, "bool"), cast(t, "float64")];
    });
  } finally {
    gpu.onLaunch = undefined;
  }
  const tiled = ["uint32_uint32", "int32_float16", "int32_bool", "int32_float64"].map((s) =>
    `transpose_${s}`
  );
  assert.deepEqual(kernels.filter((name) => name.startsWith("transpose")), tiled);
});

gpuTest("an index out of range rejects its result, what follows from it, and nothing else", async () => {
  for (const portable of [false, true]) {
    await WEBGPU.use({ portable });
    const t = tensor([1, 2, 3]);
    for (const [index, dtype] of STRAY_INDICES) {
      const bad = take(t, tensor([0, index], { dtype })), good = take(t, tensor([2, 0], { dtype }));
      const error = { name: "RangeError", message: /take: an index is out of range for an axis of length 3/ };
      await Promise.all([bad, bad.add(1)].map((result) => assert.rejects(result.data(), error)));
      assert.deepEqual(await good.toArray(), [3, 1]);
    }
  }
});
