// Each path of the kernels that move elements, on the GPU.
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { arange, fuse, linspace, take, tensor, zeros } from "../../../mod.ts";
import { copyView } from "../../../ops/core/read_view.ts";
import { viewOf, wrap } from "../../../ops/core/tensor.ts";
import { evaluate } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { MOVEMENT_LAYOUTS, movementVariant } from "../../support/movement_cases.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { assertVariants } from "../../support/reference_suite.ts";

const rowOf = (name) => OP_TABLE.find((row) => row.name === name);
const WIDTHS = ["uint8", "float16", "float32", "int64"];

async function assertSameOnBoth(compute, settings = {}) {
  useBackend(await gpuBackend(settings));
  const [actual, expected] = await Promise.all(
    ["webgpu", "cpu"].map((device) => evaluate(() => compute(device))),
  );
  assert(expected.length > 0);
  expected.forEach((wanted, i) => assert.equal(findDifference(actual[i], wanted, "exact"), undefined));
}

for (const name of ["take", "flatten"]) {
  gpuTest(`${name} moves elements of each width, aligned or not`, async () => {
    const variants = WIDTHS.flatMap((dtype, i) =>
      MOVEMENT_LAYOUTS.map((layout, j) => movementVariant(name, dtype, layout, (i + j) % 2 === 0, 2 * i + j))
    );
    await assertVariants(rowOf(name), variants);
  });
}

gpuTest("take works past the binding limit", async () => {
  const variants = MOVEMENT_LAYOUTS.map((layout) => movementVariant("take", "float32", layout, false, 2));
  await assertVariants(rowOf("take"), variants, { maxBindingBytes: 4096 });
  await assertSameOnBoth((device) => arange(5000, { device }).take(arange(4999, -5000, -3, { device })), {
    maxBindingBytes: 4096,
  });
});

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
  const cast = (t, dtype) => wrap(copyView(viewOf(t), dtype));
  try {
    await assertSameOnBoth((device) => {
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

Deno.test("the CPU's tiles put each element in its place", async () => {
  const t = arange(3 * 70 * 131, { device: "cpu" }).reshape([3, 70, 131]).transpose([2, 0, 1]).flip(0);
  const expected = Int32Array.from({ length: t.size }, (_, i) => i % 210 * 131 + 130 - Math.floor(i / 210));
  assert.deepEqual(await t.data(), expected);
});

gpuTest("an index out of range rejects its result, what follows from it, and nothing else", async () => {
  for (const portable of [false, true]) {
    useBackend(await gpuBackend({ portable }));
    const t = tensor([1, 2, 3]);
    const strays = [
      [3, "int32"],
      [-4, "int32"],
      [2 ** 32 - 1, "uint32"],
      [2n ** 32n, "int64"],
      [
        -(2n ** 32n),
        "int64",
      ],
      [2n ** 32n - 1n, "int64"],
      [2n ** 64n - 1n, "uint64"],
    ];
    for (const [index, dtype] of strays) {
      const bad = take(t, tensor([0, index], { dtype })), good = take(t, tensor([2, 0], { dtype }));
      const error = { name: "RangeError", message: /take: an index is out of range for an axis of length 3/ };
      await Promise.all([bad, bad.add(1)].map((result) => assert.rejects(result.data(), error)));
      assert.deepEqual(await good.toArray(), [3, 1]);
    }
  }
});

gpuTest("repeat takes counts from the GPU, and outlives its operands", async () => {
  useBackend(await gpuBackend());
  const t = tensor([5, 6, 7]), counts = tensor([2, 0, 3], { dtype: "int32" }), repeated = t.repeat(counts);
  t.dispose();
  counts.dispose();
  assert.deepEqual(await (await repeated).toArray(), [5, 5, 7, 7, 7]);
  assert.deepEqual(await tensor(4, { device: "cpu" }).take(tensor([0, -1], { dtype: "int32" })).toArray(), [
    4,
    4,
  ]);
});

gpuTest("ranges have the same bits on both backends", async () => {
  for (const portable of [false, true]) {
    await assertSameOnBoth((device) => [
      arange(-0.3, 700, 0.7, { device }),
      arange(2n ** 62n, -(2n ** 62n), -(2n ** 55n) - 1n, { device }),
      linspace(-1e-310, 3e-308, 999, { device, dtype: "float64" }),
      linspace(-1.7e308, 1.7e308, 5, { device, dtype: "float64" }),
    ], { portable });
  }
});

gpuTest("these ops work inside fuse, on wide halves, and with 0-d CPU tensors", async () => {
  const guest = tensor(1, { dtype: "int32", device: "cpu" });
  const work = (x, i) =>
    x.take(i.add(1), 0).with("1:", i).pad(1).add(zeros(1, { dtype: x.dtype, device: x.device }));
  await assertSameOnBoth((device) => {
    const x = arange(12, { dtype: "float16", device }).reshape([3, 4]);
    return [work(x, guest), fuse(work)(x, guest), fuse(work, { half: "wide" })(x, guest)];
  });
  assert.deepEqual(await fuse(work)(arange(12).reshape([3, 4]), guest).toArray(), [0, 8, 1, 1, 1, 0]);
});
