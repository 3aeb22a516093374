// Kernels that users write in WGSL.
import assert from "node:assert/strict";
import { callStub, defineStub, registerKernel } from "../../../dispatch.ts";
import { arange, compile, customVjp, fuse, grad, ones, scope, tensor, vmap, zeros } from "../../../mod.ts";
import { wgslKernel } from "../../../webgpu.ts";
import { WEBGPU } from "../../support/backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";

let count = 0;

function opOf(definition) {
  const stub = defineStub(`written${count++}`);
  registerKernel(stub, "webgpu", wgslKernel(definition));
  return (inputs, outputs, attributes) => callStub(stub, { inputs, outputs, attributes });
}

const UNARY = { inputs: { x: "f32" }, outputs: { y: "f32" } };
const affine = opOf({
  inputs: { x: "f32", shift: "f32" },
  outputs: { y: "f32" },
  attributes: { gain: "f32", skip: "i32" },
  body: "y[index] = x[index] * attributes.gain + shift[0] + f32(attributes.skip);",
});
const scaled = (x, gain = 2, shift = 0) => affine([x, shift], [x], { gain, skip: -1 })[0];

for (const portable of [false, true]) {
  const test = (name, fn, settings) =>
    gpuTest(`${name}${portable ? ", portable" : ""}`, async () => {
      const gpu = await WEBGPU.use({ portable, ...settings });
      await scope(() => fn(gpu));
    });

  test("a written kernel gets dense inputs, scalars and attributes, and compiles once", async (gpu) => {
    assert.deepEqual(await scaled(tensor([[1, 2], [3, 4]]).transpose(), 10, 0.5).toArray(), [[9.5, 29.5], [
      19.5,
      39.5,
    ]]);
    const { pipelines } = gpu.stats;
    assert.deepEqual(await scaled(tensor([5]), -3, tensor(1, { device: "cpu" })).toArray(), [-15]);
    assert.equal(gpu.stats.pipelines, pipelines);
    const half = scaled(tensor([1.5, 3], { dtype: "float16" }));
    assert.deepEqual([half.dtype, await half.toArray()], ["float16", [2, 5]]);
  });

  test("a written kernel has more workgroups than one dimension holds", async () => {
    assert.equal(
      await scaled(arange(5000, { dtype: "float32" })).astype("int32").sum().item(),
      5000n * 4998n,
    );
  }, { maxWorkgroups: 4 });

  test("a written kernel can count with atomics, and share memory in a workgroup", async () => {
    const tally = opOf({
      inputs: { ids: "u32" },
      outputs: { counts: "atomic<u32>", sums: "u32" },
      declarations: "var<workgroup> total: atomic<u32>;",
      workgroupSize: 4,
      threads: ({ outputs }) => 4 * outputs[1].shape[0],
      body: `
        if index < sizes.ids { atomicAdd(&counts[ids[index]], 1u); atomicAdd(&total, ids[index]); }
        workgroupBarrier();
        if thread == 0 { sums[workgroup_index] = atomicLoad(&total); }`,
    });
    const outputs = [{ dtype: "uint32", shape: [3] }, { dtype: "uint32", shape: [2] }];
    for (const [ids, expected] of [[[2, 0, 2, 1, 2], [[1, 1, 3], [5, 2]]], [[], [[0, 0, 0], [0, 0]]]]) {
      const results = tally([tensor(ids, { dtype: "uint8" })], outputs);
      assert.deepEqual(await Promise.all(results.map((t) => t.toArray())), expected);
    }
  });

  test("a written kernel fuses, replays, batches and takes a gradient", async (gpu) => {
    const op = customVjp((x) => scaled(x, 3), (g) => [g.mul(3)]),
      fn = (x) => op(x.add(1)).square(),
      x = tensor([0, 1]);
    const plan = fuse(fn).explain(x);
    assert.match(plan.kernels.find(({ name }) => /^written/.test(name)).wgsl, /attributes.gain/);
    assert.match(`${plan}`, /y\[index\]/);
    using step = compile(grad((x) => fn(x).sum()));
    assert.deepEqual(await step(x).toArray(), [12, 30]);
    gpu.onWrittenLaunch = () => assert.fail("a replay plans nothing");
    const again = step(tensor([1, 0]));
    gpu.onWrittenLaunch = undefined;
    assert.deepEqual(await again.toArray(), [30, 12]);
    assert.deepEqual(await vmap(fn)(tensor([[0], [1]])).toArray(), [[4], [25]]);
  });

  test("a mistake in the WGSL names the user's line, and spoils nothing else", async () => {
    const mistakes = [
      [
        { body: "let a = x[index];\n  y[index] = a + b;" },
        /Cannot run written\d+: its WGSL has a mistake, in line 2 of its body: y\[index\] = a \+ b;/,
      ],
      [{ body: "\ny[index] = index;" }, /line 2 of its body: y\[index\] = index;/],
      [{ body: "y[index] = 1;\nx[index] = 1;" }, /line 2 of its body: x\[index\] = 1;/],
      [
        { body: "y[index] = f();", declarations: "fn f() -> f32 {\n return 1 +; }" },
        /line 2 of its declarations: return 1 \+; }/,
      ],
      [
        { body: "let a = 1;\ny[index] = 1\n", declarations: "const k = 1;" },
        /line 2 of its body: y\[index\] = 1\n/,
      ],
      [{ body: "var s = 0.0;\ns += x[index];\nif s { return; }" }, /has a mistake\n[^]*not a boolean/],
      [{ body: "if true { y[index] = 1;" }, /its WGSL has a mistake/],
    ];
    for (const [parts, message] of mistakes) {
      const op = opOf({ ...UNARY, ...parts }), x = ones(2);
      using broken = compile((x) => op([x], [x])[0].add(1));
      const before = x.add(1), results = [broken(x), broken(x), op([x], [x])[0]], after = x.add(2);
      for (const t of results) await assert.rejects(() => t.data(), { name: "TypeError", message });
      assert.deepEqual([await before.toArray(), await after.toArray()], [[2, 2], [3, 3]]);
    }
  });
}

gpuTest("without threads, atomic outputs are zeros", async () => {
  await WEBGPU.use({ portable: true });
  const count = opOf({
    ...UNARY,
    outputs: { y: "atomic<i32>" },
    body: "atomicAdd(&y[0], 1);",
    threads: () => 0,
  });
  using empty = zeros(0), bins = ones(3, { dtype: "int32" }), counts = count([empty], [bins])[0];
  assert.deepEqual(await counts.toArray(), [0, 0, 0]);
});

gpuTest("a call that does not suit a written kernel is refused", async () => {
  await WEBGPU.use({ portable: true });
  scope(() => {
    const x = zeros(2), call = (definition) => () => opOf({ ...UNARY, body: "", ...definition })([x], [x]);
    const refusals = [
      [() => scaled(x.astype("float64")), /x is declared as f32, which does not hold float64/],
      [() => scaled(x.astype("int32")), /does not hold int32/],
      [() => affine([x], [x]), /its kernel has 2 inputs, and the call 1/],
      [() => affine([x, 0], [x], { gain: 1 }), /the attribute skip must be a number, not undefined/],
      [() => affine([x, 0], [x], { gain: 1, skip: 0.5 }), RangeError],
      [call({ inputs: { x: "f64" } }), /f64, which this GPU lacks/],
      [call({ threads: () => NaN }), /threads must give a multiple of 1/],
      [call({ workgroupSize: 4 }), /multiple of 4 from 0 to below 2\^31, not 2/],
      [call({ workgroupSize: 4096 }), /more than this GPU's limit/],
      [call({ inputs: { "x; }": "f32" } }), /wgslKernel: "x; }" cannot be a name/],
      [call({ inputs: { index: "f32" } }), /the name index is taken/],
      [call({ outputs: { y: "float32" } }), /the type of y must be one of f32/],
      [call({ outputs: {} }), /needs an output/],
      [call({ body: undefined }), /body must be WGSL text/],
    ];
    for (const [refused, error] of refusals) assert.throws(refused, error);
  });
});
