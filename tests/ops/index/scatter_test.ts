import assert from "node:assert/strict";
import { arange, compile, full, grad, memory, ones, tensor, vmap, zeros } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { Random } from "../../support/random.ts";

const ints = (values, dtype = "int32") => tensor(values, { dtype });

const STEPS = {
  set: (_, update) => update,
  mul: (old, update) => old * update,
  min: (old, update) => update < old ? update : old,
  max: (old, update) => update > old ? update : old,
};

onEachDevice("scatter equals a loop for one hot key, for many keys and for both at once", async () => {
  const count = 40_003, random = new Random(1);
  // Few high words, so that the low ones decide. Odd factors keep a product from vanishing.
  const updates = BigInt64Array.from(
    { length: count },
    () => BigInt(random.between(-2, 2)) << 32n | BigInt(random.word()) | 1n,
  );
  const keys = [[3, () => 2], [50_000, () => random.between(0, 49_999)], [50_000, (i) => i % 2 ? 1024 : i]];
  for (const [length, keyAt] of keys) {
    const ids = Int32Array.from({ length: count }, (_, i) => keyAt(i));
    for (const [combine, step] of Object.entries(STEPS)) {
      const expected = new BigInt64Array(length).fill(3n);
      ids.forEach((id, i) => expected[id] = step(expected[id], updates[i]));
      assert.deepEqual(
        await full([length], 3n).scatter(tensor(ids), tensor(updates), { combine }).data(),
        expected,
      );
    }
  }
});

onEachDevice("the extremes pass NaN on, keep subnormals, and put +0 above -0", async () => {
  for (const [dtype, tiny] of [["float16", 2 ** -24], ["float32", 2 ** -149], ["float64", 2 ** -1074]]) {
    const values = [NaN, -Infinity, -1, -tiny, -0, 0, tiny, Infinity], line = tensor(values, { dtype });
    // The negation also gives a NaN with its sign set.
    const each = line.neg(), pairs = line.expandDims(1).broadcastTo([8, 8]);
    for (const name of ["min", "max"]) {
      const expected = values.map((a) => values.map((b) => Math[name](a, -b)));
      assert.deepEqual(await pairs.scatter(arange(8), each, { axis: 1, combine: name }).toArray(), expected);
    }
  }
  assert.deepEqual(await tensor([-0, 0, -0, NaN, 1]).cummax().toArray(), [-0, 0, 0, NaN, NaN]);
  assert.deepEqual(await tensor([0, -0, 0, NaN, -1]).cummin().toArray(), [0, -0, -0, NaN, NaN]);
});

onEachDevice("an index out of range is a RangeError that names the op and the length", async () => {
  const refused = (op, call) =>
    assert.rejects(async () => await call().data(), RegExp(`RangeError: Cannot run ${op}: .*length 3`));
  for (const bad of [ints([0, 3]), ints([-4, 0]), ints([1n, 2n ** 32n], "int64")]) {
    for (const combine of Object.keys(STEPS)) {
      await refused("scatter", () => zeros([3]).scatter(bad, 1, { combine }));
    }
    await refused("putAlongAxis", () => zeros([3]).putAlongAxis(bad, 1));
    // The place in the flattened tensor would be in range.
    await refused("slice", () => zeros([4, 3]).slice(ints([1, 1]), bad));
    await refused("with", () => zeros([4, 3]).with([ints([1, 1]), bad], 1));
  }
});

onEachDevice("no index changes nothing, and compiled scatters follow their arguments", async () => {
  for (const combine of Object.keys(STEPS)) {
    assert.deepEqual(await tensor([1, 2]).scatter(ints([]), 5, { combine }).toArray(), [1, 2]);
    using step = compile((t, ids) => t.scatter(ids, tensor([3, 1]), { combine }), { donate: [0] });
    for (const id of [0, 1, 0]) {
      const expected = [2, 2].with(id, [3, 1].reduce(STEPS[combine], 2));
      assert.deepEqual(await step(tensor([2, 2]), ints([id, id])).toArray(), expected);
    }
  }
});

Deno.test("gradients at ties and zeros are PyTorch's", async () => {
  const ids = ints([0, 0, 1, 1, 2, 2]);
  const slopes = (combine, target, updates) =>
    Promise.all(
      grad((t, u) => t.scatter(ids, u, { combine }).sum(), { argnums: [0, 1] })(
        tensor(target),
        tensor(updates),
      )
        .map((slope) => slope.toArray()),
    );
  assert.deepEqual(await slopes("set", [1, 1, 1, 1], [2, 2, 3, 4, 6, 5]), [[0, 0, 0, 1], [0, 1, 0, 1, 0, 1]]);
  assert.deepEqual(await slopes("max", [1, 4, 9, 1], [2, 2, 3, 4, 6, 5]), [[0, 0.5, 1, 1], [
    0.5,
    0.5,
    0,
    0.5,
    0,
    0,
  ]]);
  assert.deepEqual(await slopes("mul", [2, 2, 0, 1], [0, 3, 0, 0, 4, 5]), [[0, 0, 20, 1], [
    6,
    0,
    0,
    0,
    0,
    0,
  ]]);
  assert.deepEqual(await grad((x) => x.cummax().sum())(tensor([1, 3, 2, 3, 0])).toArray(), [1, 2, 0, 2, 0]);
  const mixed = grad((u) =>
    grad((u) => ones([1]).scatter(ints([0, 0, 0]), u, { combine: "mul" }).sum())(u).slice(0)
  );
  assert.deepEqual(await mixed(tensor([0, 0, 3])).toArray(), [0, 3, 0]);
});

Deno.test("tensor specs mix with windows, take a batch, and leave nothing behind", async () => {
  const x = arange(12).reshape([3, 4]), rows = ints([2, 0]), window = { start: ints(1), length: 2 };
  const { live } = memory();
  {
    using picked = x.slice(rows, window), replaced = x.with([rows, window], 0);
    assert.deepEqual(await picked.toArray(), [[9, 10], [1, 2]]);
    assert.deepEqual(await replaced.toArray(), [[0, 0, 0, 3], [4, 5, 6, 7], [8, 0, 0, 11]]);
  }
  assert.equal(memory().live, live);
  assert.deepEqual(await vmap((row) => x.slice(row, row))(rows).toArray(), [10, 0]);
});

Deno.test("bad arguments are refused", () => {
  const x = zeros([2, 3]), ids = ints([0, 1]);
  for (
    const [call, message] of [
      [() => x.scatter(ids, 1, { combine: "mean" }), /Cannot run scatter: .*combine.*"mean"/],
      [() => x.scatterAdd(ids, 1, { combine: "max" }), /TypeError: Cannot run scatterAdd: unknown option/],
      [() => x.scatter(tensor([0]), 1), /TypeError: Cannot run scatter: the indices must be integers/],
      [
        () => x.scatter(ids, ones([3, 3])),
        /RangeError: Cannot run scatter: shape \[3, 3\] does not broadcast/,
      ],
      [() => zeros([0]).scatter(ids, 1), /RangeError: Cannot run scatter: .*length 0/],
      [() => x.putAlongAxis(ids, 1), /RangeError: Cannot run putAlongAxis: .*as many axes/],
      [() => ids.putAlongAxis(ids, 0.5), /RangeError: Cannot run putAlongAxis/],
      [() => ids.with(ids, 2 ** 31), /RangeError: Cannot run with/],
      [() => x.slice(x.gt(0)), /TypeError: Cannot run slice: .*not bool; for a mask use maskedSelect/],
      [() => x.slice(ids, ints([0, 1, 2])), /RangeError: Cannot run slice: .*broadcast/],
      [() => x.slice(ids, ids, ids), /RangeError: Cannot run slice: 3 indices are too many/],
      [() => x.with(ids, ones([3, 3])), /RangeError: Cannot run with: .*broadcast/],
      [() => x.cummax({ includeInitial: true }), /TypeError: Cannot run cummax: unknown option/],
    ]
  ) assert.throws(call, message);
});
