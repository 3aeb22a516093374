// The reference's kernels take short cuts for speed. Here they meet JavaScript's own operators.
import assert from "node:assert/strict";
import { init, memory, tensor } from "../../../mod.ts";

await init("reference");

/** Checks ops on every pair of values, as a column against a row and as a row against each scalar. */
async function checkPairs(values, ops) {
  const row = tensor(values), column = row.reshape([-1, 1]), list = [...values];
  for (const [op, expectedOf] of Object.entries(ops)) {
    const expected = list.map((a) => list.map((b) => expectedOf(a, b)));
    const actual = await column[op](row).toArray();
    list.forEach((a, i) => assert.deepEqual(actual[i], expected[i], `${op} of ${a}`));
    for (const [j, b] of list.entries()) {
      assert.deepEqual(await row[op](b).toArray(), expected.map((results) => results[j]), `${op} by ${b}`);
    }
  }
}

const EDGES = [0n, 1n, 31n, 32n, 53n, 61n, 62n, 63n].map((bits) => 1n << bits)
  .concat(7n, 3_600_000_000_000n, 1_700_000_000_123_456_789n, 2n ** 63n - 2n ** 32n)
  .flatMap((x) => [x - 1n, x, x + 1n, 1n - x, -x, -1n - x]);

for (const Values of [BigInt64Array, BigUint64Array]) {
  Deno.test(`the reference divides and compares the edges of a ${Values.name} as bigints do`, async () => {
    const remainder = (a, b) => b === 0n ? 0n : (a % b + b) % b;
    await checkPairs(Values.from(EDGES), {
      floorDivide: (a, b) => b === 0n ? 0n : Values.of((a - remainder(a, b)) / b)[0],
      remainder,
      fmod: (a, b) => b === 0n ? 0n : a % b,
      eq: (a, b) => a === b,
      lt: (a, b) => a < b,
      ge: (a, b) => a >= b,
      maximum: (a, b) => a > b ? a : b,
    });
  });
}

Deno.test("the reference's float fmod is exact for quotients near whole numbers, at every scale", async () => {
  const near = [0.1, 1, 2 - 2 ** -52, 1 + 2 ** -27, Math.PI].flatMap((x) =>
    [1, 3, 2 ** 26 - 1, 2 ** 26 + 1].flatMap((n) => [x * n, -x * n * (1 - 2 ** -53), x * n * (1 + 2 ** -52)])
  );
  for (const scale of [1, 2 ** -1070, 2 ** -1030, 2 ** 970, 2 ** 996]) {
    const values = Float64Array.of(0, -0, Infinity, NaN, Number.MAX_VALUE, ...near.map((x) => x * scale));
    await checkPairs(values, { fmod: (a, b) => a % b });
  }
});

Deno.test("a broadcast operand of another dtype is cast without its repeats", async () => {
  const shape = [2 ** 10, 2 ** 7], floats = tensor([0.5]).broadcastTo(shape);
  const integers = tensor(Int32Array.from({ length: 2 ** 7 }, (_, i) => i)).broadcastTo(shape);
  const before = memory("reference").pooled;
  const sum = integers.add(floats);
  // A cast at full size would have gone to the pool.
  assert.ok(memory("reference").pooled <= before);
  assert.deepEqual(await sum.slice(-1, "-2:").toArray(), [126.5, 127.5]);
});
