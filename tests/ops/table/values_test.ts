// What NumPy cannot pin: the range of the statistics, their gradients, bins that rounding moves, and einsum's order.
import assert from "node:assert/strict";
import { arange, concat, corrcoef, cov, einsum, grad, ones, random, scope, tensor } from "../../../mod.ts";
import { CPU } from "../../support/backends.ts";
import { onEachDevice, testOn } from "../../support/each_backend.ts";

const skipNaN = true;

onEachDevice("statistics that skip NaN keep their range, and their accuracy far from zero", async () => {
  const rows = tensor([[2 ** 127, NaN, 2 ** 127], [2 ** -100, 3 * 2 ** -100, NaN], [
    NaN,
    2 ** 23,
    2 ** 23 + 1,
  ]]);
  assert.deepEqual(await rows.mean({ axis: 1, skipNaN }).toArray(), [2 ** 127, 2 ** -99, 2 ** 23]);
  assert.deepEqual(await rows.std({ axis: 1, skipNaN }).toArray(), [0, 2 ** -100, 0.5]);
});

testOn(
  CPU,
  "a skipped element has gradient 0, and the others have what they would have without it",
  async () => {
    await CPU.use();
    await scope(async () => {
      for (const values of [[3, 1, 4, 1.5], [2, 2, 2, 2]]) {
        const whole = tensor(values, { dtype: "float64" });
        const holed = tensor([values.toSpliced(1, 0, NaN), Array(5).fill(NaN)], { dtype: "float64" });
        for (const op of ["sum", "prod", "mean", "variance", "std", "min", "max", "median"]) {
          const expected = [
            ...(await grad((t) => t[op]())(whole).toArray()).toSpliced(1, 0, 0),
            0,
            0,
            0,
            0,
            0,
          ];
          const actual = await grad((t) => t[op]({ axis: 1, skipNaN }).slice(0))(holed).data();
          assert.ok(expected.every((slope, i) => Math.abs(actual[i] - slope) < 1e-14), `${op}: ${actual}`);
        }
      }
    });
  },
);

onEachDevice(
  "the counts of equal bins agree with their edges, where rounding merges those too",
  async (device) => {
    const ranges = [[0, 1], [-7.3, 1e4], [1e7, 1e7 + 9], [1e16, 1e16 + 8], [-3e38, 3e38], [0, 1e-44], [
      0,
      (2 - 2 ** -23) * 2 ** 127,
    ], [
      -1.7e308,
      1.7e308,
    ]];
    for (const dtype of device === "webgpu" ? ["float32"] : ["float32", "float64"]) {
      for (const range of ranges) {
        for (const bins of [1, 37]) {
          const { edges } = ones(1, { dtype }).histogram({ bins, range });
          const strays = tensor([NaN, Infinity, -Infinity, -0], { dtype });
          const between = random.uniform([64], { seed: bins, dtype }).mul(range[1] - range[0]).add(range[0]);
          const t = concat([edges, edges.nextafter(Infinity), strays, edges.nextafter(-Infinity), between]);
          const [bounds, values] = [await edges.toArray(), await t.toArray()];
          const expected = bounds.slice(1).map((high, i) =>
            values.filter((x) => x >= bounds[i] && (x < high || i === bins - 1 && x === high)).length
          );
          assert.deepEqual(
            await t.histogram({ bins, range }).counts.toArray(),
            expected,
            `${dtype} ${range} ${bins}`,
          );
        }
      }
    }
  },
);

testOn(CPU, "einsum finds an order whose steps fit, with few operands and with many", async () => {
  await CPU.use();
  await scope(async () => {
    // A product of two of these along no common axis would be past the limit on elements.
    const n = 2 ** 16, v = ones(n);
    assert.equal(await einsum("i,j,i,j", v, v, v, v).item(), n ** 2);
    assert.equal(await einsum("i,j,k,i,j,k", v, v, v, v, v, v).item(), n ** 3);
    const tall = ones([n, 2]);
    assert.equal(await einsum("ia,ja,j->i", tall, tall, v).min().item(), 2 * n);
  });
});

Deno.test("bad input gets an error that names the op and the cause", () =>
  scope(() => {
    const v = ones(3), m = ones([2, 3]);
    const cases = [
      [() => v.sum({ skipNaN: 1 }), TypeError, /sum.*skipNaN must be true or false/],
      [() => v.slidingWindow(4), RangeError, /slidingWindow.*window of 4 is longer/],
      [() => ones([1, 1, 1]).diag(), RangeError, /diag.*vector or a matrix/],
      [() => v.nanToNum({ nan: "0" }), TypeError, /nanToNum.*nan must be a number/],
      [() => v.histogram({ bins: 0 }), RangeError, /histogram.*at least one bin/],
      [() => v.histogram({ bins: [2, 1] }), RangeError, /histogram.*1 follows 2/],
      [() => v.histogram({ range: [0, Infinity] }), RangeError, /histogram.*must be finite/],
      [() => v.histogram({ bins: v, range: [0, 1] }), TypeError, /histogram.*not with edges/],
      [() => v.histogram({ weights: m }), RangeError, /histogram.*does not broadcast/],
      [() => v.convolve(m), RangeError, /convolve.*must be a vector/],
      [() => v.correlate(v, { mode: "all" }), TypeError, /correlate.*mode must be one of/],
      [() => v.interp(v, ones(2)), RangeError, /interp.*one length/],
      [() => v.interp(v, v, { period: 0 }), RangeError, /interp.*period/],
      [() => m.cov(ones(2)), RangeError, /cov.*3 and 2 observations/],
      [() => ones([0, 2]).lexsort(), RangeError, /lexsort.*at least one key/],
      [() => einsum("ij,j", m), RangeError, /einsum.*needs 2 operands, not 1/],
      [() => einsum("i", m), RangeError, /einsum.*do not suit shape/],
      [() => einsum("ii", ones([1, 3])), RangeError, /einsum.*"i" stands for lengths 1 and 3/],
      [() => einsum("ij,i", m, v), RangeError, /einsum.*"i" stands for lengths 2 and 3/],
      [() => einsum("i->ii", v), RangeError, /einsum.*twice/],
      [() => einsum("...i->i", m), RangeError, /einsum.*output needs "..."/],
      [() => einsum("i1", m), RangeError, /einsum.*must be letters/],
    ];
    for (const [call, { name }, message] of cases) assert.throws(call, { name, message });
  }));

testOn(CPU, "a call that replays its plan follows its own values and options", async () => {
  await CPU.use();
  await scope(async () => {
    for (let top = 4; top < 8; top++) {
      const t = tensor([0, NaN, 1, top]);
      assert.deepEqual(await t.histogram({ bins: 2 }).edges.toArray(), [0, top / 2, top]);
      assert.deepEqual(await t.histogram({ bins: 2, range: [0, 2] }).counts.toArray(), [1, 1]);
      assert.deepEqual(await t.histogram({ bins: 1 }).counts.toArray(), [3]);
      const results = ["min", "max", "argmin", "argmax"].map((op) => t[op]({ skipNaN }).item());
      assert.deepEqual(await Promise.all(results), [0, top, 0, 3]);
      assert.deepEqual(await grad((x) => x.max({ skipNaN }))(t).toArray(), [0, 0, 0, 1]);
      for (const nan of [0, -0]) assert.deepEqual(await t.nanToNum({ nan }).toArray(), [0, nan, 1, top]);
      assert.equal(await t.sum({ skipNaN, dtype: "int64" }).item(), BigInt(top + 1));
      assert.equal(await t.sum({ skipNaN }).item(), top + 1);
      // Operands of one layout, which share their memory in one call and not in the next.
      const a = tensor([1, top]), b = tensor([2, 3]);
      assert.equal(await einsum("i,i", a, a).item(), 1 + top * top);
      assert.equal(await einsum("i,i", a, b).item(), 2 + 3 * top);
      assert.deepEqual(await einsum("i->i", a).toArray(), [1, top]);
      assert.deepEqual(await a.convolve(b).toArray(), [2, 3 + 2 * top, 3 * top]);
      assert.deepEqual(await a.convolve(b, { mode: "valid" }).toArray(), [3 + 2 * top]);
      assert.deepEqual(await a.interp(b, a, { left: top }).toArray(), [top, top]);
      assert.deepEqual(await a.slice(":1").diag(top % 2 ? 1 : -1).toArray(), [[0, top % 2], [
        1 - top % 2,
        0,
      ]]);
    }
  });
});

onEachDevice("a slice by tensors that replays its plan still checks each index", async () => {
  const grid = arange(6).reshape([2, 3]), pick = (row, column) => grid.slice(tensor([row]), tensor([column]));
  for (let call = 0; call < 4; call++) {
    assert.deepEqual(await pick(-1n, BigInt(call % 3)).toArray(), [3 + call % 3]);
    await assert.rejects(
      async () => await pick(0n, 3n).data(),
      /slice.*out of range for an axis of length 3/,
    );
    await assert.rejects(
      async () => await pick(2n ** 32n, 0n).data(),
      /slice.*out of range for an axis of length 2/,
    );
  }
});

onEachDevice("long rows of small integers are sorted by the bytes in which they differ", async () => {
  const keys = Array.from({ length: 9000 }, (_, i) => i * 7919 % 23 * 256), order = [...keys.keys()];
  order.sort((a, b) => keys[a] - keys[b]);
  const t = tensor(keys, { dtype: "int32" });
  assert.deepEqual(await t.argsort().toArray(), order);
  assert.deepEqual(await t.sort().toArray(), order.map((i) => keys[i]));
  assert.deepEqual(await t.neg().add(2 ** 20).topk(3000).indices.toArray(), order.slice(0, 3000));
});

onEachDevice("a histogram of Unix seconds keeps its bins apart", async () => {
  const start = 1_700_000_000, seconds = arange(600, { dtype: "int32" }).add(start);
  const countsOf = (options) => seconds.histogram(options).counts.toArray();
  assert.deepEqual(await countsOf({ bins: 10 }), Array(10).fill(60));
  assert.deepEqual(await countsOf({ bins: 1, range: [start + 10, start + 19] }), [10]);
  assert.deepEqual(await countsOf({ bins: [start + 1, start + 31, start + 61] }), [30, 31]);
  assert.throws(() => seconds.histogram({ bins: [0n, 1n] }), /histogram.*bigint edges as a tensor/);
});

onEachDevice("covariances keep timestamps beside floats, and correlations hold at any scale", async () => {
  const readings = tensor([1, 2, 3]);
  for (const [dtype, start] of [["int32", 1_700_000_000], ["int64", 1_700_000_000_000_000_000n]]) {
    assert.deepEqual(await cov(arange(3, { dtype }).add(start), readings).toArray(), [[1, 1], [1, 1]]);
  }
  for (const scale of [2 ** 100, 2 ** -100]) {
    const [[, r]] = await corrcoef(readings.mul(scale), tensor([1, 3, 2])).toArray();
    assert.ok(Math.abs(r - 0.5) < 1e-6, `${r} at ${scale}`);
  }
});
