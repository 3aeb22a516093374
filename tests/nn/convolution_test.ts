import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compile, concat, grad, init, nn, ones, scope, stack, tensor, vmap, zeros } from "../../mod.ts";
import { BACKENDS, CPU, REFERENCE, WEBGPU } from "../support/backends.ts";
import { modesOf, onEachDevice, testOn } from "../support/each_backend.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { assertMatches, normals, wholes } from "./against_definition.ts";

const tapsOf = (window) =>
  window.reduce((taps, length) => taps.flatMap((tap) => Array.from({ length }, (_, i) => [...tap, i])), [[]]);

const placesOf = (tap, counts, { stride, dilation }) =>
  tap.map((at, i) => ({
    start: at * dilation[i],
    stop: at * dilation[i] + (counts[i] - 1) * stride[i] + 1,
    step: stride[i],
  }));

/** Mixes the channels of each group by its matrix. */
function mix(x, matrices) {
  const parts = x.moveaxis(1, -1).split(matrices.length, { axis: -1 });
  return concat(parts.map((part, i) => part.matmul(matrices[i])), -1).moveaxis(-1, 1);
}

function convolution(x, weight, options) {
  const { stride, dilation, padding, groups } = options, window = weight.shape.slice(2);
  const padded = x.pad([[0, 0], [0, 0], ...padding.map((width) => [width, width])]);
  const counts = window.map((length, i) =>
    Math.floor((padded.shape[i + 2] - (length - 1) * dilation[i] - 1) / stride[i]) + 1
  );
  return tapsOf(window).map((tap) =>
    mix(
      padded.slice("...", ...placesOf(tap, counts, options)),
      weight.slice("...", ...tap).transpose().split(groups, { axis: 1 }),
    )
  ).reduce((a, b) => a.add(b));
}

function transposed(x, weight, options) {
  const { stride, dilation, padding, outputPadding, groups } = options,
    window = weight.shape.slice(2),
    counts = x.shape.slice(2);
  const lengths = counts.map((count, i) =>
    (count - 1) * stride[i] + (window[i] - 1) * dilation[i] + 1 + outputPadding[i]
  );
  const blank = zeros([x.shape[0], weight.shape[1] * groups, ...lengths], {
    dtype: x.dtype,
    device: x.device,
  });
  return tapsOf(window).map((tap) =>
    blank.with(["...", ...placesOf(tap, counts, options)], mix(x, weight.slice("...", ...tap).split(groups)))
  ).reduce((a, b) => a.add(b)).slice(
    "...",
    ...padding.map((start, i) => ({ start, stop: lengths[i] - start })),
  );
}

const between = (min, max) => fc.integer({ min, max });
const AXIS = fc.record({
  spare: between(0, 7),
  window: between(1, 4),
  stride: between(1, 4),
  dilation: between(1, 3),
  padding: between(0, 4),
});
const CASE = fc.record({
  axes: fc.array(AXIS, { minLength: 1, maxLength: 3 }),
  sizes: fc.tuple(between(0, 3), between(1, 3), between(1, 5), between(1, 7)),
  dtype: fc.constantFrom("float32", "float64", "float16", "bfloat16"),
  isTransposed: fc.boolean(),
  isFlipped: fc.boolean(),
});

function checkCase(
  device,
  { axes, sizes: [count, groups, inputs, outputs], dtype, isTransposed: wanted, isFlipped },
) {
  const isTransposed = wanted && axes.length < 3, each = (name) => axes.map((axis) => axis[name]);
  const options = { stride: each("stride"), dilation: each("dilation"), padding: each("padding"), groups };
  const lengths = axes.map(({ spare, window, stride, dilation, padding }) => {
    const missing = (window - 1) * dilation + 1 - 2 * padding;
    return spare + Math.max(1, isTransposed ? Math.ceil((1 - missing) / stride) + 1 : missing);
  });
  if (isTransposed) {
    options.outputPadding = axes.map(({ spare, stride, dilation }) => spare % Math.max(stride, dilation));
  }
  const channels = isTransposed ? [groups * inputs, outputs] : [groups * outputs, inputs];
  const layer = nn[`conv${isTransposed ? "Transpose" : ""}${axes.length}d`],
    laid = (t) => isFlipped ? t.flip() : t;
  return scope(() =>
    assertMatches(
      device,
      (x, weight) => layer(laid(x), laid(weight), options),
      (x, weight) => (isTransposed ? transposed : convolution)(laid(x), laid(weight), options),
      [
        wholes([count, groups * inputs, ...lengths], 1, dtype),
        wholes([...channels, ...each("window")], 2, dtype),
      ],
    )
  );
}

for (const tested of [REFERENCE, ...BACKENDS]) {
  testOn(tested, "convolutions and their gradients follow the definition", async () => {
    for (const portable of modesOf(tested, 0)) {
      await tested.use({ portable });
      const numRuns = (tested.compilesSlowly ? 12 : 50) * RUNS;
      await fc.assert(fc.asyncProperty(CASE, (drawn) => checkCase(tested.device, drawn)), {
        seed: SEED + portable,
        numRuns,
        endOnFailure: true,
      });
    }
  });
}

function checkLarge(device, images, filters) {
  const options = { stride: [1, 1], dilation: [1, 1], padding: [1, 1], groups: 1 };
  return scope(() =>
    assertMatches(device, (x, w) => nn.conv2d(x, w, options), (x, w) => convolution(x, w, options), [
      wholes(images, 3),
      wholes(filters, 4),
    ])
  );
}

for (const tested of BACKENDS) {
  testOn(tested, "a convolution of many tiles, with a long inner axis", async () => {
    await tested.use({ unroll: tested === WEBGPU || undefined });
    await checkLarge(tested.device, [5, 33, 27, 29], [70, 33, 3, 3]);
  });
}

testOn(WEBGPU, "a convolution past the binding limit runs in pieces", async () => {
  await WEBGPU.use({ maxBindingBytes: 2 ** 13 });
  await checkLarge("webgpu", [4, 9, 14, 15], [5, 9, 3, 3]);
  scope(() =>
    assert.throws(
      () => nn.conv1d(ones([1, 1, 9000]), ones([1, 1, 3])),
      /nn.conv1d: one channel of one image needs more/,
    )
  );
});

testOn(WEBGPU, "a convolution whose results only just fit a binding stores them", async () => {
  await WEBGPU.use({ maxBindingBytes: 2 ** 13 });
  // The last of these 5 * 397 results starts one window's alignment short of the limit.
  await checkLarge("webgpu", [1, 1, 1, 397], [5, 1, 3, 3]);
});

onEachDevice("a convolution nests with vmap, compile and a second gradient", async (device) => {
  const [x, w] = await Promise.all(
    [wholes([3, 2, 2, 6], 5), wholes([3, 4, 2, 3], 6)].map((t) => t.to(device)),
  );
  const layer = (x, w) => nn.conv1d(x, w, { padding: 1 }),
    looped = stack([0, 1, 2].map((i) => layer(x.slice(i), w.slice(i))));
  using batched = compile(vmap(layer));
  assert.deepEqual(await batched(x, w).toArray(), await looped.toArray());
  const curvature = (fn) =>
    grad((w) => grad((x) => fn(x, w).square().sum())(x.slice(0)).square().sum())(w.slice(0)).toArray();
  assert.deepEqual(
    await curvature(layer),
    await curvature((x, w) => convolution(x, w, { stride: [1], dilation: [1], padding: [1], groups: 1 })),
  );
});

testOn(CPU, "a convolution takes a bias, same padding, one image or none", async () => {
  await CPU.use();
  await scope(async () => {
    const x = tensor([[1, 2, 4]]), weight = tensor([[[1, 10]], [[0, 1]]]), bias = tensor([100, 0]);
    assert.deepEqual(await nn.conv1d(x, weight, { bias, padding: "same" }).toArray(), [[121, 142, 104], [
      2,
      4,
      0,
    ]]);
    assert.deepEqual(nn.convTranspose1d(ones([0, 1, 8]), ones([1, 1, 1]), { stride: 2 }).shape, [0, 1, 15]);
    assert.deepEqual(nn.conv1d(zeros([0, 1, 3]), weight, { padding: "valid" }).shape, [0, 2, 2]);
    assert.deepEqual(await grad((w) => nn.conv1d(zeros([0, 1, 3]), w).sum())(weight).toArray(), [[[0, 0]], [[
      0,
      0,
    ]]]);
  });
});

testOn(CPU, "the gradient of a filter has the same bits on any number of threads", async () => {
  const runs = [];
  for (const threads of [1, 4]) {
    await init("cpu", { threads });
    runs.push(
      await scope(async () => {
        const [x, w] = await Promise.all(
          [normals([16, 4, 20, 20], 1), normals([8, 4, 3, 3], 2)].map((t) => t.to("cpu")),
        );
        return grad((w) => nn.conv2d(x, w).square().sum())(w).bytes();
      }),
    );
  }
  assert.deepEqual(runs[0], runs[1]);
});

testOn(CPU, "a convolution that does not fit says why", async () => {
  await CPU.use();
  scope(() => {
    const x = ones([1, 3, 5, 5]), w = ones([2, 3, 3, 3]);
    const refusals = [
      [
        () => nn.conv2d(x, ones([2, 4, 3, 3])),
        /nn.conv2d: the weight takes 4 channels: x has shape \[1, 3, 5, 5\] and should be \[batch, in, height, width\]; weight has shape \[2, 4, 3, 3\]/,
      ],
      [() => nn.conv1d(x, w), /the axes do not fit/],
      [() => nn.conv2d(x, w, { dilation: 3 }), /a window of \[7, 7\] does not fit in \[5, 5\]/],
      [() => nn.conv2d(x, w, { groups: 3 }), /2 channels do not fall into 3 groups/],
      [() => nn.conv2d(x, w, { bias: ones(3) }), /there are 2 output channels/],
      [() => nn.conv2d(x, w, { stride: 2, padding: "same" }), /needs a stride of 1/],
      [() => nn.conv2d(x, w, { stride: [1] }), /stride must be a number or a list of 2/],
      [() => nn.conv2d(x, w, { padding: 2 ** 30 }), RangeError],
      [() => nn.conv2d(x.astype("uint8"), w), /x must have a float dtype/],
      [() => nn.convTranspose2d(x, w.transpose([1, 0, 2, 3]), { outputPadding: 1 }), /less than the stride/],
      [() => nn.convTranspose2d(x, w.transpose([1, 0, 2, 3]), { padding: 4 }), /the padding leaves lengths/],
    ];
    for (const [call, error] of refusals) assert.throws(call, error);
  });
});
