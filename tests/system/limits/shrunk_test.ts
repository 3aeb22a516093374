// Under shrunk limits small tensors take the paths of huge ones. A backend without such limits runs them too.
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import * as tenon from "../../../mod.ts";
import { assertSameAsReference } from "../../support/check.ts";
import { testEachBackend } from "../../support/each_backend.ts";

const { concat, fuse, memory, random, stack, tensor } = tenon;
const SHRUNK = { maxBindingBytes: 2048, maxWorkgroups: 2, maxStorageBuffers: 8 };

/** Whole numbers from 0 to 60, whose sums are exact. */
function numbers(shape, dtype = "int32") {
  const length = shape.reduce((a, b) => a * b);
  return tensor(Array.from({ length }, (_, i) => (i * 37 + (i >> 3)) % 61), { shape, dtype });
}

const INPUTS = {
  "a long vector": () => numbers([3001]),
  "a transposed and reversed matrix": () => numbers([67, 90]).slice("::-1", "1::2").transpose(),
  "a permuted view of rank 8": () =>
    numbers([3, 2, 3, 2, 3, 2, 3, 5]).transpose([7, 2, 5, 0, 3, 6, 1, 4]).flip(2),
};

const ALWAYS = {
  read: (t) => t,
  to: async (t) => (await t.to("cpu")).to(t.device),
  elementwise: (t) => t.gt(9).where(t.flip(), t.slice(0)),
  astype: (t) => [t.astype("uint8"), t.astype("float64")],
  fused: fuse((t) => t.mul(3).sub(t.max({ axis: -1, keepdims: true })).sum(0)),
  sum: (t) => [t.sum(), t.sum(0), t.sum(-1)],
  argmax: (t) => [t.argmax(), t.argmax(0)],
  flatten: (t) => t.flatten(),
  concat: (t) => concat([t, t.flip()], -1),
  stack: (t) => stack(Array.from({ length: 20 }, (_, i) => t.add(i)), -1),
  with: (t) => t.with("::2", 7),
  windows: (t) => {
    const start = tensor(1, { dtype: "int32" }), spec = { start, length: t.shape[0] - 1 };
    return [t.slice(spec), t.slice({ start, length: 1 }), t.with(spec, t.slice(":-1")), t.with(spec, 7)];
  },
  seeds: (t) => tenon.vmap((seed) => random.uniform([t.size], { seed }))(tenon.arange(3)),
  tile: (t) => t.tile(2),
  repeat: (t) => t.repeat(2, 0),
  roll: (t) => t.roll(5),
  pad: (t) => t.pad(1).sum(0),
  diff: (t) => t.diff(),
  creation: (t) => [tenon.arange(t.size), tenon.eye(50), t.onesLike()],
  random: (t) => random.integers(t.shape, { seed: 1, high: 9 }),
};

const MAY_STOP = {
  cumsum: (t) => t.cumsum(-1),
  sort: (t) => t.sort(),
  argsort: (t) => t.argsort({ axis: 0 }),
  topk: (t) => t.topk(2),
  median: (t) => t.median(-1),
  take: (t) => t.take([1, -1, 0], 0),
  takeAlongAxis: (t) => t.takeAlongAxis(t.remainder(2), -1),
  searchsorted: (t) => tenon.arange(40).searchsorted(t),
  isin: (t) => t.isin(t.flatten().mul(2)),
  nonzero: (t) => t.nonzero(),
  maskedSelect: (t) => t.maskedSelect(t.gt(30)),
  unique: (t) => t.unique(),
  bincount: (t) => t.bincount({ length: 61 }),
  scatterAdd: (t) => t.scatterAdd(tensor([1, 1], { dtype: "int32" }), 5),
  scatter: (t) =>
    ["mul", "max"].map((combine) => t.scatter(tensor([1, 1], { dtype: "int32" }), 5, { combine })),
  putAlongAxis: (t) => t.putAlongAxis(t.remainder(2), t, -1),
  cummax: (t) => t.cummax(-1),
  matmul: (t) => t.matmul(t.ndim > 1 ? t.matrixTranspose() : t),
};

for (const [kind, make] of Object.entries(INPUTS)) {
  testEachBackend(
    `elementwise ops, reductions, copies and transfers work past the limits, on ${kind}`,
    async (tested, t) => {
      const backend = await tested.use(SHRUNK);
      for (const [name, op] of Object.entries(ALWAYS)) {
        await t.step(name, () => assertSameAsReference(backend, () => op(make())));
      }
    },
  );

  testEachBackend(
    `other ops work or name the limit, and leave nothing behind, on ${kind}`,
    async (tested, t) => {
      const backend = await tested.use(SHRUNK);
      for (const [name, op] of Object.entries(MAY_STOP)) {
        await t.step(name, async () => {
          useBackend(backend);
          using neighbour = tenon.scope(() => tenon.arange(3).add(1));
          const before = memory(tested.device).live;
          await assertSameAsReference(backend, () => op(make())).catch((error) => {
            assert.match(`${error}`, RegExp(`^RangeError: Cannot run ${name}: .* binding limit of 2048`));
          });
          assert.ok(memory(tested.device).live <= before);
          assert.deepEqual(await neighbour.toArray(), [1, 2, 3]);
        });
      }
    },
  );
}

testEachBackend("every op works when only the number of workgroups is short", async (tested, t) => {
  const backend = await tested.use({ maxWorkgroups: 1 });
  for (const [name, op] of Object.entries(MAY_STOP)) {
    await t.step(name, () => assertSameAsReference(backend, () => op(numbers([3, 9001]))));
  }
});

testEachBackend("more inputs than bindings are joined and fused", async (tested) => {
  const backend = await tested.use({ maxStorageBuffers: 4 });
  const parts = (length) =>
    Array.from({ length }, (_, i) => tensor([i % 256, 1, 2], { dtype: i % 2 ? "uint8" : "int16" }));
  await assertSameAsReference(backend, () => [concat(parts(300)), stack(parts(300), 1)]);
  await assertSameAsReference(
    backend,
    () => fuse((list) => list.reduce((a, b) => a.add(b)).sum())(parts(12)),
  );
});

testEachBackend("an axis may be longer than a thread may loop", async (tested) => {
  const backend = await tested.use({ maxWorkgroups: 1 });
  await assertSameAsReference(backend, () => {
    const t = tenon.arange(300_000).remainder(61).reshape([2, -1]), columns = t.reshape([-1, 2]);
    return [
      t.sum(1),
      columns.sum(0),
      t.cumsum(1),
      columns.cumsum(0),
      t.matmul(columns),
      t.bincount({ length: 61 }),
    ];
  });
});
