import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import {
  arange,
  checkpoint,
  compile,
  customVjp,
  fuse,
  grad,
  keep,
  memory,
  ones,
  random,
  scope,
  tensor,
  vmap,
  zeros,
} from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { assertLeavesNothing, assertValues, scopedTest } from "../gradient/support.ts";

/** A compiled function that counts the runs of `fn`. */
function counted(fn, options) {
  const compiled = compile((...args) => (compiled.runs++, fn(...args)), options);
  return Object.assign(compiled, { runs: 0 });
}

scopedTest("the function runs once for each signature", () => {
  using f = counted(() => 0);
  const x = ones([2, 2]), name = () => {};
  const different = [
    [x],
    [x, 0],
    [x, -0],
    [x, NaN],
    [x, "0"],
    [x, 0n],
    [x, name],
    [x, () => {}],
    [[x]],
    [{ 0: x }],
    [{ a: x }],
    [[x], x],
    [[x, x]],
    [ones(4)],
    [x.astype("int8")],
    [ones([2, 2], { device: "reference" })],
  ];
  const warn = console.warn;
  console.warn = () => {};
  for (const args of [...different, ...different]) f(...args);
  console.warn = warn;
  assert.equal(f.runs, different.length);
  // Where a tensor's elements lie is no part of it.
  for (const t of [zeros([2, 2]), x.transpose(), ones([5, 2]).slice("3:"), ones(1).broadcastTo([2, 2])]) f(t);
  assert.equal(f.runs, different.length);
});

scopedTest("steady retracing warns once, and names the argument", () => {
  const warnings = [], warn = console.warn, x = ones(1);
  using f = compile(function decode(t, { position }) {
    return t.add(position);
  });
  console.warn = (text) => warnings.push(text);
  for (let position = 0; position < 50; position++) f(x, { position });
  console.warn = warn;
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /compiling decode anew, because argument 1\.position changes/);
});

scopedTest("retracing between hits warns too, and a few shapes do not", () => {
  const warnings = [], warn = console.warn, x = ones(1);
  using f = compile((t, position) => t.add(position)), g = compile((t) => t.neg());
  console.warn = (text) => warnings.push(text);
  for (let length = 0; length < 12; length++) g(ones(length));
  const early = warnings.length;
  for (let call = 0; call < 100; call++) f(x, call >> 1);
  console.warn = warn;
  assert.deepEqual([early, warnings.length], [0, 1]);
});

scopedTest("a donated tensor says so when it is used again", () => {
  using f = compile((t) => t.neg(), { donate: 0 });
  const x = ones(1);
  f(x);
  assert.throws(() => x.add(1), /disposed by the compiled function that it was donated to/);
});

onEachDevice("under vmap, each large cache is written at its own position", async () => {
  const write = (cache, start, row) => cache.with([{ start, length: 1 }], row), shape = [3, 4096, 4];
  const starts = tensor([5, 0, 4095], { dtype: "int32" }), rows = tensor([[1], [2], [3]]);
  using f = compile(vmap(write), { donate: 0 });
  const written = f(zeros(shape), starts, rows).sum(2);
  await assertValues([written.argmax(1), written.sum(1)], [[5, 0, 4095], [4, 8, 12]]);
  const slopes = grad((rows) => vmap(write)(zeros(shape), starts, rows).square().sum())(rows);
  await assertValues(slopes, [[8], [16], [24]]);
  await assert.rejects(async () => await f(zeros(shape), starts.add(1), rows).data(), RangeError);
});

onEachDevice("each call has its own results, whatever the layouts of its arguments", async () => {
  using f = counted((a, b) => ({ sum: a.add(b).cumsum(), same: a, none: a.slice(":0").neg(), k: 7 }));
  const data = arange(40, { dtype: "float32" }), calls = [];
  for (let i = 0; i < 12; i++) {
    const a = data.slice({ start: i, stop: i + 2 }), b = i % 3 ? data.slice("1::-1") : a;
    calls.push([f(a, b), {
      sum: i % 3 ? [i + 1, 2 * i + 2] : [2 * i, 4 * i + 2],
      same: [i, i + 1],
      none: [],
      k: 7,
    }]);
  }
  for (const [actual, expected] of calls) await assertValues(actual, expected);
  assert.equal(f.runs, 1);
});

onEachDevice("an argument that is copied for its changing layout still gives the bits of fuse", async () => {
  const data = random.normal([200, 200], { seed: 1 }), weights = random.normal([200], { seed: 2 });
  const fn = (x) => [x.sum(), x.ndim ? x.matmul(weights) : x.neg()];
  const slices = [
    (start) => data.slice(":", { start, length: 8 }).transpose(),
    (start) => data.slice({ start, length: 8 }).flip(1),
    (start) => data.reshape([100, 400]).slice({ start, length: 8 }, "::2"),
    (start) => data.slice(start).broadcastTo([8, 200]),
    (start) => data.slice({ start, length: 0 }),
    (start) => data.slice(start, 3),
  ];
  for (const sliceAt of slices) {
    using f = compile(fn);
    for (let start = 0; start < 7; start++) {
      const [actual, expected] = [f, fuse(fn)].map((own) => own(sliceAt(start)));
      for (const i of [0, 1]) assert.deepEqual(await actual[i].bytes(), await expected[i].bytes());
    }
  }
});

onEachDevice("a 0-d CPU tensor may change from call to call, on any device", async () => {
  using f = counted((
    x,
    rate,
    count,
  ) => [x.mul(rate.mul(2)).add(count), x.astype("int8").lt(count), rate.neg()]);
  for (const n of [1, 2, 300]) {
    const results = f(
      tensor([1, 2]),
      tensor(n, { device: "cpu" }),
      tensor(n, { dtype: "int32", device: "cpu" }),
    );
    await assertValues(results, [[3 * n, 5 * n], [1 < n, 2 < n], -n]);
    assert.equal(results[2].device, "cpu");
  }
  assert.equal(f.runs, 1);
});

onEachDevice("it holds what it closes over, through scopes, until it is disposed", async () => {
  const x = ones(2), before = memory().live;
  let weight;
  const f = compile((t) => [t.mul(weight).add(tensor([10, 20])), weight]);
  scope(() => void (weight = tensor([2, 3]), f(x)));
  for (const call of [f, f, fuse(f)]) await scope(() => assertValues(call(x), [[12, 23], [2, 3]]));
  await scope(() => assertValues(grad((t) => f(t)[0].sum())(x), [2, 3]));
  f.dispose();
  assert.equal(memory().live, before);
  assert.throws(() => f(x), /compile: the compiled function has been disposed/);
});

onEachDevice("a donated tensor is disposed, and overwritten only if nothing shares it", async (device) => {
  using f = compile((cache, row) => [cache.with([1], row).with([2, 0], 9), cache.sum()], { donate: 0 });
  let cache = zeros([3, 2]);
  for (let i = 1; i < 7; i++) {
    const old = cache, view = i % 3 === 0 && old.slice(1), reading = i === 4 && old.toArray();
    let total;
    [cache, total] = f(old, tensor([i, i]));
    assert.throws(() => old.neg(), /disposed/);
    await assertValues([cache, total], [[[0, 0], [i, i], [9, 0]], i > 1 ? 2 * i + 7 : 0]);
    if (view) await assertValues(view, [i - 1, i - 1]);
    if (reading) assert.deepEqual(await reading, [[0, 0], [3, 3], [9, 0]]);
  }
  using shift = compile((t) => t.with(["1:"], t.slice(":-1")), { donate: [0] });
  await assertValues(shift(shift(tensor([1, 2, 3, 4], { device }))), [1, 1, 1, 2]);
  using both = compile((t) => [t.with([0], 5), t], { donate: [0] });
  for (let i = 0; i < 2; i++) await assertValues(both(zeros(2)), [[5, 0], [0, 0]]);
});

onEachDevice("a fault spoils its own call and no other", async () => {
  using pick = compile((t, i) => t.take(i).add(1));
  const t = tensor([10, 20]),
    outcomes = [0n, 1n, 2n, 1n, -3n, 0n].map(async (i) => await pick(t, tensor(i)).item());
  const settled = await Promise.allSettled(outcomes);
  assert.deepEqual(settled.map(({ value, reason }) => value ?? reason.name), [
    11,
    21,
    "RangeError",
    21,
    "RangeError",
    11,
  ]);
  assert.match(settled[2].reason.message, /Cannot run take: .*out of range/);
});

onEachDevice("calls from interleaved requests never mix", async () => {
  using step = compile((t) => t.mul(2).cumsum().slice(-1).add(t), { donate: [0] });
  const request = (start) =>
    scope(async () => {
      let t = tensor([start]);
      for (let i = 0; i < 4; i++) await (t = step(t)).item();
      return t.item();
    });
  assert.deepEqual(await Promise.all([1, 2, 3].map(request)), [81, 162, 243]);
});

scopedTest("it nests with the other transforms, and keeps their rules and options", async () => {
  const loud = customVjp((t) => t.square(), (g, _, t) => [g.mul(t).mul(20)]), x = tensor([1, 2]);
  using f = counted((t) => checkpoint(loud)(t).sum());
  await assertValues([f(x), grad(f)(x), grad((t) => grad(f)(t).sum())(x)], [5, [20, 40], [20, 20]]);
  await assertValues(vmap(grad(f))(tensor([[1, 2], [3, 4]])), [[20, 40], [60, 80]]);
  using outer = counted((t) => vmap(grad(f))(t.expandDims(0)).add(compile((own) => own.mul(t))(t)));
  for (let i = 0; i < 2; i++) await assertValues(outer(x), [[21, 44]]);
  assert.deepEqual([f.runs, outer.runs], [1, 1]);

  // In float16, 2048 + 1 is 2048.
  const twice = (t) => t.add(1).add(1),
    wide = fuse(twice, { half: "wide" }),
    big = tensor(2048, { dtype: "float16" });
  await assertValues([compile(twice)(big), compile(twice, { half: "wide" })(big), compile(wide)(big)], [
    2048,
    2050,
    2050,
  ]);
  const once = fuse((t) => t.add(1), { half: "wide" });
  await assertValues(compile((t) => once(once(t)))(big), 2048);
});

scopedTest("a user's kernel runs on each call", async () => {
  const stub = defineStub("counting");
  let calls = 0;
  registerKernel(
    stub,
    "cpu",
    ({ outputs: [output] }) => new Float32Array(output.storage.memory)[0] = ++calls,
  );
  using f = counted((t) => callStub(stub, { inputs: [t], outputs: [{ dtype: "float32", shape: [] }] })[0]);
  await assertValues([f(ones(1)), f(ones(1)), f.runs], [1, 2, 1]);
});

scopedTest("explain tells the kernels, and donates nothing", () => {
  using f = compile((t) => t.exp().sum(), { donate: 0 });
  const x = ones(3);
  assert.equal(f.explain(x).kernels.length, 1);
  assert.equal(f(x).size, 1);
});

scopedTest("bad use names its cause, and loses nothing", () => {
  const x = ones(2), same = (t) => t;
  let escaped;
  compile((t) => void (escaped = keep(t.neg())))(x);
  for (
    const [name, message, mistake] of [
      ["TypeError", /compile: expected a function/, () => compile(x)],
      ["TypeError", /unknown option "donates"/, () => compile(same, { donates: 0 })],
      ["RangeError", /donate is \[1\], but the call has 1 arguments/, () => compile(same, { donate: 1 })(x)],
      [
        "TypeError",
        /compile: the function must not be async/,
        () => compile(async (t) => await t, { donate: 0 })(x),
      ],
      ["RangeError", /Cannot run reshape/, () => compile((t) => t.mul(x).reshape([3]), { donate: 0 })(x)],
      ["TypeError", /item: a fused function only describes work/, () => compile((t) => t.item())(x)],
      [
        "TypeError",
        /closes over a tensor that is being differentiated/,
        () => grad((t) => compile(() => t.sum())())(x),
      ],
      ["TypeError", /closes over a tensor that is being batched/, () => vmap((t) => compile(() => t)())(x)],
      ["TypeError", /from inside a compiled function has no values/, () => escaped.add(1)],
    ]
  ) assert.throws(() => assertLeavesNothing(mistake), { name, message });
});
