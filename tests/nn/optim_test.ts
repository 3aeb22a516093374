import assert from "node:assert/strict";
import {
  compile,
  fuse,
  load,
  memory,
  optim,
  save,
  scope,
  stack,
  tensor,
  tree,
  vmap,
  zeros,
} from "../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../support/backends.ts";
import { testOn } from "../support/each_backend.ts";
import { assertClose, PINNED, wave } from "./pinned.ts";

const valuesOf = (value) => Promise.all(tree.leaves(value).map((t) => t.toArray()));

function follow({ name, options, scheduled, clip, steps }, dtype, tolerance) {
  return scope(async () => {
    const schedule = scheduled && { rate: optim.warmup(optim.cosine(options.rate, 5, { end: 0.01 }), 3) };
    const { init, update } = optim[name]({ ...options, ...schedule });
    using advance = compile((params, state, pulls) => {
      const grads = tree.map((p, pull) => p.square().mul(p).add(pull), params, pulls);
      return update(params, clip ? optim.clipByGlobalNorm(grads, clip)[0] : grads, state);
    }, { donate: [0, 1] });
    let params = { a: wave([2], 0, dtype), b: [wave([1, 2], 1, dtype)] }, state = init(params);
    for (const [step, wanted] of steps.entries()) {
      [params, state] = advance(params, state, tree.map((p) => wave(p.shape, step, dtype), params));
      const all = stack([params.a, params.b[0].slice(0)]);
      await assertClose(all, wanted, tolerance, `step ${step} of ${name} ${JSON.stringify(options)}`);
    }
    assert.equal(await state.step.item(), steps.length);
  });
}

for (const tested of [REFERENCE, CPU]) {
  testOn(tested, "optimisers follow PyTorch's trajectories", async () => {
    await tested.use();
    for (const pinned of PINNED.trajectories) {
      await follow(pinned, "float32", 1e-6);
      // A schedule gives float32.
      await follow(pinned, "float64", pinned.scheduled ? 1e-7 : 1e-12);
    }
  });
}

testOn(WEBGPU, "optimisers follow PyTorch's trajectories", async () => {
  await WEBGPU.use();
  for (const pinned of PINNED.trajectories.filter(({ clip }) => clip)) await follow(pinned, "float32", 1e-6);
});

testOn(WEBGPU, "the updates of many tensors share dispatches", async () => {
  await WEBGPU.use();
  await scope(async () => {
    const { init, update } = optim.sgd({ rate: 1 }),
      params = Array.from({ length: 8 }, (_, i) => wave([4 + 4 * i], i));
    const args = [params, tree.map((p) => p.mul(1), params), init(params)];
    assert.ok(fuse(update).explain(...args).kernels.length < params.length);
    assert.deepEqual(await valuesOf(update(...args)[0]), params.map(({ size }) => Array(size).fill(0)));
  });
});

Deno.test("16-bit parameters move by their float32 copies, in steps too small for themselves", async () => {
  await CPU.use();
  const { init, update } = optim.sgd({ rate: 2 ** -12 }), grads = { w: tensor(1, { dtype: "bfloat16" }) };
  let params = tree.map((t) => t, grads), state = init(params);
  for (let step = 0; step < 65; step++) [params, state] = update(params, grads, state);
  assert.equal(params.w.dtype, "bfloat16");
  assert.deepEqual(await valuesOf([params, state.slots.w.master]), [1 - 64 / 4096, 1 - 65 / 4096]);
});

Deno.test("a state saves, loads and goes on with the same bits", async () => {
  await CPU.use();
  const path = Deno.makeTempFileSync({ suffix: ".safetensors" });
  try {
    for (const { init, update } of [optim.sgd(), optim.adamw({ rate: optim.cosine(0.1, 4) })]) {
      const params = { layers: [{ w: wave([3], 0) }], half: wave([2], 1, "float16") };
      const before = update(params, params, init(params));
      await save(path, { before });
      const { before: loaded } = await load(path, { like: { before: [params, init(params)] } });
      assert.deepEqual(
        await valuesOf(update(loaded[0], params, loaded[1])),
        await valuesOf(update(before[0], params, before[1])),
      );
    }
  } finally {
    Deno.removeSync(path);
  }
});

Deno.test("an update leaves its arguments whole and nothing else behind, and batches", async () => {
  await CPU.use();
  const { init, update } = optim.adam({ rate: (step) => step.add(1).mul(0.25) }),
    params = { w: wave([2, 3], 0), name: "kept" };
  const state = init(params), before = memory().live, [next, later] = update(params, params, state);
  assert.equal(next.name, "kept");
  const wanted = [...await next.w.data()];
  tree.dispose([next, later]);
  assert.equal(memory().live, before);
  await assertClose(vmap((w) => update(w, w, init(w))[0])(params.w), wanted, 0);
});

Deno.test("a cosine stays at its end, and clipping leaves small gradients alone", async () => {
  await CPU.use();
  assert.equal(await optim.cosine(1, 10)(tensor(15n)).item(), 0);
  assert.equal(await optim.warmup(0.5, 0)(tensor(0n)).item(), 0.5);
  const grads = [tensor([3], { dtype: "float16" }), tensor([4])],
    [clipped, norm] = optim.clipByGlobalNorm(grads, 6);
  assert.deepEqual(await valuesOf([clipped, norm]), [[3], [4], 5]);
  assert.equal(clipped[0].dtype, "float16");
});

Deno.test("optimisers name what is wrong", async () => {
  await CPU.use();
  const adam = optim.adam(), params = { layer: { w: zeros([2, 3]) } }, state = adam.init(params);
  for (
    const [call, message] of [
      [() => optim.adam({ lr: 1 }), /TypeError: Cannot run optim.adam: unknown option "lr"/],
      [() => optim.adamw({ betas: [0.9, 1] }), /RangeError.*betas must be below 1/],
      [() => optim.sgd({ rate: -1 }), /RangeError.*rate must be finite and at least 0/],
      [() => optim.sgd({ nesterov: true }), /RangeError.*needs a momentum/],
      [() => optim.cosine(1, 0), /RangeError.*steps must be at least 1/],
      [() => optim.warmup(1, 5)(3), /TypeError.*the step must be a 0-d integer tensor/],
      [() => optim.adam({ rate: () => zeros(2) }).update(params, params, state), /rate must be a 0-d tensor/],
      [
        () => adam.init({ ids: tensor([1n]) }),
        /TypeError.*optim.adam.init: the parameter at ids must have a float dtype/,
      ],
      [() => adam.update(params, { layer: {} }, state), /TypeError.*the trees differ at layer.w/],
      [
        () => adam.update(params, { layer: { w: zeros(3) } }, state),
        /RangeError.*at layer.w.*\[2, 3\].*\[3\]/,
      ],
      [() => adam.update(params, params), /TypeError.*the state must come from init/],
      [
        () => adam.update(params, params, optim.sgd().init(params)),
        /at layer.w should hold { mean, square }/,
      ],
      [() => optim.clipByGlobalNorm(params, NaN), /RangeError.*maxNorm/],
    ]
  ) assert.throws(call, message);
});
