// Sliding windows overlap in memory, which no other view does.
import assert from "node:assert/strict";
import { arange, compile, fuse, grad, ones, scope, tensor } from "../../../mod.ts";
import { viewOf } from "../../../ops/core/tensor.ts";
import { CPU } from "../../support/backends.ts";
import { onEachDevice, testEachBackend, testOn } from "../../support/each_backend.ts";

/** The most elements of 4 bytes that one allocation has held while `fn` ran. */
function largestAllocation(beside, fn) {
  const { backend } = viewOf(beside).storage, { allocate } = backend;
  let largest = 0;
  backend.allocate = (bytes) => (largest = Math.max(largest, bytes / 4), allocate.call(backend, bytes));
  try {
    scope(() => void fn());
  } finally {
    backend.allocate = allocate;
  }
  assert.ok(largest > 0);
  return largest;
}

const ramp = (length) => arange(length).remainder(7).astype("float32");

testEachBackend("rolling means, convolutions and their gradients never store the windows", async (tested) => {
  await tested.use();
  using x = scope(() => ramp(4096)), taps = ones(32);
  const rolling = (op, options) => (t) => t.slidingWindow(32)[op]({ axis: -1, ...options });
  const linear = [
    rolling("mean"),
    (t) => t.reshape([-1, 4]).slidingWindow(16, 0).sum(-1),
    (t) => t.convolve(taps),
    (t) => t.correlate(t.slice(":32")),
  ];
  // Their slopes differ within a window, and only a fused backward pass joins that work to the next step.
  const others = [rolling("mean", { skipNaN: true }), rolling("variance"), rolling("max")];
  const slopeOf = (work) => grad((t) => work(t).square().sum());
  const calls = [
    ...linear.map((work) => [work, slopeOf(work), fuse(slopeOf(work))]),
    ...others.map((work) => [work, fuse(slopeOf(work))]),
  ];
  calls.slice(0, tested.compilesSlowly ? 1 : undefined).flat().forEach((fn, i) => {
    const largest = largestAllocation(x, () => fn(x));
    assert.ok(largest <= 2 * x.size, `call ${i} allocates ${largest}`);
  });
});

onEachDevice(
  "the gradient of windows adds each where it came from, however wide they are",
  async (device) => {
    for (
      const [length, size] of device === "webgpu"
        ? [[9, 4]]
        : [[9, 4], [9, 8], [5, 5], [3, 0], [600, 257], [1100, 560]]
    ) {
      const count = length - size + 1, expected = new Float32Array(length);
      for (let i = 0; i < count * size; i++) expected[Math.floor(i / size) + i % size] += i % 7;
      const weights = ramp(count * size).reshape([count, size]);
      assert.deepEqual(
        await grad((t) => t.slidingWindow(size).mul(weights).sum())(ones(length)).data(),
        expected,
      );
    }
  },
);

testEachBackend("rolling reductions are right at every width, start and step", async (tested) => {
  await tested.use();
  const values = Array.from({ length: 700 }, (_, i) => i * 37 % 101 - 50);
  const sum = (window) => window.reduce((a, b) => a + b), weightOf = (i) => i % 5 - 2;
  const works = [
    [(windows) => windows.mean(-1), (window) => Math.fround(sum(window) / window.length)],
    [(windows) => windows.argmax(-1), (window) => window.indexOf(Math.max(...window))],
    [
      fuse((windows) => windows.mul(arange(windows.shape[1]).remainder(5).sub(2)).sum(-1)),
      (window) => sum(window.map((x, i) => x * weightOf(i))),
    ],
  ];
  for (const [work, expect] of works.slice(0, tested.compilesSlowly ? 1 : undefined)) {
    for (
      const [width, start, step] of [[3, 0, 1], [32, 1, 1], [33, 4, 1], [21, 2, 3], [130, 0, 1], [20, 0, -1]]
    ) {
      const own = (step < 0 ? values.toReversed() : values.slice(start)).filter((_, i) => i % step === 0);
      const expected = own.slice(width - 1).map((_, i) => expect(own.slice(i, i + width)));
      using actual = scope(() =>
        work(tensor(values).slice(step < 0 ? "::-1" : { start, step }).slidingWindow(width))
      );
      assert.deepEqual(await actual.toArray(), expected, `${width} from ${start} by ${step}`);
    }
  }
  // With so many windows, each thread of a GPU goes over all of its own.
  using long = scope(() => ramp(2 ** 19 + 69).slidingWindow(70).mean(-1));
  assert.ok((await long.data()).every((mean) => mean === 3));
});

onEachDevice("fusion computes through windows, and donation does not write into them", async () => {
  const fused = fuse((t) => t.mul(2).slidingWindow(2).add(t.slice("1:", null)));
  assert.deepEqual(await fused(tensor([1, 2, 3])).toArray(), [[4, 6], [7, 9]]);
  // These windows have as many elements as their memory, which a whole tensor has too.
  const windows = scope(() => tensor([1, 2, 3, 4]).slice(":3").slidingWindow(2));
  using update = compile((t) => t.with([0, 1], 9), { donate: [0] });
  assert.deepEqual(await update(windows).toArray(), [[1, 9], [2, 3]]);
});

testOn(CPU, "compile takes windows at ever new places without spreading them out", async () => {
  await CPU.use();
  await scope(async () => {
    using sums = compile((windows) => windows.sum(-1));
    const x = ramp(300);
    for (let start = 0; start < 12; start++) {
      const windows = x.slice({ start, stop: start + 200 }).flip().slidingWindow(50);
      assert.ok(largestAllocation(x, () => sums(windows)) <= 200);
      assert.deepEqual(await sums(windows).data(), await windows.sum(-1).data());
    }
  });
});

testOn(CPU, "a convolution may have more terms than a tensor has elements", async () => {
  await CPU.use();
  await scope(async () => {
    // Floats would go through their spectra, and not over the windows.
    const taps = ones(7 * 2 ** 10, { dtype: "int32" }).with([0], 2), signal = ramp(310_000).astype("int32");
    const result = signal.correlate(taps);
    assert.ok(result.size * taps.size > 2 ** 31);
    assert.deepEqual(await result.data(), await signal.slice({ stop: result.size }).add(21 * 2 ** 10).data());
  });
});
