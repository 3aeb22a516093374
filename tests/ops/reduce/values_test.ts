// Hard inputs whose results are known without a reference.
import assert from "node:assert/strict";
import { tensor } from "../../../mod.ts";
import { assertNear } from "../../support/assert_near.ts";
import { onEachDevice } from "../../support/each_backend.ts";

/** Three workgroups share a row of this length, and more share a column. */
const LENGTH = 40000, PLACES = [0, 1, 17, 4096, 16383, 16384, 33000, LENGTH - 1];

/** Row `i` holds `winner` at `PLACES[i]`, and again at the end if it is `tied`. */
function contest(others, winner, tied) {
  const values = new Float32Array(PLACES.length * LENGTH).fill(others);
  PLACES.forEach((at, i) => {
    values[i * LENGTH + at] = winner;
    if (tied) values[(i + 1) * LENGTH - 1] = winner;
  });
  return values;
}

for (const [op, search, sign] of [["max", "argmax", 1], ["min", "argmin", -1]]) {
  onEachDevice(`${op} and ${search} find the first winner wherever it is`, async () => {
    const pairs = [[1, 2], [Infinity, NaN], [3e38, Infinity], [-Infinity, -3e38], [0, 2 ** -149], [-0, 0]];
    for (const [others, winner] of pairs.map((pair) => pair.map((x) => Math.fround(sign * x)))) {
      for (const tied of [false, true]) {
        const values = contest(others, winner, tied), count = PLACES.length;
        const transposed = values.map((_, i) => values[i % count * LENGTH + Math.floor(i / count)]);
        const layouts = [
          tensor(transposed, { shape: [LENGTH, count] }),
          tensor(values, { shape: [count, LENGTH] }),
        ];
        for (const [axis, t] of layouts.entries()) {
          const [best, places] = await Promise.all([t[op](axis).toArray(), t[search](axis).toArray()]);
          assert.deepEqual(best, PLACES.map(() => winner));
          // To a search the two zeros are a tie.
          assert.deepEqual(places, PLACES.map((at) => winner === others ? 0 : at));
        }
      }
    }
    assert.equal(await tensor(new Float32Array(LENGTH).fill(-sign * Infinity))[search]().item(), 0);
    assert.equal(await tensor([[0, 0, sign], [sign, 0, 0]]).transpose()[search]().item(), 1);
  });
}

onEachDevice("integer sums are exact in 64 bits, and wrap there", async () => {
  const repeated = (value, dtype) => tensor(Array(LENGTH).fill(value), { dtype });
  assert.equal(await repeated(-(2 ** 31), "int32").sum().item(), -(2n ** 31n) * 40000n);
  assert.equal(await repeated(2 ** 32 - 1, "uint32").sum().item(), (2n ** 32n - 1n) * 40000n);
  assert.equal(await repeated(2n ** 62n + 1n, "int64").sum().item(), 40000n);
  assert.equal(await repeated(2n ** 64n - 1n, "uint64").sum().item(), 2n ** 64n - 40000n);
});

onEachDevice("a mean of integers neither rounds its terms nor wraps", async () => {
  assert.equal(
    await tensor([2 ** 30 + 1, -(2 ** 30), 2 ** 24 + 3, -(2 ** 24)], { dtype: "int32" }).mean().item(),
    1,
  );
  assert.equal(await tensor(new Int32Array(2 ** 16).fill(2 ** 31 - 128)).mean().item(), 2 ** 31 - 128);
  assert.equal(await tensor(new BigInt64Array(LENGTH).fill(-(2n ** 63n))).mean().item(), -(2 ** 63));
  assert.equal(await tensor(new BigUint64Array(LENGTH).fill(3n << 62n)).mean().item(), 3 * 2 ** 62);
});

onEachDevice("0.1 summed 2^24 times stays accurate on each axis", async () => {
  const n = 2 ** 24, tenth = Math.fround(0.1);
  await assertNear(tensor([0.1, 0.1]).broadcastTo([n, 2]).sum(0), n * tenth, 2e-6);
  await assertNear(tensor([[0.1], [0.1]]).broadcastTo([2, n]).sum(1), n * tenth, 2e-6);
  await assertNear(tensor(0.1).broadcastTo([4096, 4096]).mean(), tenth, 2e-6);
  await assertNear(tensor(0.1, { dtype: "float64" }).broadcastTo([n / 16]).sum(), n / 16 * 0.1, 1e-14);
});

onEachDevice("16-bit floats are gathered in float32", async () => {
  assert.equal(await tensor(new Float16Array(LENGTH).fill(1)).sum().item(), LENGTH);
  assert.equal(await tensor(new Float16Array([60000, 60000, -60000])).sum().item(), 60000);
});

onEachDevice("sums and products pass NaN and infinities on", async () => {
  const t = tensor([[Infinity, 1, 2], [Infinity, -Infinity, 1], [0, NaN, 1], [-Infinity, 0, 1], [-0, 1, 2]]);
  assert.deepEqual(await t.sum(1).toArray(), [Infinity, NaN, NaN, -Infinity, 3]);
  assert.deepEqual(await t.prod(1).toArray(), [Infinity, -Infinity, NaN, NaN, -0]);
});

onEachDevice("variance stays accurate far from zero", async () => {
  const steps = Array.from({ length: 7000 }, (_, i) => i % 7);
  await assertNear(tensor(steps.map((step) => 12345678 + step)).variance(), 4, 8e-6);
  await assertNear(tensor(steps.map((step) => 2 ** 31 - 7 + step), { dtype: "int32" }).variance(), 4, 8e-6);
  await assertNear(tensor(steps.map((step) => 2n ** 62n + BigInt(step))).variance(), 4, 4e-14);
  await assertNear(tensor([-(2n ** 63n), 2n ** 63n - 1n]).variance(), 2 ** 126, 4e-14);
  assert.equal(await tensor(steps.map(() => 1000.1)).variance().item(), 0);
});

onEachDevice("variance sees one step among many equal values", async () => {
  const n = 100003;
  for (const value of [12345677, 16777213, 9999999, 13421773]) {
    await assertNear(
      tensor(new Float32Array(n).fill(value).fill(value + 1, -1)).variance(),
      (n - 1) / n ** 2,
      8e-6,
    );
  }
});

onEachDevice("a variance is infinite only where it overflows", async () => {
  assert.equal(await tensor([1e30, 2e30, 4e30, 7e30, 1e29, 3e30, 1]).variance().item(), Infinity);
  assert.equal(await tensor(Array(7001).fill(1.1e30)).variance().item(), 0);
});

onEachDevice("logsumexp and softmax neither overflow nor lose infinities", async () => {
  const t = tensor([[1e30, 0], [-1e30, -Infinity], [-Infinity, -Infinity], [Infinity, 1], [NaN, 1]]);
  const big = Math.fround(1e30), none = [NaN, NaN];
  assert.deepEqual(await t.logsumexp(1).toArray(), [big, -big, -Infinity, Infinity, NaN]);
  assert.deepEqual(await t.softmax().toArray(), [[1, 0], [1, 0], none, none, none]);
  assert.deepEqual(await t.logSoftmax().toArray(), [[0, -big], [0, -Infinity], none, none, none]);
});

onEachDevice("an empty axis gives the identity, and no results give an empty tensor", async () => {
  const t = tensor([], { shape: [2, 0] });
  const identities = { sum: 0, prod: 1, mean: NaN, variance: NaN, std: NaN, logsumexp: -Infinity };
  for (const [op, value] of Object.entries({ ...identities, any: false, all: true, countNonzero: 0 })) {
    assert.deepEqual(await t[op](1).toArray(), [value, value], op);
    assert.deepEqual(await t[op]({ keepdims: true }).toArray(), [[value]], op);
    assert.deepEqual(await t[op](0).toArray(), [], op);
  }
  for (const op of ["min", "max", "argmin", "argmax"]) {
    for (const axis of [1, undefined]) assert.throws(() => t[op](axis), /^RangeError.*no elements/);
    assert.deepEqual(await t[op](0).toArray(), [], op);
  }
  for (const op of ["softmax", "logSoftmax"]) assert.deepEqual(await t[op]().toArray(), [[], []]);
});
