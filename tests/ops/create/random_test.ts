import assert from "node:assert/strict";
import { philox } from "../../../dispatch/philox.ts";
import { fuse, random, scope } from "../../../mod.ts";
import { REFERENCE } from "../../support/backends.ts";
import { testEachBackend } from "../../support/each_backend.ts";

/** The counter, the key and the result of each `philox4x32 10` line in Random123's kat_vectors. */
const KNOWN_ANSWERS = [
  "00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
  "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd",
  "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
].map((line) => Uint32Array.from(line.split(" "), (word) => parseInt(word, 16)));

const N = 100_000, device = "reference";

/** Pearson's statistic of counts that should be equal lies within five standard deviations of its mean. */
function assertEven(counts) {
  const expected = counts.reduce((a, b) => a + b) / counts.length, freedom = counts.length - 1;
  const statistic = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  assert(
    Math.abs(statistic - freedom) < 5 * Math.sqrt(2 * freedom),
    `${statistic} for ${counts.length} bins`,
  );
}

async function assertUniform(unit) {
  const bins = unit.mul(10).astype("int32");
  assertEven(await unit.mul(128).astype("int32").bincount({ length: 128 }).data());
  assertEven(await bins.slice("::2").mul(10).add(bins.slice("1::2")).bincount({ length: 100 }).data());
}

Deno.test("Philox4x32-10 gives its published answers, and uniform is its upper bits", async () => {
  for (const line of KNOWN_ANSWERS) {
    const block = line.slice(0, 4);
    philox(block, 0, line[4], line[5]);
    assert.deepEqual(block, line.slice(6));
  }
  const expected = Array.from(KNOWN_ANSWERS[0].slice(6), (word) => (word >>> 8) / 2 ** 24);
  assert.deepEqual(await random.uniform([4], { seed: 0, device }).toArray(), expected);
});

Deno.test("integers scale two words, or four, to their range", async () => {
  const block = new Uint32Array([0, 0, 1, 0]);
  philox(block, 0, 5, 1);
  const [low, high] = new BigUint64Array(block.buffer);
  for (const range of [1n, 6n, 2n ** 32n - 1n, 2n ** 32n, 2n ** 32n + 1n, 2n ** 64n - 1n, 2n ** 64n]) {
    const value = random.integers([], { seed: 2n ** 32n + 5n, high: range, dtype: "uint64", device });
    assert.equal(
      await value.item(),
      range > 2n ** 32n ? (high << 64n | low) * range >> 128n : low * range >> 64n,
    );
  }
});

Deno.test("values are spread evenly, and independent of their neighbours and of other seeds", async () => {
  for (const dtype of ["float32", "float64"]) {
    await assertUniform(random.uniform([N], { seed: 1, dtype, device }));
    await assertUniform(random.uniform([N], { seed: 2, low: -4, high: 4, dtype, device }).add(4).div(8));
    const normal = random.normal([N], { seed: 3, mean: 5, std: 2, dtype, device }).astype("float64");
    await assertUniform(normal.sub(5).div(2 * Math.SQRT2).erf().add(1).div(2));
  }
  const [a, b] = [7, 8].map((seed) => random.integers([N], { seed, high: 10, device }));
  assertEven(await a.mul(10).add(b).bincount({ length: 100 }).data());
});

Deno.test("integers have no bias in ranges of three quarters of a word", async () => {
  // A remainder would favour the first third, and a product with too few bits the multiples of 3.
  for (const third of [2n ** 30n, 2n ** 62n]) {
    const values = random.integers([30_000], { seed: 4, high: 3n * third, dtype: "uint64", device });
    assertEven(
      await values.floorDivide(third).mul(3).add(values.remainder(3)).bincount({ length: 9 }).data(),
    );
  }
});

Deno.test("values reach their lower bound and never their upper one", async () => {
  const ends = async (t) => [await t.min().item(), await t.max().item()], seed = 5;
  assert.deepEqual(await ends(random.integers([N], { seed, low: -128, high: 128, dtype: "int8", device })), [
    -128,
    127,
  ]);
  assert.deepEqual(await ends(random.integers([99], { seed, high: 2, dtype: "bool", device })), [
    false,
    true,
  ]);
  assert.deepEqual(await ends(random.uniform([N], { seed, low: 1, high: 2, dtype: "bfloat16", device })), [
    1,
    2 - 2 ** -7,
  ]);
  assert.deepEqual(await ends(random.uniform([99], { seed, low: 2 ** 23, high: 2 ** 23 + 2, device })), [
    2 ** 23,
    2 ** 23 + 1,
  ]);
});

Deno.test("every order of a permutation is as likely", async () => {
  const counts = new Map();
  for (let seed = 0; seed < 1200; seed++) {
    const order = String(await random.permutation(4, { seed, device }).data());
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  assert.equal(counts.size, 24);
  assertEven([...counts.values()]);
  const rows = random.uniform([9, 2], { seed: 1, device }),
    order = random.permutation(9, { seed: 2, device });
  assert.deepEqual(
    await random.permutation(rows, { seed: 2 }).data(),
    await rows.take(order, { axis: 0 }).data(),
  );
});

function drawAll(size, seed) {
  return [
    random.uniform([size], { seed }),
    random.uniform([size], { seed, low: -3, high: 0.1, dtype: "float16" }),
    random.uniform([size], { seed, dtype: "float64" }),
    random.integers([size], { seed, low: -5, high: 2 ** 31 }),
    random.integers([size], { seed, low: -(2n ** 63n), high: 2n ** 63n }),
    random.integers([size], { seed, low: -(2n ** 63n), high: 2n ** 62n + 1n }),
  ];
}

for (const settings of [{}, { portable: true }, { maxBindingBytes: 1024, maxWorkgroups: 2 }]) {
  testEachBackend(
    `draws of any size are the reference's, and compile once: ${JSON.stringify(settings)}`,
    async (tested) => {
      const read = (...args) => scope(() => Promise.all(drawAll(...args).map((t) => t.data())));
      await REFERENCE.use();
      const expected = await read(5003, 2n ** 64n - 3n), backend = await tested.use(settings);
      for (const size of [5003, 3, 0]) {
        assert.deepEqual(await read(size, 2n ** 64n - 3n), expected.map((values) => values.slice(0, size)));
      }
      const pipelines = backend.stats?.pipelines;
      assert.notDeepEqual(await read(5003, 9), expected);
      assert.equal(backend.stats?.pipelines, pipelines);
    },
  );
}

testEachBackend("normal values, permutations and fused draws agree with the reference's", async (tested) => {
  await tested.use();
  await scope(async () => {
    const normal = await random.normal([999], { seed: 1 }).to(device);
    assert(await normal.sub(random.normal([999], { seed: 1, device })).abs().max().item() < 1e-5);
    assert.deepEqual(
      await random.permutation(999, { seed: 1 }).data(),
      await random.permutation(999, { seed: 1, device }).data(),
    );
    const jitter = (t, seed) => t.add(random.uniform(t.shape, { seed, device: t.device })),
      fused = fuse(jitter);
    const x = random.uniform([9], { seed: 0 });
    for (const seed of [1, 2]) assert.deepEqual(await fused(x, seed).data(), await jitter(x, seed).data());
  });
});

Deno.test("random refuses bad arguments", () => {
  assert.throws(
    () => random.uniform([2]),
    /TypeError: Cannot run random.uniform: the seed option is required/,
  );
  for (const seed of [-1, 0.5, 2n ** 64n]) assert.throws(() => random.normal([2], { seed }), RangeError);
  for (const bounds of [{ low: 1 }, { high: Infinity }, { low: -3e38, high: 3e38 }]) {
    assert.throws(() => random.uniform([2], { seed: 1, ...bounds }), RangeError);
  }
  assert.throws(() => random.uniform([2], { seed: 1, dtype: "int32" }), TypeError);
  assert.throws(() => random.normal([2], { seed: 1, std: -1 }), RangeError);
  assert.throws(() => random.integers([2], { seed: 1 }), /the high option is required/);
  assert.throws(() => random.integers([2], { seed: 1, high: 257, dtype: "uint8" }), /do not fit uint8/);
  assert.throws(() => random.permutation(-1, { seed: 1 }), RangeError);
});
