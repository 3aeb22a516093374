// `customVjp` and `checkpoint`, in every order with the other transforms.
import assert from "node:assert/strict";
import {
  checkpoint,
  customVjp,
  fuse,
  grad,
  jacobian,
  jvp,
  keep,
  memory,
  ones,
  scope,
  tensor,
  vjp,
  vmap,
} from "../../../mod.ts";
import { assertLeavesNothing, assertValues, scopedTest } from "./support.ts";

/** A product whose gradients are ten times too large, so that the rule's use shows. */
const loud = customVjp((a, b) => a.mul(b), (g, _, a, b) => [g.mul(b).mul(10), g.mul(a).mul(10)]);
const both = { argnums: [0, 1] };

scopedTest("a user's rule holds under every transform", async () => {
  const [a, b, list] = [tensor(2), tensor(3), tensor([1, 2])];
  await assertValues([loud(a, b), grad(loud, both)(a, b), fuse(grad(loud))(a, b), grad(fuse(loud))(a, b)], [
    6,
    [30, 20],
    30,
    30,
  ]);
  await assertValues(vmap(grad(loud, both), { inAxes: [0, null] })(list, b), [[30, 30], [10, 20]]);
  await assertValues(grad((x, y) => vmap(loud, { inAxes: [0, null] })(x, y).sum(), both)(list, b), [
    [30, 30],
    30,
  ]);
  await assertValues(jvp(loud, [a, b], [1, 0])[1], 30);
  // The inner gradient is 40 * y * loud(y, y), in which the outer one meets the rule again.
  await assertValues(grad((x) => grad((y) => loud(y, y).square())(x))(a), 40 * (4 + 2 * 40));
  await assertValues(jacobian((x) => loud(x.broadcastTo([5]), ones(5)))(a), [10, 10, 10, 10, 10]);
});

scopedTest("a rule gets and gives trees, and null for no gradient", async () => {
  const pair = customVjp(
    ({ x }, ids, k) => ({ picked: x.take(ids).mul(k), unused: x.neg(), k }),
    (
      g,
      result,
      { x },
      ids,
      k,
    ) => [{ x: x.mul(0).scatterAdd(ids, g.picked.mul(k)).add(g.unused).add(result.k) }, null],
  );
  await assertValues(grad((x) => pair({ x }, tensor([1n, 1n]), 3).picked.sum())(ones(2)), [3, 9]);
});

scopedTest("a rule's mistakes are named, and leave nothing", () => {
  const x = ones(2);
  const refuses = (fn, message) =>
    assert.throws(() => assertLeavesNothing(() => grad((t) => fn(t).sum())(x)), message);
  refuses(customVjp((t) => t, (g) => g), /must return a list of gradients, not a tensor/);
  refuses(customVjp((t) => t, () => []), /gave no gradient for argument 0/);
  refuses(customVjp((t) => t, (g) => [g.sum()]), /shape \[\] stands for a tensor of shape \[2\]/);
  refuses(
    (t) => customVjp((own) => own.mul(t), (g) => [g])(t),
    /closes over a tensor that is being differentiated/,
  );
  refuses(
    vmap((t) => customVjp((own) => own.mul(t), (g) => [g])(t)),
    /closes over a tensor that is being batched/,
  );
});

const layers = (x) => Array.from({ length: 8 }).reduce((t) => t.sin(), x);

scopedTest("a checkpoint runs again, keeps only its inputs, and gives the same bits", async () => {
  let calls = 0;
  const x = ones(1024), block = checkpoint((t) => (calls++, layers(t))), before = memory().live;
  using pullback = scope(() => vjp((t) => block(block(t)), x)[1]);
  assert.deepEqual([calls, memory().live - before], [2, 4096]);
  assert.deepEqual(await pullback(1)[0].data(), await grad((t) => layers(layers(t)).sum())(x).data());
  assert.equal(calls, 4);
  assertLeavesNothing(() => grad((t) => block(t).sum())(x));
});

scopedTest("a checkpoint may close over anything, and nests with every transform", async () => {
  const model = (wrap) => (w, xs) =>
    vmap(fuse((x) => {
      const hidden = x.mul(w), mask = x.gt(1), inner = wrap((t) => t.mul(w).sin());
      return wrap((t) => [mask.where(inner(t), hidden).mul(t), t])(x.add(w)).reduce((a, b) => a.mul(b));
    }))(xs).sum();
  const [w, xs] = [tensor(0.5), tensor([1, 2, 3])];
  for (
    const transform of [
      (f) => grad(f, both),
      (f) => fuse(grad(f)),
      (f) => grad(grad(f)),
      (f) => (...args) => jvp(f, args, [1, 1]),
      (f) => (a, b) => vmap(grad(f))(a.expandDims(0), b.expandDims(0)),
      (f) => jacobian((a, b) => f(a, b).broadcastTo([9])),
    ]
  ) {
    const [expected, actual] = [(f) => f, checkpoint].map((wrap) => [transform(model(wrap))(w, xs)].flat());
    for (const [i, t] of actual.entries()) assert.ok(await t.allClose(expected[i]).item(), `${transform}`);
    assertLeavesNothing(() => transform(model(checkpoint))(w, xs));
  }
});

scopedTest("inside fuse, a checkpoint's second run does not share the first one's results", () => {
  const products = (wrap) =>
    fuse(grad((m) => wrap((t) => t.matmul(t).sin())(m).square().sum())).explain(ones([4, 4])).kernels
      .filter(({ name }) => name.startsWith("matmul")).length;
  assert.deepEqual([products((f) => f), products(checkpoint)], [3, 4]);
});

scopedTest("a checkpoint that changes its result is refused", () => {
  let length = 1;
  const changing = checkpoint((x) => x.square().broadcastTo([++length])), x = tensor(1);
  assert.throws(() => assertLeavesNothing(() => grad((t) => changing(t).sum())(x)), /gave another result/);
});

scopedTest("a tensor that a checkpoint keeps may be read, but gives no silent zero", async () => {
  let aside;
  const block = checkpoint((x) => {
    aside = keep(x.square());
    return x.mul(3);
  });
  await assertValues(grad(block)(tensor(2)), 3);
  assert.throws(() => grad((x) => block(x).add(aside))(tensor(2)), /left a checkpoint through keep/);
});

scopedTest("a checkpoint notices that a variable it closes over holds another tensor", async () => {
  const masks = [tensor(2), tensor(3)], start = tensor(1);
  let mask;
  const [closed, open] = [checkpoint((x) => x.mul(mask)), checkpoint((x, m) => x.mul(m))];
  const through = (block) =>
    grad((x) => {
      for (mask of masks) x = block(x);
      return x;
    })(start);
  assert.throws(() => assertLeavesNothing(() => through(closed)), /used another tensor when it ran again/);
  await assertValues(through((x) => open(x, mask)), 6);
});

scopedTest("a gradient of the wrong shape is blamed on the rule", () => {
  const summed = customVjp((x) => x, (g) => [g.sum()]);
  assert.throws(() => grad((x) => summed(x).sum())(ones(2)), /customVjp: .*shape \[\] stands for/);
});
