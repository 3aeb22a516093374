import assert from "node:assert/strict";
import { bincount, full, fuse, scope, tensor, zeros } from "../../../mod.ts";
import { onEachDevice, testEachBackend } from "../../support/each_backend.ts";
import { Random } from "../../support/random.ts";

/** A GPU sums these in another way unless it is portable, so every run takes both. */
const onEachMode = (name, fn) =>
  testEachBackend(name, async (tested) => {
    for (const portable of [false, true]) {
      await tested.use({ portable });
      await scope(fn);
    }
  });

const ints = (values, dtype = "int32") => tensor(values, { dtype });

onEachDevice("bincount counts in few bins and in many", async () => {
  for (const length of [1, 7, 24, 129, 256, 4096, 4097]) {
    const random = new Random(length), counts = new Int32Array(length);
    const ids = Int32Array.from({ length: 20003 }, () => random.between(0, length - 1));
    for (const id of ids) counts[id]++;
    assert.deepEqual(await tensor(ids).bincount({ length }).data(), counts);
  }
  assert.deepEqual(await ints([]).bincount({ length: 2 }).toArray(), [0, 0]);
  assert.deepEqual(await ints([]).bincount({ length: 1, weights: tensor([]) }).toArray(), [0]);
  assert.deepEqual(
    await fuse((t) => t.remainder(2).bincount({ length: 2 }).add(1))(ints([1, 2, 3])).toArray(),
    [2, 3],
  );
});

onEachDevice("each weight counts once where a thread's share ends within a batch of loads", async () => {
  const weights = Int32Array.from({ length: 9 * 2 ** 18 - 5 }, (_, i) => i + 1), sums = [0, 0, 0];
  for (const weight of weights) sums[weight % 3] += weight;
  using t = tensor(weights);
  assert.deepEqual(await t.remainder(3).bincount({ length: 3, weights: t }).toArray(), sums.map(BigInt));
});

onEachDevice("a million updates of one index all count", async () => {
  const count = 2 ** 20, indices = full([count], -1, { dtype: "int32" });
  // The longer target does not fit a workgroup's memory.
  for (const length of [3, 5000]) {
    const last = (dtype, update) => zeros([length], { dtype }).scatterAdd(indices, update).slice(-1).item();
    assert.equal(await last("float32", -0.75), -0.75 * count);
    assert.equal(await last("float64", 1 + 2 ** -30), count + 2 ** -10);
    assert.equal(await last("int64", -(2n ** 40n) - 3n), (-(2n ** 40n) - 3n) * BigInt(count));
  }
});

onEachDevice(
  "scatterAdd of floats keeps special values, and gives a single update the bits of add",
  async () => {
    for (
      const [dtype, least, most] of [["float32", 2 ** -149, 2 ** 127], [
        "float64",
        2 ** -1074,
        Number.MAX_VALUE,
      ]]
    ) {
      const groups = [
        [Infinity, -1],
        [-Infinity, 1],
        [Infinity, -Infinity],
        [NaN, 1],
        [],
        [-0],
        [0],
        [1, -1],
        [least, least],
        [-most],
      ];
      const indices = ints(groups.flatMap((group, i) => group.map(() => i)));
      const result = full([groups.length], -0, { dtype }).scatterAdd(
        indices,
        tensor(groups.flat(), { dtype }),
      );
      assert.deepEqual(await result.toArray(), groups.map((group) => group.reduce((a, b) => a + b, -0)));
      const random = new Random(1), draw = () => (random.fraction() - 0.5) * 2 ** random.between(-60, 60);
      const [t, updates] = [0, 1].map(() => tensor(Array.from({ length: 200 }, draw), { dtype }));
      const each = ints(Array.from({ length: 200 }, (_, i) => i));
      assert.deepEqual(await t.scatterAdd(each, updates).data(), await t.add(updates).data());
    }
  },
);

onEachDevice("weighted bincount errs no more than a plain loop may, and repeats its bits", async () => {
  for (const [dtype, unit] of [["float32", 2 ** -24], ["float64", 2 ** -53]]) {
    const random = new Random(2),
      length = 300,
      ids = Array.from({ length: 1500 }, () => random.between(0, length - 1));
    const weights = tensor(ids.map(() => (random.fraction() - 0.5) * 2 ** random.between(0, 40)), { dtype });
    const read = () => ints(ids).bincount({ length, weights }).data(),
      sums = await read(),
      terms = await weights.data();
    const exact = (value) => BigInt(value * 2 ** 200);
    sums.forEach((sum, bin) => {
      const own = [...terms.filter((_, i) => ids[i] === bin)];
      const error = Number(own.reduce((rest, term) => rest - exact(term), exact(sum))) * 2 ** -200;
      assert(Math.abs(error) <= own.length * unit * own.reduce((size, term) => size + Math.abs(term), 0));
    });
    assert.deepEqual(await read(), sums);
  }
});

onEachMode(
  "many float32 terms for each of many slots keep their special values and their bound",
  async () => {
    const random = new Random(3), least = 2 ** -149, most = 2 ** 128 - 2 ** 104, length = 2100, each = 40;
    const special = [
      [Infinity, -1],
      [-Infinity, 1],
      [Infinity, -Infinity],
      [NaN, 1],
      [],
      [0],
      [1, -1],
      [2 ** 40, -(2 ** 39), -(2 ** 39)],
      [least, least],
      [-most],
      [most, most],
      ...Array.from(
        { length: 277 },
        (_, i) => [Math.fround((i % 2 ? 1 : -1) * (2 - 2 ** -23) * 2 ** (i - 150))],
      ),
    ];
    const draw = (top) => Math.fround((random.fraction() - 0.5) * 2 ** (top - random.between(0, 30)));
    const groups = Array.from({ length }, (_, slot) => {
      const top = random.between(-90, 120);
      return Array.from({ length: each }, (_, i) => special[slot] ? special[slot][i] ?? -0 : draw(top));
    });
    const order = Array.from({ length: length * each }, (_, i) => [i % length, Math.floor(i / length)]);
    const ids = ints(order.map(([slot]) => slot)), terms = tensor(order.map(([slot, i]) => groups[slot][i]));
    const read = () => full([length], -0).scatterAdd(ids, terms).data(), sums = await read();
    groups.forEach((group, slot) => {
      const sum = group.reduce((a, b) => a + b, -0), size = group.reduce((a, b) => a + Math.abs(b), 0);
      if (special[slot]) assert.equal(sums[slot], Math.fround(sum), `${special[slot]}`);
      else assert(Math.abs(sums[slot] - sum) <= each * 2 ** -24 * size);
    });
    assert.deepEqual(await read(), sums);
  },
);

onEachMode("the largest terms of every exponent can all go to one slot", async () => {
  const count = 2 ** 17, indices = zeros([count], { dtype: "int32" });
  for (let exponent = -12; exponent < 12; exponent++) {
    const term = (exponent % 2 ? 1 : -1) * (2 - 2 ** -23) * 2 ** exponent;
    const sum = await zeros([2100]).scatterAdd(indices, term).slice(0).item();
    assert(Math.abs(sum / (term * count) - 1) <= count * 2 ** -24, `${sum} for ${term}`);
  }
});

onEachDevice("an index out of range is a RangeError, at the call or at the read", async () => {
  const refused = (op, call) =>
    assert.rejects(async () => await call().data(), new RegExp(`RangeError: Cannot run ${op}`));
  const cases = [["int32", [3, -4]], ["uint32", [2 ** 32 - 1]], ["int64", [
    2n ** 32n,
    -(2n ** 32n),
    2n ** 32n - 1n,
  ]], ["uint64", [2n ** 64n - 1n]]];
  for (const [dtype, values] of cases) {
    for (const value of values) {
      await refused("bincount", () => ints([value], dtype).bincount({ length: 3 }));
      await refused("scatterAdd", () => ints([0, 0, 0]).scatterAdd(ints([value], dtype), 1));
    }
  }
  await refused("bincount", () => ints([0, -1]).bincount({ length: 3 }));
  await refused("bincount", () => ints([0]).bincount({ length: 0 }));
  assert.deepEqual(await ints([0, 0, 0]).scatterAdd(ints([-3, 2], "int64"), 1).toArray(), [1, 0, 1]);
});

Deno.test("bincount and scatterAdd refuse bad arguments", () => {
  const x = tensor([1, 2], { device: "cpu" }), ids = x.astype("int32");
  assert.throws(() => bincount(ids), /TypeError: Cannot run bincount: the length option is required/);
  assert.throws(() => bincount(ids, { length: -1 }), RangeError);
  assert.throws(
    () => bincount(x, { length: 3 }),
    /TypeError: Cannot run bincount: the indices must be integers/,
  );
  assert.throws(() => bincount(ids, { length: 3, weights: [1, 2] }), TypeError);
  assert.throws(() => x.scatterAdd(ids.slice(":1"), x), /RangeError: Cannot run scatterAdd/);
  assert.throws(() => x.scatterAdd(ids, x, { axis: 1 }), /RangeError: Cannot run scatterAdd: axis 1/);
});
