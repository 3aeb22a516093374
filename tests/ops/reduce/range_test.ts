// Results at both ends of a dtype's range. Scaling by a power of two is exact, so ordinary data says what they are.
import assert from "node:assert/strict";
import { arange, finfo, full, fuse, tensor } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

function assertClose(actual, expected, tolerance, what) {
  assert.ok(
    Math.abs(actual - expected) <= tolerance * Math.abs(expected),
    `${what}: ${actual}, not ${expected}`,
  );
}

const sum = (list) => list.reduce((a, b) => a + b, 0), mean = (list) => sum(list) / list.length;
const variance = (list) => mean(list.map((x) => x * x)) - mean(list) ** 2;

/** Each op's value for small whole numbers, and the power of the scale that it grows by. */
const OPS = {
  mean: [(t, axis) => t.mean({ axis }), mean, 1],
  variance: [(t, axis) => t.variance({ axis }), variance, 2],
  std: [(t, axis) => t.std({ axis }), (list) => Math.sqrt(variance(list)), 1],
  norm: [(t, axis) => t.norm({ axis }), (list) => Math.sqrt(sum(list.map((x) => x * x))), 1],
  "1-norm": [(t, axis) => t.norm({ axis, ord: 1 }), (list) => sum(list.map(Math.abs)), 1],
};

for (const [dtype, tolerance] of [["float32", 4e-6], ["float64", 2e-14], ["bfloat16", 2 ** -8]]) {
  onEachDevice(`means, spreads and norms of ${dtype} are right at every scale`, async () => {
    const { max, smallestNormal } = finfo(dtype), top = dtype === "float64" ? 1023 : 127;
    // At the least scales some of these are subnormal, and at the greatest their sums and differences overflow.
    const list = Array.from({ length: 40 }, (_, i) => [15, 14, -15, 1, 13, 3, 15, 0][i % 8]);
    const step = Math.ceil(top / 128), scales = [];
    for (let exponent = -top - 4; exponent < top - 3; exponent += step) scales.push(2 ** exponent);
    scales.push(2 ** (top - 3));
    const rows = tensor(scales.map((scale) => list.map((x) => x * scale)), { dtype });
    const columns = tensor(list.map((x) => scales.map((scale) => x * scale)), { dtype });
    for (const [name, [op, exact, power]] of Object.entries(OPS)) {
      for (const results of [await op(rows, 1).data(), await op(columns, 0).data()]) {
        scales.forEach((scale, i) => {
          const expected = exact(list) * scale * scale ** (power - 1), what = `${name} at ${scale}`;
          if (expected > max) assert.equal(results[i], Infinity, what);
          else if (expected >= smallestNormal) assertClose(results[i], expected, power * tolerance, what);
        });
      }
    }
  });
}

onEachDevice("the largest numbers have themselves as their mean, and no variance", async () => {
  for (const dtype of ["float32", "float64"]) {
    for (const length of [2, 7, 100_003]) {
      const t = full([length], -finfo(dtype).max, { dtype });
      assertClose(await t.mean().item(), -finfo(dtype).max, dtype === "float32" ? 2e-6 : 1e-14, dtype);
      assert.equal(await t.variance().item(), 0);
    }
  }
});

onEachDevice("long inputs keep their range when fused with other work", async () => {
  const signs = arange(100_000).remainder(2).mul(2).sub(1).astype("float32");
  const measure = fuse((scale) => [signs.mul(scale).std(), signs.mul(scale).norm()]);
  for (const scale of [2 ** -126, 1, 2 ** 118]) {
    const [std, norm] = measure(scale);
    assertClose(await std.item(), scale, 4e-6, "std");
    assertClose(await norm.item(), scale * Math.sqrt(100_000), 2e-6, "norm");
  }
});

onEachDevice("infinity and NaN still show in means, spreads and norms", async () => {
  const t = tensor([[Infinity, 1], [-Infinity, Infinity], [NaN, 3e38], [0, -0]]);
  assert.deepEqual(await t.mean(1).toArray(), [Infinity, NaN, NaN, 0]);
  assert.deepEqual(await t.std(1).toArray(), [NaN, NaN, NaN, 0]);
  assert.deepEqual(await t.norm({ axis: 1 }).toArray(), [Infinity, Infinity, NaN, 0]);
});

for (const dtype of ["float32", "float64"]) {
  onEachDevice(`a zero before any overflow makes a product of ${dtype} zero`, async () => {
    for (const length of [60, 20_000]) {
      const ramp = arange(length, { dtype }), isZero = (values) => values.every((x) => x === 0);
      assert.equal(await ramp.prod().item(), 0);
      assert.ok(isZero(await ramp.cumprod().data()));
      const pair = ramp.reshape([length, 1]).mul(tensor([1, 2], { dtype }));
      assert.deepEqual(await pair.prod(0).toArray(), [0, 0]);
      assert.ok(isZero(await pair.cumprod(0).data()));
    }
    // First by index, and not in memory.
    const big = full([400], 1e30, { dtype });
    assert.equal(await big.with([-1], 0).flip().prod().item(), 0);
    assert.equal(
      await big.reshape([20, 20]).with([19, 0], 0).with([":19", 0], 1).transpose().prod().item(),
      0,
    );
  });

  onEachDevice(`an overflow or an infinity shows in a product of ${dtype}`, async () => {
    const big = full([5000], 1e30, { dtype }).with([0], -1);
    assert.equal(await big.prod().item(), -Infinity);
    assert.equal((await big.cumprod().data()).at(-1), -Infinity);
    const mixed = big.with([1], 0).with([4000], Infinity), running = await mixed.cumprod().data();
    assert.deepEqual([running[3999], running[4000], await mixed.prod().item()], [-0, NaN, NaN]);
  });
}
