import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { arange, cumsum, full, fuse, maskedSelect, memory, nonzero, scope, tensor } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { Random } from "../../support/random.ts";

/** Checks a scan of 64-bit integers against a plain loop. */
async function checkIntegers(shape, axis) {
  const size = shape.reduce((a, b) => a * b), inner = shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  const random = new Random(size), words = Uint32Array.from({ length: 2 * size }, () => random.word());
  const values = new BigInt64Array(words.buffer),
    actual = await tensor(values, { shape }).cumsum(axis).data();
  for (let i = 0; i < size; i++) if (Math.floor(i / inner) % shape[axis] > 0) values[i] += values[i - inner];
  assert.equal(actual.findIndex((value, i) => value !== values[i]), -1, `shape ${shape}, axis ${axis}`);
}

onEachDevice("cumsum restarts with each row, wherever that falls in a tile", async () => {
  for (const length of [1, 2, 3, 4, 5, 15, 16, 17, 1023, 1024, 4095, 4096, 4097, 8192, 12289, 30001]) {
    await checkIntegers([Math.ceil(20000 / length) + 1, length], 1);
  }
});

onEachDevice("cumsum carries down columns of any length", async () => {
  for (const shape of [[1, 31, 5], [3, 32, 2], [2, 33, 300], [2, 1025, 3], [1, 40000, 2]]) {
    await checkIntegers(shape, 1);
  }
});

gpuTest("past the binding limit, rows and ids go in pieces, and columns are refused", async () => {
  useBackend(await gpuBackend({ maxBindingBytes: 2 ** 15, maxWorkgroups: 2 }));
  await scope(async () => {
    await checkIntegers([2, 9001], 1);
    const ids = arange(20001, { dtype: "int32" }).remainder(2);
    assert.deepEqual(await ids.bincount({ length: 2 }).toArray(), [10001, 10000]);
    await assert.rejects(checkIntegers([2, 9001], 0), /RangeError: Cannot run cumsum: .* binding limit/);
  });
});

onEachDevice("a float cumsum stays accurate at length, and repeats its bits", async () => {
  const term = Math.fround(0.1);
  // The first has more tiles than one tile of totals holds.
  for (const [shape, step] of [[[2 ** 24 + 5000, 1], 997], [[300_000, 3], 1]]) {
    const sums = full(shape, term).cumsum(0).slice({ step }, -1);
    const wrong = (await sums.data()).findIndex((sum, i) =>
      !(Math.abs(sum / ((i * step + 1) * term) - 1) <= 2e-6)
    );
    assert.equal(wrong, -1);
  }
  const random = new Random(1),
    x = tensor(Float32Array.from({ length: 50000 }, () => random.fraction() - 0.5));
  assert.deepEqual(await x.cumsum().bytes(), await x.cumsum().bytes());
});

onEachDevice("NaN and infinity stay in their row", async () => {
  const x = tensor([[1, Infinity, 1], [NaN, 1, 1], [1, 2, 3]]);
  assert.deepEqual(await x.cumsum(1).toArray(), [[1, Infinity, Infinity], [NaN, NaN, NaN], [1, 3, 6]]);
  assert.deepEqual(await x.cumsum(0).toArray(), [[1, Infinity, 1], [NaN, Infinity, 2], [NaN, Infinity, 5]]);
});

onEachDevice("scans flatten, include the initial value and work inside fuse", async () => {
  const x = tensor([[1, 2], [3, 4]]);
  assert.deepEqual(await x.transpose().cumsum().toArray(), [1, 4, 6, 10]);
  assert.deepEqual(await x.cumprod({ axis: -1, includeInitial: true }).toArray(), [[1, 1, 2], [1, 3, 12]]);
  assert.deepEqual(await tensor([]).cumsum({ includeInitial: true }).toArray(), [0]);
  assert.deepEqual(await fuse((t) => t.add(1).cumsum().mul(2))(x).toArray(), [4, 10, 18, 28]);
});

onEachDevice("nonzero and maskedSelect find what a filter finds", async () => {
  const x = tensor([[0, -0, NaN], [2 ** -149, 0, 5]]),
    lists = (ts) => Promise.all(ts.map((t) => t.toArray()));
  assert.deepEqual(await lists(await x.nonzero()), [[0, 1, 1], [2, 0, 2]]);
  assert.deepEqual(await lists(await tensor([[], []]).nonzero()), [[], []]);
  assert.deepEqual(await lists(await tensor([0, 0]).nonzero()), [[]]);
  assert.deepEqual(await (await x.maskedSelect(tensor([false, true]))).toArray(), [[2 ** -149, 0, 5]]);
  assert.deepEqual((await x.maskedSelect(tensor(true, { device: "cpu" }))).shape, [1, 2, 3]);
  assert.deepEqual((await x.maskedSelect(x.gt(9))).shape, [0]);
  const many = arange(20001, { dtype: "int32" }), picked = await many.maskedSelect(many.remainder(7).eq(1));
  assert.deepEqual(await picked.data(), (await many.data()).filter((value) => value % 7 === 1));
});

onEachDevice(
  "a pending selection outlives its inputs and their scope, and leaves nothing behind",
  async () => {
    const before = memory().live;
    await scope(async () => {
      const { pending } = scope(() => {
        const x = tensor([3, 0, 4]);
        return { pending: [maskedSelect(x, x.gt(0)), nonzero(x)] };
      });
      const [values, [indices]] = await Promise.all(pending);
      assert.deepEqual([await values.toArray(), await indices.toArray()], [[3, 4], [0, 2]]);
    });
    assert.equal(memory().live, before);
  },
);

Deno.test("scans and selections refuse bad arguments", async () => {
  const x = tensor([1, 2], { device: "cpu" });
  assert.throws(() => cumsum(x, 1), /RangeError: Cannot run cumsum: axis 1/);
  assert.throws(() => x.cumprod({ axes: 0 }), /TypeError: Cannot run cumprod: unknown option/);
  assert.throws(() => fuse((t) => t.nonzero())(x), /nonzero/);
  await assert.rejects(nonzero(x.sum()), /RangeError: Cannot run nonzero/);
  await assert.rejects(maskedSelect(x, x), /TypeError: Cannot run maskedSelect: the mask must be bool/);
  await assert.rejects(maskedSelect(x, x.gt(0).slice(":1")), /RangeError: Cannot run maskedSelect/);
});
