import assert from "node:assert/strict";
import {
  arange,
  fuse,
  grad,
  hessian,
  jacobian,
  jvp,
  keep,
  memory,
  ones,
  scope,
  tensor,
  tree,
  vjp,
  vmap,
} from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { assertLeavesNothing, assertValues, scopedTest } from "./support.ts";

scopedTest("a pullback takes trees, and runs as often as it is asked", async () => {
  const fn = ({ a }, b, k) => ({ product: a.mul(b).mul(k), same: b, place: a.argmax() });
  const [result, pullback] = vjp(fn, { a: tensor([1, 2]) }, tensor(3), 2);
  await assertValues(result, { product: [6, 12], same: 3, place: 1 });
  tree.dispose(result);
  await assertValues(pullback({ product: tensor([1, 10]), same: 100, place: null }), [
    { a: [6, 60] },
    142,
    2,
  ]);
  await assertValues(pullback({ product: null, same: tensor(1n), place: 0 }), [{ a: [0, 0] }, 1, 2]);
  assert.throws(
    () => pullback({ product: ones(3), same: 0, place: 0 }),
    /pullback: at product, shape \[3\] stands for a tensor of shape \[2\]/,
  );
  assert.throws(() => pullback(ones(2)), /the trees differ at the root/);
});

scopedTest("a pullback holds its tensors until it is disposed or its scope ends", async () => {
  const x = tensor([0, 0]), before = memory().live, make = () => vjp((t) => t.exp().exp(), x)[1];
  {
    using returned = scope(make);
    using kept = scope(() => [keep(make())])[0];
    for (const pullback of [returned, kept]) await scope(() => assertValues(pullback(1)[0].round(), [3, 3]));
  }
  let lost;
  scope(() => void (lost = make()));
  assert.equal(memory().live, before);
  assert.throws(() => lost(1), /pullback: it has been disposed by the end of its scope/);
  lost.dispose();
  assert.throws(() => lost(1), /disposed by dispose\(\)/);
});

scopedTest("a pullback that is forgotten inside fuse keeps no intermediate", () => {
  const fused = fuse((x) => vjp((t) => t.exp().sin(), x)[1](1));
  assert.equal(fused.explain(ones(4)).kernels.length, 1);
  const x = ones(4);
  assertLeavesNothing(() => fused(x));
});

onEachDevice("jvp gives tangents, and nests", async () => {
  const fn = (a, b) => [a.mul(b), a.sqrt(), a.argmax()], [a, b] = [tensor([0, 4]), tensor(3)];
  // The root's slope at 0 meets a zero tangent.
  await assertValues(jvp(fn, [a, b], [tensor([0, 8]), 1]), [[[0, 12], [0, 2], 1], [[0, 28], [0, 2], 0]]);
  const cube = (x) => x.mul(x).mul(x), slope = (f) => (x) => jvp(f, [x], [1])[1];
  await assertValues([slope(slope(cube))(b), grad(slope(cube))(b), slope(grad(cube))(b)], [18, 18, 18]);
  await assertValues(vmap(slope(cube))(a), [0, 48]);
  assertLeavesNothing(() => jvp(fn, [a, b], [a, b]));
});

onEachDevice("a Jacobian has the result's axes first, whether it is wide or tall", async () => {
  const m = arange(20, { dtype: "float32" }).reshape([10, 2]), rows = await m.toArray();
  await assertValues(jacobian((x) => m.matmul(x))(ones(2)), rows);
  await assertValues(jacobian((x) => x.matmul(m))(ones(10)), await m.transpose().toArray());
  assert.deepEqual(jacobian((x) => m.matmul(x).reshape([2, 5]))(ones([2, 1])).shape, [2, 5, 2, 1]);
  assert.deepEqual(jacobian((x) => x.slice(":0"))(ones(3)).shape, [0, 3]);
});

scopedTest("a Jacobian and a Hessian nest their trees", async () => {
  const point = { a: tensor(2), b: tensor([3, 5]) };
  await assertValues(jacobian(({ a, b }, k) => [a.mul(k), b.mul(a)])(point, 7), [
    { a: 7, b: [0, 0] },
    { a: [3, 5], b: [[2, 0], [0, 2]] },
  ]);
  const fn = ({ a, b }) => a.square().mul(b.prod());
  const expected = { a: { a: 30, b: [20, 12] }, b: { a: [20, 12], b: [[0, 4], [4, 0]] } };
  await assertValues(hessian(fn)(point), expected);
  await assertValues(fuse(hessian(fn))(point), expected);
  await assertValues(vmap(hessian((x) => x.prod().square()))(tensor([[1, 2]])), [[[8, 8], [8, 2]]]);
  assertLeavesNothing(() => hessian(fn)(point));
});

scopedTest("bad use names its cause", () => {
  const x = ones(2), same = (t) => t;
  assert.throws(() => jvp(same, x, x), /jvp: the arguments and the tangents must be two lists/);
  assert.throws(() => jvp(same, [x], [x, x]), /2 tangents do not suit 1 arguments/);
  assert.throws(() => jvp(same, [x], [ones(3)]), /at 0, shape \[3\] stands for a tensor of shape \[2\]/);
  assert.throws(() => vjp(same, x, tensor([1n])), { name: "TypeError", message: /vjp: argument 1 is int64/ });
  assert.throws(() => vjp(same, 3), /only tensors have a gradient/);
  assert.throws(
    () => hessian((t) => t.gt(0))(x),
    /hessian: the function's result must be float tensors, not bool/,
  );
});

scopedTest("jvp refuses a tangent for a number, which it would pass over", async () => {
  const along = (tangent) => jvp((x, k) => x.mul(k), [tensor(2), 7], [1, tangent])[1];
  await assertValues([along(0), along(null), along(7)], [7, 7, 7]);
  for (const tangent of [1, tensor(1)]) assert.throws(() => along(tangent), /at 1, 7 has a tangent/);
});

onEachDevice("a 0-d CPU tensor serves as a tangent or a cotangent on any device", async () => {
  const x = tensor([1, 2, 3]), rate = tensor(2, { device: "cpu" });
  await assertValues(jvp((r) => x.mul(r), [rate], [1])[1], [1, 2, 3]);
  await assertValues(vjp((t) => t.square().sum(), x)[1](rate), [[4, 8, 12]]);
});
