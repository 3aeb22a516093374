// What PyTorch's pinned values do not show: the extremes, randomness, kernel counts and errors.
import assert from "node:assert/strict";
import { full, fuse, gelu, grad, nn, ones, silu, tensor, tree, zeros } from "../../mod.ts";
import { CPU } from "../support/backends.ts";
import { onEachDevice, testEachBackend, testOn } from "../support/each_backend.ts";
import { assertClose, wave } from "./pinned.ts";

const int32 = (values) => tensor(values, { dtype: "int32" });

function onCpu(name, fn) {
  testOn(CPU, name, () => CPU.use().then(fn));
}

onEachDevice("a layer norm keeps the spread of values far from zero", async () => {
  const x = tensor([[2 ** 24 - 1, 2 ** 24 - 2, 2 ** 24 - 2], [1e4 + 0.1, 1e4 + 0.1, 1e4 + 0.1]]);
  const scale = (2 / 9 + 1e-5) ** -0.5;
  await assertClose(nn.layerNorm(x), [2 / 3, -1 / 3, -1 / 3, 0, 0, 0].map((d) => d * scale), 1e-5);
});

testEachBackend("a row norm is one kernel", async (tested) => {
  await tested.use();
  for (const norm of [nn.layerNorm, nn.rmsNorm]) {
    const fused = fuse((x, weight) => norm(x.add(x), { weight })), args = [ones([2, 8]), ones(8)];
    assert.equal(fused.explain(...args).kernels.length, 1);
    await assertClose(fused(...args), Array(16).fill(norm === nn.rmsNorm ? 1 : 0), 1e-6);
  }
});

onEachDevice("a label out of range is an error, and a negative one too", async () => {
  for (const label of [3, -1]) {
    await assert.rejects(async () => await nn.oneHot(int32([label]), 3).data(), RangeError);
    await assert.rejects(async () => await nn.crossEntropy(zeros([1, 3]), int32([label])).data(), RangeError);
  }
});

onCpu("cross entropy holds at masked classes, large logits and ignored rows", async () => {
  const logits = tensor([[1000, -Infinity, 999], [NaN, 0, 0]]),
    loss = (x) => nn.crossEntropy(x, int32([2, -100]));
  const share = 1 / (1 + Math.exp(-1)), wanted = Math.log1p(Math.E);
  await assertClose(loss(logits), [wanted], 2e-7);
  await assertClose(grad(loss)(logits), [share, 0, -share, 0, 0, 0], 2e-7);
  await assertClose(nn.crossEntropy(logits.slice(0), tensor([0, 0, 1])), [wanted], 2e-7);
  await assertClose(nn.crossEntropy(logits.slice(0), tensor(2n)), [wanted], 2e-7);
  assert.deepEqual(await nn.crossEntropy(logits, int32([-100, -100])).item(), NaN);
  assert.equal(await nn.binaryCrossEntropy(tensor([Infinity, -Infinity]), tensor([1, 0])).item(), 0);
});

onCpu("cross entropy's gradient marks the labels in the kernel that works out the shares", () => {
  const { kernels } = fuse(grad(nn.crossEntropy)).explain(zeros([64, 1024]), zeros(64, { dtype: "int32" }));
  const marking = kernels.filter(({ name }) => /(^|_)eq_/.test(name));
  assert.deepEqual(marking.map(({ name }) => name.includes("_exp_")), [true]);
});

onCpu("silu and gelu's tanh form have their limits at the infinities, and slopes there", async () => {
  for (const fn of [silu, (t) => gelu(t, { approximate: "tanh" })]) {
    const x = tensor([-Infinity, -1e30, -0, 1e30, Infinity]);
    assert.deepEqual(await fn(x).toArray(), [-0, -0, -0, Math.fround(1e30), Infinity]);
    assert.deepEqual(await grad((x) => fn(x).sum())(x).toArray(), [0, 0, 0.5, 1, 1]);
  }
});

onCpu("rope at an offset, as a number or a tensor, continues the positions before it", async () => {
  // The whole is large enough for its sines to be stored.
  const x = wave([8, 64, 64], 0), wanted = [...await nn.rope(x).slice(":", "61:").data()];
  for (const offset of [61, int32(61)]) {
    await assertClose(nn.rope(x.slice(":", "61:"), { offset }), wanted, 0);
  }
});

onEachDevice("dropout drops the same places on each device, for a seed of either kind", async () => {
  const wanted = await nn.dropout(ones(32, { device: "reference" }), 0.5, { seed: 7 }).toArray();
  assert.deepEqual(new Set(wanted), new Set([0, 2]));
  assert.deepEqual(await nn.dropout(ones(32), 0.5, { seed: int32(7) }).toArray(), wanted);
  assert.deepEqual(await grad((x) => nn.dropout(x, 0.5, { seed: 7 }).sum())(ones(32)).toArray(), wanted);
});

onCpu("dropout drops its share", async () => {
  const x = full([40_000], Infinity), dropped = (rate, seed) => nn.dropout(x, rate, { seed }).eq(0);
  for (const rate of [0, 0.1, 1]) await assertClose(dropped(rate, 1).mean(), [rate], rate % 1 && 0.005);
  await assertClose(dropped(0.5, 1).eq(dropped(0.5, 2)).mean(), [0.5], 0.01);
});

onCpu("initialisers have PyTorch's shapes and distributions", async () => {
  for (
    const [{ weight, bias }, shape, outputs, fanIn] of [
      [nn.initLinear(100, 200, { seed: 1 }), [200, 100], 200, 100],
      [nn.initConv(40, 200, [3, 2], { seed: 1, groups: 2 }), [200, 20, 3, 2], 200, 120],
      [nn.initConv(40, 200, [5], { seed: int32(1), groups: 2, transposed: true }), [40, 100, 5], 200, 500],
    ]
  ) {
    assert.deepEqual([weight.shape, bias.shape], [shape, [outputs]]);
    for (const t of [weight, bias]) await assertClose(t.abs().max().mul(fanIn ** 0.5), [0.98], 0.02);
    await assertClose(weight.std().mul((3 * fanIn) ** 0.5), [1], 0.02);
    assert.notEqual(await weight.flatten().slice(0).item(), await bias.slice(0).item());
  }
  await assertClose(nn.initEmbedding(200, 100, { seed: 1 }).weight.std(), [1], 0.02);
  for (
    const layer of [nn.initLinear(2, 2, { seed: 1, dtype: "float16" }), nn.initNorm(2, { dtype: "float16" })]
  ) {
    assert.deepEqual(tree.map((t) => t.dtype, layer), { weight: "float16", bias: "float16" });
  }
});

onCpu("an empty batch gives an empty result and gradient", async () => {
  const x = zeros([0, 2, 4, 4]), running = { mean: ones(2), variance: ones(2) };
  for (
    const layer of [
      nn.layerNorm,
      nn.rmsNorm,
      nn.batchNorm,
      nn.rope,
      (x) => nn.groupNorm(x, 2),
      (x) => nn.maxPool2d(x, 3, { stride: 1, padding: 1 }),
      (x) => nn.avgPool2d(x, 1),
      (x) => nn.interpolate(x, 4, { mode: "bicubic" }),
      (x) => nn.dropout(x, 0.5, { seed: 1 }),
    ]
  ) assert.deepEqual([layer(x).shape, grad((x) => layer(x).sum())(x).shape], [x.shape, x.shape]);
  assert.deepEqual(await nn.batchNormTraining(x, running)[1].mean.toArray(), [1, 1]);
});

onCpu("a wrong shape is an error that names the shapes and the layout", () => {
  const x = zeros([2, 3]), wrong = zeros(4);
  for (
    const [call, ...parts] of [
      [() => nn.linear(x, zeros([3, 4])), "nn.linear", "[2, 3]", "[3, 4]", "[out, in]"],
      [() => nn.linear(x, x, { bias: wrong }), "[4]", "[2, 3]", "[out]"],
      [() => nn.layerNorm(x, { bias: wrong }), "[2, 3]", "[4]", "[width]"],
      [() => nn.rmsNorm(tensor(1)), "[]", "[..., width]"],
      [() => nn.groupNorm(x, 2), "2 equal groups", "[2, 3]", "[batch, channels, ...]"],
      [() => nn.batchNorm(x, { mean: wrong, variance: wrong }), "[2, 3]", "[4]", "[channels]"],
      [() => nn.batchNorm(zeros([1, 3])), "more than one value", "[1, 3]"],
      [() => nn.rope(x), "even width", "[2, 3]", "[..., length, width]"],
      [() => nn.rope(zeros([2, 4]), { frequencies: wrong }), "[2, 4]", "[4]", "[width / 2]"],
      [() => nn.maxPool2d(x, 2), "nn.maxPool2d", "[2, 3]", "[batch, channels, height, width]"],
      [() => nn.avgPool1d(x, 4), "[4]", "[2, 3]", "[batch, channels, length]"],
      [() => nn.interpolate(x, [2, 2]), "[2, 3]", "[batch, channels, height, width]"],
      [() => nn.crossEntropy(x, int32([0, 1, 2])), "[2, 3]", "[3]", "[..., classes]"],
      [() => nn.mse(wrong, zeros([4, 1])), "[4]", "[4, 1]"],
    ]
  ) {
    assert.throws(
      call,
      (error) => error instanceof RangeError && parts.every((part) => error.message.includes(part)),
    );
  }
});

onCpu("wrong dtypes and options are errors", () => {
  const x = zeros([2, 2, 4]);
  for (
    const [call, message] of [
      [() => nn.layerNorm(int32([1])), /TypeError.*x must have a float dtype/],
      [() => nn.rmsNorm(x, { bias: x }), /TypeError.*unknown option "bias"/],
      [() => nn.layerNorm(x, { weight: null }), /TypeError.*weight must be a tensor/],
      [() => nn.layerNorm(x, { eps: -1 }), /RangeError.*eps/],
      [() => nn.batchNorm(x, { mean: zeros(2) }), /TypeError.*both mean and variance/],
      [() => nn.batchNormTraining(x, { mean: zeros(2) }), /TypeError.*variance must be a tensor/],
      [() => nn.rope(x, { base: 10, frequencies: zeros(2) }), /TypeError.*not both/],
      [() => nn.maxPool1d(x, 2, { padding: 2 }), /RangeError.*more than half/],
      [() => nn.maxPool1d(x, 2, { countIncludePad: true }), /TypeError.*unknown option/],
      [() => nn.interpolate(x, 2, { mode: "area" }), /TypeError.*mode must be one of "nearest"/],
      [() => nn.interpolate(x, 2, { antialias: true }), /TypeError.*need the mode/],
      [() => nn.dropout(x, 0.5), /TypeError.*seed option is required/],
      [() => nn.dropout(x, 2, { seed: 1 }), /RangeError.*rate must be from 0 to 1/],
      [() => nn.oneHot(x, 2), /TypeError.*integer dtype/],
      [() => nn.crossEntropy(x, x, { ignoreIndex: 0 }), /TypeError.*needs integer labels/],
      [() => nn.crossEntropy(zeros([2, 3]), zeros([2])), /RangeError.*a target of float32 holds shares/],
      [() => nn.crossEntropy(zeros([3]), int32([0, 1, 0])), /RangeError.*a target of int32 holds labels/],
      [() => nn.huber(x, x, { delta: 0 }), /RangeError.*delta must be above 0/],
      [() => nn.mse(x, x, { reduction: "avg" }), /TypeError.*reduction must be one of/],
      [() => nn.initConv(3, 4, [1], { seed: 1, groups: 2 }), /RangeError.*equal groups/],
      [() => gelu(x, { approximate: true }), /TypeError.*approximate must be one of "none", "tanh"/],
    ]
  ) assert.throws(call, message);
});
