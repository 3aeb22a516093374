// Each path of the kernels that move elements.
import assert from "node:assert/strict";
import { arange, fuse, linspace, take, tensor, zeros } from "../../../mod.ts";
import { assertVariants } from "../../support/agreement.ts";
import { assertSameAsReference } from "../../support/check.ts";
import { onEachDevice, testEachBackend } from "../../support/each_backend.ts";
import { MOVEMENT_LAYOUTS, movementVariant, STRAY_INDICES } from "../../support/movement_cases.ts";
import { OP_TABLE } from "../../support/op_table.ts";

const rowOf = (name) => OP_TABLE.find((row) => row.name === name);
const WIDTHS = ["uint8", "float16", "float32", "int64"];

for (const name of ["take", "flatten"]) {
  testEachBackend(`${name} moves elements of each width, aligned or not`, async (tested) => {
    const variants = WIDTHS.flatMap((dtype, i) =>
      MOVEMENT_LAYOUTS.map((layout, j) => movementVariant(name, dtype, layout, (i + j) % 2 === 0, 2 * i + j))
    );
    await assertVariants(tested, rowOf(name), variants);
  });
}

testEachBackend("take works past the binding limit", async (tested) => {
  const settings = { maxBindingBytes: 4096 };
  const variants = MOVEMENT_LAYOUTS.map((layout) => movementVariant("take", "float32", layout, false, 2));
  await assertVariants(tested, rowOf("take"), variants, settings);
  await assertSameAsReference(await tested.use(settings), () => arange(5000).take(arange(4999, -5000, -3)));
});

testEachBackend("rows of any width are taken whole", async (tested) => {
  await assertSameAsReference(await tested.use(), () => {
    const table = arange(200, { dtype: "uint8" }), picks = tensor([1, -3, 0], { dtype: "int32" });
    return [48, 24, 12, 6, 3].map((columns) =>
      table.slice(`:${3 * columns}`).reshape([3, columns]).take(picks, 0)
    );
  });
});

testEachBackend("a copy or cast may turn the fastest axis, fused or not", async (tested) => {
  await assertSameAsReference(await tested.use(), () => {
    const t = arange(-9000, 9000).reshape([100, 180]).transpose();
    return ["int32", "float16", "bool", "float64"].flatMap((dtype) => {
      const copy = (x) => x.astype(dtype).flatten();
      return [copy(t), fuse(copy)(t)];
    });
  });
});

onEachDevice("a copy in tiles puts each element in its place", async () => {
  const t = arange(3 * 70 * 131).reshape([3, 70, 131]).transpose([2, 0, 1]).flip(0);
  const expected = Int32Array.from({ length: t.size }, (_, i) => i % 210 * 131 + 130 - Math.floor(i / 210));
  assert.deepEqual(await t.data(), expected);
});

testEachBackend("an index out of range is a RangeError, at the call or at the read", async (tested) => {
  for (const portable of [false, true]) {
    await tested.use({ portable });
    const t = tensor([1, 2, 3]);
    for (const [index, dtype] of STRAY_INDICES) {
      const error = { name: "RangeError", message: /take: .*out of range for an axis of length 3/ };
      await assert.rejects(async () => await take(t, tensor([0, index], { dtype })).data(), error);
      assert.deepEqual(await take(t, tensor([2, 0], { dtype })).toArray(), [3, 1]);
    }
  }
});

testEachBackend("repeat takes counts from the device, and outlives its operands", async (tested) => {
  await tested.use();
  const t = tensor([5, 6, 7]), counts = tensor([2, 0, 3], { dtype: "int32" }), repeated = t.repeat(counts);
  t.dispose();
  counts.dispose();
  assert.deepEqual(await (await repeated).toArray(), [5, 5, 7, 7, 7]);
  assert.deepEqual(await tensor(4, { device: "cpu" }).take(tensor([0, -1], { dtype: "int32" })).toArray(), [
    4,
    4,
  ]);
});

testEachBackend("ranges have the reference's bits", async (tested) => {
  for (const portable of [false, true]) {
    await assertSameAsReference(await tested.use({ portable }), (device) => [
      arange(-0.3, 700, 0.7, { device }),
      arange(2n ** 62n, -(2n ** 62n), -(2n ** 55n) - 1n, { device }),
      linspace(-1e-310, 3e-308, 999, { device, dtype: "float64" }),
      linspace(-1.7e308, 1.7e308, 5, { device, dtype: "float64" }),
    ]);
  }
});

testEachBackend("these ops work inside fuse, on wide halves, and with 0-d CPU tensors", async (tested) => {
  const guest = tensor(1, { dtype: "int32", device: "cpu" });
  const work = (x, i) =>
    x.take(i.add(1), 0).with("1:", i).pad(1).add(zeros(1, { dtype: x.dtype, device: x.device }));
  await assertSameAsReference(await tested.use(), (device) => {
    const x = arange(12, { dtype: "float16", device }).reshape([3, 4]);
    return [work(x, guest), fuse(work)(x, guest), fuse(work, { half: "wide" })(x, guest)];
  });
  assert.deepEqual(await fuse(work)(arange(12).reshape([3, 4]), guest).toArray(), [0, 8, 1, 1, 1, 0]);
});
