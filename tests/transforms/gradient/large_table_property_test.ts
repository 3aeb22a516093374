// The gradient of picking a few rows from a large table, which has a path of its own.
import assert from "node:assert/strict";
import { fuse, grad, tensor, vmap, zeros } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { Random } from "../../support/random.ts";

const COUNT = 12;
/** Each has 2^20 elements or a few more. The axis is in the middle. */
const TABLES = [[1, 4099, 256], [4, 2 ** 15, 8], [1, 2 ** 20 + 1, 1], [2 ** 14, 64, 1]];

const gradient = grad((table, ids, weights) => table.take(ids, { axis: 1 }).mul(weights).sum());

/** Both ends, and a few other rows, each named several times and from either end. */
function drawIds(random, length) {
  const rows = [0, length - 1, ...[1, 2, 3].map(() => random.between(0, length - 1))];
  return Array.from(
    { length: COUNT },
    (_, i) => (rows[i] ?? random.pick(rows)) - (random.oneIn(2) ? length : 0),
  )
    .map((id) => [random.word(), id]).sort(([a], [b]) => a - b).map(([, id]) => id);
}

/** Whole weights have one sum in any order. */
const drawWeights = (random) => Array.from({ length: COUNT }, () => random.between(1, 99));

function assertTotals(actual, [outer, length, inner], ids, weights) {
  const rows = new Float32Array(length);
  ids.forEach((id, i) => rows[(id + length) % length] += weights[i]);
  assert.equal(actual.length, outer * length * inner);
  const wrong = actual.findIndex((value, at) => !Object.is(value, rows[Math.floor(at / inner) % length]));
  assert.equal(wrong, -1, `element ${wrong} is ${actual[wrong]}, with ids ${ids} and weights ${weights}`);
}

const tableOn = (device, shape) => zeros([], { device }).broadcastTo(shape);
const weightsOn = (device, weights) => tensor(weights, { device }).expandDims(-1);

onEachDevice("a large table gets the sum of each row's cotangents", async (device) => {
  const random = new Random(SEED);
  for (let run = 0; run < 2 * RUNS; run++) {
    const shape = TABLES[(SEED + run) % TABLES.length],
      ids = drawIds(random, shape[1]),
      weights = drawWeights(random);
    const indices = tensor(ids, { dtype: random.pick(["int32", "int64"]), device });
    using result = (run % 2 ? fuse(gradient) : gradient)(
      tableOn(device, shape),
      indices,
      weightsOn(device, weights),
    );
    assertTotals(await result.data(), shape, ids, weights);
  }
});

onEachDevice("a large table gets each entry's own sums under vmap", async (device) => {
  const random = new Random(SEED), [shape] = TABLES, weights = [drawWeights(random), drawWeights(random)];
  const ids = weights.map(() => drawIds(random, shape[1]));
  for (const shared of [false, true]) {
    using result = vmap(gradient, { inAxes: [null, shared ? null : 0, 0] })(
      tableOn(device, shape),
      tensor(shared ? ids[0] : ids, { dtype: "int32", device }),
      weightsOn(device, weights),
    );
    const data = await result.data(), size = data.length / 2;
    for (const entry of [0, 1]) {
      assertTotals(
        data.subarray(entry * size, (entry + 1) * size),
        shape,
        ids[shared ? 0 : entry],
        weights[entry],
      );
    }
  }
});

onEachDevice("an index outside a large table is an error of its gradient", async (device) => {
  const [shape] = TABLES, table = tableOn(device, shape), weights = weightsOn(device, Array(COUNT).fill(1));
  const good = drawIds(new Random(SEED), shape[1]), on = (ids) => tensor(ids, { dtype: "int32", device });
  // Fused, nothing reads the rows that were taken, so only the backward pass can notice.
  for (
    const [bad, fn] of [[shape[1], gradient], [-shape[1] - 1, fuse(gradient)], [shape[1], fuse(gradient)]]
  ) {
    await assert.rejects(async () => await fn(table, on(good.with(3, bad)), weights).data(), RangeError);
  }
  const each = fuse(vmap(gradient, { inAxes: [null, 0, null] }));
  await assert.rejects(
    async () => await each(table, on([good.with(3, shape[1]), good]), weights).data(),
    RangeError,
  );
});

onEachDevice("the gradient of a large table has the same bits twice", async (device) => {
  const random = new Random(SEED),
    [shape] = TABLES,
    ids = tensor(drawIds(random, shape[1]), { dtype: "int32", device });
  // The sum of such weights depends on their order.
  const weights = weightsOn(device, drawWeights(random).map((weight) => random.sign() * 1.1 ** weight));
  const [first, second] = await Promise.all(
    [1, 2].map(() => gradient(tableOn(device, shape), ids, weights).bytes()),
  );
  assert.ok(first.some((byte) => byte !== 0));
  assert.equal(first.findIndex((byte, i) => byte !== second[i]), -1);
});
