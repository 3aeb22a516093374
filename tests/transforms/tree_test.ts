import assert from "node:assert/strict";
import { fuse, keep, memory, ones, scope, tensor, tree } from "../../mod.ts";

const values = (t) => Promise.all(tree.leaves(t).map((leaf) => leaf.toArray()));

Deno.test("map pairs tensors by key, and keeps the structure and the other leaves", async () => {
  const first = { a: [tensor(1), { b: tensor([2, 3]) }], rate: 0.5, name: "net", none: null };
  const second = { none: null, name: "other", rate: 7, a: [tensor(10), { b: tensor([20, 30]) }] };
  const sums = tree.map((x, y) => x.add(y), first, second);
  assert.deepEqual(await values(sums), [11, [22, 33]]);
  assert.deepEqual(tree.map((t) => t.ndim, sums), { a: [0, { b: 1 }], rate: 0.5, name: "net", none: null });
  assert.equal(await tree.map((t) => t.neg(), tensor(1)).item(), -1);
});

Deno.test("a key named __proto__ stays a key", () => {
  const mapped = tree.map((t) => t.size, Object.fromEntries([["__proto__", ones(2)]]));
  assert.deepEqual(Object.entries(mapped), [["__proto__", 2]]);
});

Deno.test("map never hands back an argument's own handle", async () => {
  const first = [tensor(1)], same = tree.map((t) => [t], first);
  tree.dispose(first);
  assert.deepEqual(await values(same), [1]);
  assert.throws(() => first[0].neg(), /disposed/);
});

Deno.test("trees that differ are refused by path, before the function runs", () => {
  const t = tensor(1),
    refuses = (a, b, message) =>
      assert.throws(() => tree.map(assert.fail, a, b), { name: "TypeError", message });
  refuses(
    { x: t, a: [t, t] },
    { x: t, a: [t] },
    /tree\.map: the trees differ at a: an array of 2 and an array of 1/,
  );
  refuses({ a: { b: t } }, { a: { c: t } }, /differ at a\.b: only one has it/);
  refuses({ a: { b: t } }, { a: { b: t, c: t } }, /differ at a\.c: only one has it/);
  refuses([t, [t]], [t, [1]], /differ at 1\.0: a tensor and 1/);
  refuses([1], [t], /differ at 0: 1 and a tensor/);
  refuses(t, [t], /differ at the root: a tensor and an array of 1/);
  refuses({}, [], /differ at the root/);
});

Deno.test("what is no tree is refused", () => {
  assert.throws(() => tree.leaves({ a: new Map([[1, tensor(1)]]) }), /the object at a holds tensors/);
  assert.throws(() => tree.dispose([Promise.resolve()]), /at 0 there is a promise/);
  assert.throws(() => tree.map(assert.fail, [1], [new Set([tensor(1)])]), /the object at 0 holds tensors/);
  const circle = {};
  circle.self = circle;
  assert.throws(() => tree.leaves(circle), { name: "RangeError", message: /contains itself/ });
  assert.throws(() => tree.map([tensor(1)], (t) => t), /expected a function first/);
  assert.throws(() => tree.map((t) => t), /expected a tree/);
});

Deno.test("the errors of the function name their own op", () => {
  assert.throws(() => tree.map((t) => t.reshape([5]), [ones(2)]), /Cannot run reshape/);
});

Deno.test("keep takes tensors out of nested scopes, async ones and fused functions", async () => {
  const before = memory().live, kept = [];
  await scope(async () => {
    await 0;
    scope(() => void kept.push(keep({ a: new Set([ones(2)]) }).a.values().next().value, ones(1).size));
    fuse((t) => void kept.push(keep(t.add(1))))(ones(2));
  });
  assert.deepEqual(await values(kept), [[1, 1], [2, 2]]);
  tree.dispose(kept);
  assert.ok(memory().live <= before);
  assert.throws(() => keep(kept), /keep: .*disposed/);
  assert.throws(() => keep(Promise.resolve()), /is an await missing/);
});
