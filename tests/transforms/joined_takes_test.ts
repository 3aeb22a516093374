// A take whose only reader is elementwise runs in that reader's kernel.
import assert from "node:assert/strict";
import { DTYPES, isComplex } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { arange, compile, fuse, scope, tensor, where } from "../../mod.ts";
import { CPU, WEBGPU } from "../support/backends.ts";
import { evaluate } from "../support/check.ts";
import { findDifference } from "../support/compare.ts";
import { modesOf, testEachBackend, testOn } from "../support/each_backend.ts";

const waves = (shape, dtype = "float32") =>
  tensor(Float32Array.from({ length: sizeOf(shape) }, (_, i) => 50 + 49 * Math.sin(i)), { shape }).astype(
    dtype,
  );

/** Indices into an axis of `length`, half of them from its end. */
const ids = (shape, length) =>
  tensor(Int32Array.from({ length: sizeOf(shape) }, (_, i) => i * 7919 % (2 * length) - length), { shape });

const embed = (table, picks, positions) => table.take(picks, 0).add(positions);

async function assertSameBits(fn, args) {
  const actual = await evaluate(() => fuse(fn)(...args)), expected = await evaluate(() => fn(...args));
  expected.forEach((wanted, i) =>
    assert.equal(findDifference(actual[i], wanted, "exact"), undefined, `${fn}`)
  );
}

async function assertKernels(count, fn, ...args) {
  assert.equal(fuse(fn).explain(...args).kernels.length, count, `${fn}`);
  await assertSameBits(fn, args);
}

let turn = 0;

function testJoined(name, fn) {
  const own = turn++;
  testEachBackend(name, async (tested) => {
    for (const portable of modesOf(tested, own)) {
      await tested.use({ portable });
      await scope(fn);
    }
  });
}

testJoined("lookups and the work on them are one kernel", async () => {
  for (const width of [1, 3, 16, 38, 1030]) {
    await assertKernels(1, embed, waves([11, width]), ids([3, 5], 11), waves([5, width]));
  }
  const pixels = ids([67, 301], 128).astype("uint8");
  await assertKernels(1, (lut, x) => lut.take(x).mul(2), waves([256]), pixels);
  const offsets = (points, centres, labels) => points.sub(centres.take(labels, 0));
  await assertKernels(1, offsets, waves([5001, 3]), waves([4, 3]), ids([5001], 4).astype("int64"));
  await assertKernels(1, (t, i) => t.takeAlongAxis(i).exp(), waves([9, 5]), ids([9, 1], 5));
  await assertKernels(1, (t, i) => t.take(i).neg(), waves([9]), ids([], 9));
  await assertKernels(0, embed, waves([4, 8]), ids([0], 4), waves([8]));
});

testJoined("a joined take has any dtype", async () => {
  const choose = (table, picks, mask, other) => where(mask, table.take(picks, 0), other);
  for (const dtype of Object.keys(DTYPES)) {
    for (const width of [2, 64]) {
      const mask = waves([7, width]).gt(20);
      // A complex take moves pairs, and their reader loads each part by itself.
      const count = isComplex(dtype) ? 2 : 1;
      await assertKernels(count, choose, waves([5, width], dtype), ids([7], 5), mask, waves([width], dtype));
    }
  }
});

testJoined("a joined take has operands and results of any layout", async () => {
  const table = waves([12, 64]), picks = ids([4, 6], 6), positions = waves([6, 32]);
  for (const view of [["::-2", "4:36"], [":", "1:33"], [":", "::2"]]) {
    await assertKernels(1, embed, table.slice(...view), picks, positions);
  }
  await assertKernels(
    1,
    embed,
    waves([32]).broadcastTo([6, 32]),
    picks.slice("::-1", 1),
    waves([32, 4]).transpose(),
  );
  await assertKernels(
    1,
    embed,
    waves([32, 6]).transpose(),
    picks.slice(0, "2:3").broadcastTo([6]),
    positions,
  );
  const flat = (t, i, x) => t.take(i, 0).reshape([-1]).mul(x);
  await assertKernels(1, flat, table, picks, waves([1536]));
  const both = (t, i, x) => ((y) => [y, y.gt(99)])(t.take(i, 0).add(x));
  await assertKernels(1, both, table, ids([5], 12), waves([64]));
  const turned = (t, i, x) => ((z) => [z.neg(), t.take(i, 0).add(z)])(x.sort().transpose());
  await assertSameBits(turned, [table, ids([5], 12), waves([64, 5])]);
});

testJoined("a take waits for the other operands of its reader", async () => {
  const args = [waves([11, 32]), ids([5], 11)];
  await assertKernels(2, (t, i) => t.take(i, 0).add(arange(32)), ...args);
  await assertKernels(2, (t, i) => t.take(i, 0).add(t.flip(1).take(i, 0)), ...args);
  await assertKernels(2, (t, i) => t.take(t.take(i, 0).astype("int32").remainder(352)).neg(), ...args);
});

testJoined("a take is stored if it is a result, or is read twice, in part or out of order", async () => {
  const readers = [
    (y) => [y, y.neg()],
    (y) => y.add(y.flip(0)),
    (y) => y.slice(":2").neg(),
    (y) => y.transpose().neg(),
    (y) => y.add(y.slice(0)),
    (y) => y.max(1),
  ];
  for (const read of readers) {
    await assertKernels(
      2,
      (t, i) => read(t.take(i, 0)),
      waves([11, 32]),
      ids([5], 11),
    );
  }
});

testJoined("an index out of range fails as it does op by op, and spoils no later call", async () => {
  const faultOf = async (call) => {
    try {
      await call().data();
    } catch (error) {
      return `${error}`;
    }
  };
  for (const width of [1, 16]) {
    const table = waves([4, width]),
      positions = waves([width]),
      good = tensor([3, -4, 0], { dtype: "int64" });
    const expected = await embed(table, good, positions).bytes();
    using compiled = compile(embed);
    for (const stray of [4n, -5n, 2n ** 32n]) {
      const bad = tensor([0n, 1n, stray], { dtype: "int64" });
      const fault = await faultOf(() => embed(table, bad, positions));
      assert.match(fault, /^RangeError: Cannot run take: .* out of range for an axis of length 4$/);
      for (const joined of [fuse(embed), compiled]) {
        assert.equal(await faultOf(() => joined(table, bad, positions)), fault);
        assert.deepEqual(await joined(table, good, positions).bytes(), expected);
      }
    }
  }
});

testJoined("explain names the take and its reader", () => {
  const [{ name }] = fuse(embed).explain(waves([4, 32]), ids([3], 4), waves([32])).kernels;
  assert.match(name, /^gather_.*add_float32$/);
});

testOn(CPU, "a take of short rows keeps its own kernel", async () => {
  await CPU.use({});
  await scope(() => assertKernels(2, embed, waves([4, 10]), ids([30], 4), waves([10])));
});

testOn(WEBGPU, "a joined take loads and stores rows in vectors", async () => {
  await WEBGPU.use({});
  const [{ ir }] = scope(() => fuse(embed).explain(waves([4, 32]), ids([3], 4), waves([32])).kernels);
  assert.match(ir, /= vector source_0\[.*\n +vector output_0\[/s);
});

testOn(WEBGPU, "a take keeps its own kernel past the limits on bindings", async () => {
  await WEBGPU.use({ maxStorageBuffers: 6, maxBindingBytes: 8192 });
  await scope(async () => {
    using compiled = compile(embed);
    for (const [rows, count] of [[700, 5], [5, 700]]) {
      const args = [waves([rows, 8]), ids([count], rows), waves([8])],
        expected = await embed(...args).bytes();
      await assertSameBits(embed, args);
      for (let call = 0; call < 2; call++) assert.deepEqual(await compiled(...args).bytes(), expected);
      await assert.rejects(compiled(...args.with(1, args[1].add(2 * rows))).data(), /Cannot run take/);
    }
    const total = (t, i, ...terms) => terms.reduce((a, b) => a.add(b), t.take(i));
    const terms = [0, 1, 2].map(() => waves([5]));
    await assertKernels(1, total, waves([9]), ids([5], 9), ...terms.slice(1));
    await assertKernels(2, total, waves([9]), ids([5], 9), ...terms);
  });
});
