// What a fused function may do, on each backend.
import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../dispatch.ts";
import { findKernel } from "../../dispatch/registry.ts";
import { compile, fuse, memory, scope, tensor } from "../../mod.ts";
import { BACKENDS, REFERENCE } from "../support/backends.ts";
import { testOn } from "../support/each_backend.ts";

/** The scope frees each test's tensors, so that the collector cannot change `memory()` during a later one. */
function onEachBackend(name, fn) {
  for (const tested of [REFERENCE, ...BACKENDS]) {
    testOn(tested, name, async ({ device }) => {
      await tested.use();
      await scope(() => fn(device));
    });
  }
}

/** A user's stub that negates, and calls its attribute when it runs. */
const negate = defineStub("testNegate");
for (const { device } of [REFERENCE, ...BACKENDS]) {
  registerKernel(negate, device, (work) => {
    work.attributes?.();
    // On the CPU a user's kernel gets `ArrayBuffer`s, as the reference's do.
    findKernel({ name: "neg" }, device === "cpu" ? "reference" : device)(work);
  });
}
const negated = (t, attributes) =>
  callStub(negate, { inputs: [t], outputs: [{ dtype: t.dtype, shape: t.shape }], attributes })[0];

onEachBackend("it may look at shapes, and compute with and branch on scalars", async () => {
  const fused = fuse((x, k) => k > 0 ? x.mul(k * 2 + x.shape[0]) : x.sub(k - x.size));
  assert.deepEqual(await fused(tensor([1, 2]), 1).toArray(), [4, 8]);
  assert.deepEqual(await fused(tensor([1, 2, 3]), 2).toArray(), [7, 14, 21]);
  assert.deepEqual(await fused(tensor([1, 2, 3]), -1).toArray(), [5, 6, 7]);
});

onEachBackend(
  "a cached plan tells one tensor given twice from two, and equal scalars from others",
  async () => {
    const fused = fuse((x, y, a, b) => x.mul(a).sub(y.mul(b))), x = tensor([1, 2]);
    assert.deepEqual(await fused(x, x, 2, 2).toArray(), [0, 0]);
    assert.deepEqual(await fused(x, x, 3, 2).toArray(), [1, 2]);
    assert.deepEqual(await fused(x, tensor([5, 5]), 3, 2).toArray(), [-7, -4]);
  },
);

onEachBackend("it may close over, make and dispose tensors", async (device) => {
  let bias = tensor([10, 20]);
  const fused = fuse((x) => {
    using own = tensor([1, 2]);
    const sum = scope(() => x.add(bias).add(own));
    x.dispose();
    return sum;
  });
  assert.deepEqual(await fused(tensor([0, 0])).toArray(), [11, 22]);
  bias = tensor([30, 40]);
  const before = memory(device).live;
  assert.deepEqual(await fused(tensor([1, 1])).toArray(), [32, 43]);
  assert.equal(memory(device).live - before, 8);
  bias.dispose();
  assert.throws(() => fused(tensor([1, 1])), { name: "TypeError", message: /add: .* disposed/ });
});

onEachBackend("it may take and return structures, scalars, views and its own argument", async () => {
  const x = tensor([1, 2, 3]),
    owner = {
      step: 2,
      run: fuse(function ({ list: [t] }) {
        const moved = t.add(this.step);
        return {
          same: t,
          twins: [t.neg(), t.neg()],
          both: [moved, moved],
          tail: moved.slice("1:"),
          n: t.size,
        };
      }),
    };
  const { same, twins, both, tail, n } = owner.run({ list: [x] });
  assert.ok(same !== x && both[0] === both[1] && n === 3);
  for (const t of [both[0], twins[0]]) t.dispose();
  assert.deepEqual([await tail.toArray(), await twins[1].toArray()], [[4, 5], [-1, -2, -3]]);
});

onEachBackend("an error in it or in a kernel comes through, and leaks nothing", async (device) => {
  const x = tensor([1, 2]), before = memory(device).live, fail = () => assert.fail("midway");
  for (const half of ["round", "wide"]) {
    assert.throws(() => fuse(() => x.add(tensor([1, 1])).mul(fail()), { half })(), /midway/);
    assert.throws(() => fuse(() => [x.neg(), negated(negated(x.neg()), fail).neg()], { half })(), /midway/);
    assert.throws(() => fuse(() => x.neg().add(tensor([1, 2, 3])), { half })(), RangeError);
    assert.equal(memory(device).live, before);
  }
  const inner = fuse((t) => t.neg().mul(fail()), { half: "wide" });
  const recovering = fuse((t) => (assert.throws(() => inner(t.neg()), /midway/), t.neg()));
  assert.deepEqual(await recovering(x).toArray(), [-1, -2]);
});

onEachBackend("reading a value throws and says why, and so does an async function", async (device) => {
  const x = tensor([1]), before = memory(device).live;
  for (const [read, ...args] of [["data"], ["bytes"], ["item"], ["toArray"], ["to", "cpu"]]) {
    const message = new RegExp(`${read}: .*no values yet.*outside fuse`);
    assert.throws(() => fuse((t) => t.neg()[read](...args))(x), { name: "TypeError", message });
  }
  assert.throws(() => fuse(async (t) => t.mul(await t.item()))(x), { name: "TypeError", message: /async/ });
  assert.throws(() => fuse((t) => fuse((u) => u).explain(t))(x), { name: "TypeError", message: /explain/ });
  assert.equal(memory(device).live, before);
  assert.equal(await x.item(), 1);
});

onEachBackend("a tensor that escapes without being returned is disposed", () => {
  let escaped;
  fuse((x) => (escaped = x.neg()).neg())(tensor([1]));
  assert.throws(() => escaped.neg(), /disposed/);
});

onEachBackend(
  "a user's stub is a boundary, and intermediates are freed at their last use",
  async (device) => {
    const x = tensor(new Float32Array(1000).fill(1)), before = memory(device).live, live = [];
    const step = (t) => negated(t.neg().neg(), () => live.push(memory(device).live - before));
    const result = fuse((t) => step(step(step(step(step(t))))).neg())(x);
    assert.deepEqual(live, Array(5).fill(8000));
    assert.equal(memory(device).live - before, 4000);
    assert.deepEqual(await result.data(), await x.data());
  },
);

onEachBackend("a 0-d CPU tensor that it computes joins as a scalar", async (device) => {
  const rate = tensor(3, { device: "cpu", dtype: "int8" });
  const [scaled, squared] = fuse((x) => [x.mul(rate.mul(50)), rate.square()])(tensor([1, 2]));
  assert.deepEqual([scaled.device, squared.device], [device, "cpu"]);
  assert.deepEqual([await scaled.toArray(), await squared.item()], [[-106, -212], 9]);
});

onEachBackend("a copy of a 0-d CPU tensor is not taken for its copy on the device", async () => {
  const x = tensor([10, 20, 30]), one = tensor(1, { device: "cpu", dtype: "int32" });
  const take = (index) => x.take(index), copy = (index) => index.astype("int32", { copy: true }).add(1);
  for (const transform of [fuse, compile]) {
    for (const [ops, expected] of [[[take, copy], [30, 3]], [[copy, take], [3, 30]]]) {
      const fn = transform((t) => {
        const index = t.add(t);
        return ops.map((op) => op(index));
      });
      assert.deepEqual(await Promise.all(fn(one).map((t) => t.item())), expected);
      fn.dispose?.();
    }
  }
});

onEachBackend("halves round at each op, or with wide only at the end", async () => {
  const x = tensor([2048], { dtype: "float16" }), twice = (t) => t.add(1).add(1), wide = { half: "wide" };
  assert.equal(await fuse(twice)(x).item(), 2048);
  assert.equal(await fuse(twice, wide)(x).item(), 2050);
  assert.equal(await fuse((t) => fuse((u) => u.add(1), wide)(t).add(1))(x).item(), 2048);
  // The scalar is rounded to 16 bits first, and the inner cast is dropped.
  assert.equal(await fuse((t) => t.sub(2049), wide)(x).item(), 0);
  assert.equal(await fuse((t) => t.astype("float16").astype("float32"), wide)(tensor([2049])).item(), 2049);
});

onEachBackend("explain runs the call and keeps nothing", (device) => {
  const x = tensor([1, 2]), before = memory(device).live, plan = fuse((t) => [t, t.neg()]).explain(x);
  assert.deepEqual(plan.kernels.map(({ name, device }) => [name, device]), [["neg_float32", device]]);
  assert.match(`${plan}`, /^1 kernel\n1\. neg_float32 on /);
  assert.equal(memory(device).live, before);
  assert.equal(`${fuse((t) => t.slice(0)).explain(x)}`, "0 kernels");
});

Deno.test("it keeps the function's name and length, and refuses bad arguments", () => {
  const fused = fuse(function scale(x, k) {
    return x.mul(k);
  });
  assert.deepEqual([fused.name, fused.length], ["scale", 2]);
  assert.throws(() => fuse(3), { name: "TypeError", message: /fuse: expected a function/ });
  assert.throws(() => fuse(fused, { halves: "wide" }), /fuse: .*halves/);
  assert.throws(() => fuse(fused, { half: "narrow" }), { name: "RangeError", message: /"round" or "wide"/ });
  assert.throws(() => fuse(fused, { math: true }), { name: "TypeError", message: /"exact" or "fast"/ });
});
