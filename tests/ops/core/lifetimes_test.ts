import assert from "node:assert/strict";
import { concat, divmod, fuse, keep, memory, scope, tensor, tree } from "../../../mod.ts";

/** Runs `body`, which must free all that it makes, with a reading of the bytes that it holds. */
function leakTest(name, body) {
  Deno.test(name, async () => {
    const before = memory().live, held = () => memory().live - before;
    await body(held);
    assert.equal(held(), 0);
  });
}

const assertDisposed = (t) => assert.throws(() => t.add(1), { name: "TypeError", message: /disposed/ });
const pause = () => new Promise((resolve) => setTimeout(resolve));

leakTest("each dtype is stored at its own width", (held) => {
  for (const [dtype, width] of Object.entries({ bool: 1, int8: 1, bfloat16: 2, uint32: 4, float64: 8 })) {
    using t = tensor([1, 0, 1], { dtype });
    assert.equal(held(), t.size * width);
    assert.deepEqual(memory("cpu"), memory());
  }
});

leakTest("the count stays exact with more tensors than the collector is asked to watch", (held) => {
  using one = tensor(1);
  const all = Array.from({ length: 70_000 }, () => one.add(1));
  all.forEach((t, i) => i % 2 && t.dispose());
  assert.equal(held(), 4 + 4 * 35_000);
  for (const t of all) t.dispose();
});

leakTest("dispose frees at once, and a second one does nothing", (held) => {
  const t = tensor([1, 2]), view = t.slice("1:");
  t.dispose();
  t.dispose();
  assertDisposed(t);
  assert.equal(held(), 8);
  view.dispose();
});

leakTest("a view, and a read that has begun, outlive their tensor", async () => {
  const t = tensor(new Int32Array(2 ** 15).fill(7)), reading = t.data();
  using view = t.slice(":2");
  t.dispose();
  using _other = tensor(new Int32Array(2 ** 15));
  assert.deepEqual(await view.toArray(), [7, 7]);
  assert.ok((await reading).every((value) => value === 7));
});

leakTest("the reference's freed memory is pooled, within bounds, and used again", () => {
  const values = new Uint8Array(100_000), make = () => tensor(values, { device: "reference" });
  const pooled = () => memory("reference").pooled, before = pooled();
  make().dispose();
  assert.equal(pooled(), before + values.length);
  using _again = make();
  assert.equal(pooled(), before);
  scope(() => void Array.from({ length: 100 }, make));
  assert.ok(pooled() < 20 * values.length);
});

leakTest("the CPU's freed memory counts as pooled, and is used again", () => {
  const values = new Uint8Array(2 ** 20), pooled = () => memory("cpu").pooled;
  const first = tensor(values), before = pooled();
  first.dispose();
  assert.equal(pooled(), before + values.length);
  for (let i = 0; i < 100; i++) tensor(values).dispose();
  using _again = tensor(values);
  assert.equal(pooled(), before);
});

leakTest("casts, copies and failed ops leave nothing behind", async () => {
  using a = tensor([[1, 2], [3, 4]], { dtype: "int8" });
  using b = tensor([1, 2], { dtype: "uint64" });
  using three = tensor([1, 2, 3]);
  using turned = a.transpose();
  for (const result of [a.div(2), a.lt(b), ...divmod(a, 0.5), turned.reshape([4])]) result.dispose();
  await turned.data();
  assert.throws(() => a.add(three), RangeError);
  assert.throws(() => a.divmod(three), RangeError);
});

leakTest("scope frees what it made but did not return", async (held) => {
  using outside = tensor([1, 2]);
  let inner;
  using result = scope(() => (inner = outside.add(1)).mul(2).slice("::-1"));
  assertDisposed(inner);
  assert.equal(held(), 16);
  assert.deepEqual(await result.toArray(), [6, 4]);
  assert.equal(scope(() => outside.add(1).size), 2);
});

leakTest("scope finds results in arrays, objects, maps, sets and cycles", (held) => {
  const all = [], make = () => all[all.push(tensor(1)) - 1];
  scope(() => {
    const result = { list: [[make()]], map: new Map([[0, make()]]), set: new Set([make()]), none: null };
    return Object.assign(result, { self: result });
  });
  assert.equal(held(), 12);
  for (const t of all) t.dispose();
});

leakTest("a result passes to the enclosing scope, and an outside tensor to none", async () => {
  using outside = tensor(1);
  scope(() => {
    scope(() => outside);
    scope(() => outside.add(1)).add(1);
  });
  assert.equal(await outside.item(), 1);
});

leakTest("a scope that throws or rejects frees everything", async () => {
  const fail = () => {
    throw new Error(`after ${tensor(1).size}`);
  };
  assert.throws(() => scope(fail), /after 1/);
  await assert.rejects(scope(() => tensor(2).item().then(fail)), /after 1/);
});

leakTest("async scopes that interleave each free their own tensors", async () => {
  const job = (start, pauses) =>
    scope(async () => {
      let t = tensor(start);
      for (let i = 0; i < pauses; i++) t = await pause().then(() => scope(() => t.add(2).sub(1)));
      return await t.to("cpu");
    });
  const jobs = [job(10, 1), job(20, 3)];
  using bystander = tensor(5);
  const results = await Promise.all(jobs);
  assert.deepEqual(await Promise.all([...results, bystander].map((t) => t.item())), [11, 23, 5]);
  for (const t of results) t.dispose();
});

leakTest("a tensor made after its scope has ended is not freed by it", async () => {
  let late;
  scope(() => void (late = pause().then(() => tensor(3))));
  using t = await late;
  assert.equal(await t.item(), 3);
});

leakTest("a scope keeps the keys of a map that it returns, as well as the values", async () => {
  const [[key, value]] = scope(() => new Map([[tensor(1), tensor(2)]]));
  assert.deepEqual([await key.item(), await value.item()], [1, 2]);
  key.dispose();
  value.dispose();
});

leakTest(
  "a scope frees all of more tensors than it holds firmly, and hands on those it returns",
  async (held) => {
    using one = tensor(1);
    let all;
    using last = scope(() => {
      all = Array.from({ length: 20_000 }, (_, i) => i % 2 ? one.add(i) : one.reshape([]));
      all[19_001].dispose();
      keep(all[19_003]);
      return all.at(-1);
    });
    assert.equal(held(), 12);
    for (const i of [0, 1, 19_000, 19_001, 19_005]) assertDisposed(all[i]), all[i].dispose();
    using kept = all[19_003];
    assert.deepEqual([await last.item(), await kept.item(), await one.item()], [20_000, 19_004, 1]);
  },
);

leakTest("a pending op survives the end of its scope, at whatever moment", async () => {
  using ids = tensor([3, 1, 3], { dtype: "int32" });
  const ops = [
    [(t) => t.unique(), [1, 3]],
    [(t) => t.uniqueAll().then(({ counts, ...rest }) => (tree.dispose(rest), counts)), [1, 2]],
    [(t) => t.nonzero().then(([places]) => places), [0, 1, 2]],
    [(t) => t.maskedSelect(t.gt(1)), [3, 3]],
    [(t) => t.repeat(t), [3, 3, 3, 1, 3, 3, 3]],
    [(t) => t.to("reference"), [3, 1, 3]],
  ];
  for (const [start, expected] of ops) {
    for (let ticks = 0; ticks < 30; ticks++) {
      let pending;
      await assert.rejects(
        scope(async () => {
          pending = start(ids.add(0));
          for (let i = 0; i < ticks; i++) await null;
          throw new Error("early");
        }),
        /early/,
      );
      // A result that came in time was the scope's, and is gone.
      using result = await pending;
      if (ticks === 0) assert.deepEqual(await result.toArray(), expected);
    }
  }
});

leakTest("the error for a disposed tensor says which it is and what freed it", async () => {
  using t = tensor([1, 2]);
  let escaped;
  scope(() => void (escaped = t.add(1)));
  const gone = tensor([1n]);
  gone.dispose();
  assert.throws(
    () => t.add(escaped),
    /add: .* by the end of the scope .*keep\(\).*\(the second operand, Tensor<float32>\[2\]/,
  );
  assert.throws(
    () => gone.sum(),
    /sum: .* by dispose\(\) or `using` \(the first operand, Tensor<int64>\[1\]/,
  );
  assert.throws(() => concat([t, t, escaped]), /\("2" of the first argument/);
  using ids = t.astype("int8");
  assert.throws(() => ids.bincount({ length: 3, weights: escaped }), /"weights" of the second argument/);
  await assert.rejects(gone.item(), /item: .*the first operand/);
});

leakTest("a fused function's results are never its caller's handles", async () => {
  using x = tensor([1, 2]), outer = tensor(3);
  fuse((t) => t)(x).dispose();
  tree.dispose(fuse((t, { inner }) => ({ list: [t, inner], outer, n: 1 }))(x, { inner: x }));
  const settings = { rate: NaN }, record = Object.assign(Object.create(null), { x });
  settings.self = settings;
  const result = fuse(() => ({ settings, record }))();
  assert.equal(result.settings, settings);
  assert.equal(Object.getPrototypeOf(result.record), null);
  result.record.x.dispose();
  assert.deepEqual([await x.toArray(), await outer.item()], [[1, 2], 3]);
});

Deno.test("a scope that made no tensor does not look at its result, and none runs a getter", () => {
  const watched = new Proxy({}, { ownKeys: assert.fail });
  assert.equal(scope(() => watched), watched);
  const lazy = Object.defineProperty({}, "value", { get: assert.fail, enumerable: true });
  assert.equal(scope(() => (tensor(1), lazy)), lazy);
});

Deno.test("reads go on under fake timers", async () => {
  using t = tensor(1);
  const real = setImmediate;
  await pause();
  globalThis.setImmediate = () => {};
  try {
    for (const end = performance.now() + 30; performance.now() < end;) assert.equal(await t.item(), 1);
  } finally {
    globalThis.setImmediate = real;
  }
  // This read waits for the turn that the fake never told of.
  await new Promise((resolve) => setTimeout(resolve, 15));
  await t.item();
});

Deno.test("a loop of awaited reads lets timers fire, and a lone read waits for none", async () => {
  using t = tensor(1);
  await pause();
  await pause();
  let turned = false;
  setImmediate(() => turned = true);
  await t.item();
  assert.equal(turned, false);
  for (const read of [() => t.item(), () => t.item("surplus").catch(() => {})]) {
    let fired = false, reads = 0;
    setTimeout(() => fired = true, 30);
    while (!fired && ++reads < 1e6) await read();
    assert.ok(fired);
  }
});
