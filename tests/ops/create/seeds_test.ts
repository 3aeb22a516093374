// Seeds as tensors, and the functions that make seeds and choices.
import assert from "node:assert/strict";
import { philox } from "../../../dispatch/philox.ts";
import { fuse, random, scope, stack, tensor, vmap, zeros } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

const DRAWS = [
  (seed) => random.uniform([3, 7], { seed }),
  (seed) => random.normal([], { seed }),
  (seed) => random.integers([35], { seed, high: 1000 }),
  (seed) => random.integers([3], { seed, high: 2n ** 40n }),
  (seed) => random.permutation(9, { seed }),
  (seed) => random.bernoulli([40], { seed }),
  (seed) => random.categorical(zeros([6, 50]), { seed }),
];

const assertSame = async (actual, expected) =>
  assert.deepEqual(await actual.toArray(), await expected.toArray());

/** A count of successes lies within five standard deviations of its mean. */
function assertShare(count, trials, p) {
  assert(
    Math.abs(count - trials * p) <= 5 * Math.sqrt(trials * p * (1 - p)),
    `${count} of ${trials} at ${p}`,
  );
}

onEachDevice("a tensor gives the values of its number, and a negative one wraps", async (device) => {
  for (const draw of DRAWS) await assertSame(draw(tensor([1n, 2n ** 40n + 7n]).slice(1)), draw(2 ** 40 + 7));
  const [draw] = DRAWS;
  await assertSame(draw(tensor(200, { dtype: "uint8" })), draw(200));
  await assertSame(draw(tensor(2 ** 32 - 1, { dtype: "uint32" })), draw(2 ** 32 - 1));
  for (const dtype of ["int8", "int32", "int64"]) {
    await assertSame(draw(tensor(-2, { dtype })), draw(2n ** 64n - 2n));
  }
  const onCpu = tensor(4, { dtype: "int32", device: "cpu" });
  assert.equal(draw(onCpu).device, device);
  await assertSame(fuse((seed) => draw(seed.add(1)))(onCpu), draw(5));
});

onEachDevice("vmap over seeds gives each entry the values of its own", async () => {
  const seeds = tensor([[5, 3], [0, 9]], { dtype: "int16" });
  for (const draw of DRAWS.slice(0, 4)) {
    await assertSame(vmap(draw)(seeds.slice(0)), stack([draw(5), draw(3)]));
  }
  const [draw] = DRAWS;
  await assertSame(vmap(draw)(seeds.astype("uint64").slice("::-1", 1)), stack([draw(9), draw(3)]));
  await assertSame(vmap(vmap(draw))(seeds), stack([5, 3, 0, 9].map(draw)).reshape([2, 2, 3, 7]));
  assert.deepEqual(vmap(draw)(seeds.slice(0, ":0")).shape, [0, 3, 7]);
  const seconds = vmap((seed) => random.split(seed, 3)[1])(seeds.slice(0));
  assert.deepEqual(await seconds.toArray(), [5, 3].map((seed) => random.split(seed, 3)[1]));
});

onEachDevice("split gives a stream's words, as bigints or tensors", async (device) => {
  const block = new Uint32Array([0, 0, 5, 0]);
  philox(block, 0, 7, 1);
  const seed = 2n ** 32n + 7n, seeds = random.split(seed, 5);
  assert.deepEqual(seeds.slice(0, 2), [...new BigUint64Array(block.buffer)]);
  assert.equal(new Set(seeds).size, 5);
  const tensors = random.split(tensor(seed), 5);
  assert.deepEqual([tensors[0].dtype, tensors[0].shape, tensors[0].device], ["uint64", [], device]);
  assert.deepEqual(await stack(tensors).toArray(), seeds);
  await assertSame(fuse(() => DRAWS[0](random.split(seed, 5)[4]))(), DRAWS[0](tensors[4]));
  assert.deepEqual([random.split(1, 0), random.split(tensor(1n), 0)], [[], []]);
});

onEachDevice("bernoulli is true with the chance p, alike on every device", async () => {
  const chances = [0, 0.001, 0.3, 1], trials = 20_000;
  const counts = await random.bernoulli([trials, 4], { seed: 1, p: tensor(chances) }).sum(0).toArray();
  chances.forEach((p, i) => assertShare(Number(counts[i]), trials, p));
  await assertSame(
    random.bernoulli([99], { seed: 2 }),
    random.bernoulli([99], { seed: 2, p: 0.5, device: "reference" }),
  );
});

onEachDevice("categorical follows softmax at any offset, and never draws minus infinity", async () => {
  const trials = 10_000, rows = [[1, -Infinity, 1 + Math.log(3)], [1e30, 1e30, 0], [Infinity, 0, Infinity]];
  const drawn = random.categorical(tensor(rows).broadcastTo([trials, 3, 3]), { seed: 3 });
  assert.deepEqual([drawn.dtype, drawn.shape], ["int32", [trials, 3]]);
  for (const [row, chances] of [[0.25, 0, 0.75], [0.5, 0.5, 0], [0.5, 0, 0.5]].entries()) {
    const counts = await drawn.slice(":", row).bincount({ length: 3 }).toArray();
    chances.forEach((p, i) => assertShare(Number(counts[i]), trials, p));
  }
});

Deno.test("categorical gives a tail of 50,000 classes its share", () =>
  scope(async () => {
    const trials = 300, logits = zeros([50_001], { device: "cpu" }).with(0, Math.log(50_000));
    const drawn = random.categorical(logits.broadcastTo([trials, 50_001]), { seed: 4 });
    assertShare(Number(await drawn.countNonzero().item()), trials, 0.5);
    assertShare(Number(await drawn.gt(25_000).sum().item()), trials, 0.25);
  }));

Deno.test("bad seeds, chances and logits are refused", () =>
  scope(() => {
    const elsewhere = tensor(1n, { device: "reference" });
    for (
      const [call, error] of [
        [
          () => random.uniform([1], { seed: tensor(1) }),
          /TypeError.*random.uniform: seed must have an integer/,
        ],
        [() => random.normal([1], { seed: tensor([1n]) }), /RangeError.*seed must be a 0-d tensor/],
        [
          () => random.uniform([1], { seed: elsewhere, device: "cpu" }),
          /TypeError.*cannot serve a draw on cpu/,
        ],
        [() => random.split(-1, 2), /RangeError.*random.split: seed -1 is not from 0/],
        [() => random.split(1, 2 ** 21), /RangeError.*more than the limit/],
        [() => random.bernoulli([2], { seed: 1, p: NaN }), /RangeError.*p must be from 0 to 1/],
        [() => random.bernoulli([2], { seed: 1, p: zeros([2, 2]) }), /RangeError.*does not broadcast/],
        [() => random.categorical(zeros([2, 0]), { seed: 1 }), /RangeError.*no class to draw/],
        [() => random.categorical(tensor([1n]), { seed: 1 }), /TypeError.*must have a float dtype/],
      ]
    ) assert.throws(call, error);
  }));
