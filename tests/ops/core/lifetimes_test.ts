import assert from "node:assert/strict";
import { divmod, memory, scope, tensor } from "../../../mod.ts";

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
