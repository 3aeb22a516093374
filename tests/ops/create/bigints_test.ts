// A bigint never passes through a double on its way into a tensor.
import assert from "node:assert/strict";
import { arange, full, linspace, random, tensor, where } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

const ODD = 2n ** 53n + 1n, MIN = -(2n ** 63n), MAX = 2n ** 63n - 1n;
/** Just above a tie between two float32 values. As a double it is the tie, and then rounds down. */
const PAST_TIE = 2n ** 60n + 2n ** 36n + 1n, ROUNDED_ONCE = 2 ** 60 + 2 ** 37;

function floors(start, stop, count, gaps) {
  return Array.from({ length: count }, (_, i) => {
    const scaled = (stop - start) * BigInt(i);
    return start + (scaled - (scaled % gaps + gaps) % gaps) / gaps;
  });
}

onEachDevice("linspace of bigints gives the floors of the true values", async () => {
  const cases = [
    [0n, ODD, 2, "int64"],
    [MIN, MAX, 1001, "int64"],
    [MAX, MIN, 8, "int64"],
    [ODD + 5n, ODD, 12, "int64"],
    [2n ** 64n - 1n, 3n, 7, "uint64"],
    [ODD, 0n, 1, "int64"],
    [0n, 2n ** 70n, 0, "int64"],
  ];
  for (const [start, stop, count, dtype] of cases) {
    for (const endpoint of [true, false]) {
      const gaps = BigInt(Math.max(1, count - Number(endpoint)));
      const got = await linspace(start, stop, count, { dtype, endpoint }).toArray();
      assert.deepEqual(got, floors(start, stop, count, gaps), `${start} to ${stop} in ${count}`);
    }
  }
  assert.deepEqual(await linspace(-5n, 4, 7, { dtype: "int8" }).toArray(), [-5, -4, -2, -1, 1, 2, 4]);
  assert.deepEqual(await linspace(-0.5, ODD, 3, { dtype: "int64" }).toArray(), [-1n, 2n ** 52n, ODD]);
  assert.deepEqual(await linspace(0n, 2n ** 63n, 2, { dtype: "int64", endpoint: false }).toArray(), [
    0n,
    2n ** 62n,
  ]);
  assert.throws(() => linspace(0n, 2n ** 63n, 2, { dtype: "int64" }), /linspace: .* does not fit int64/);
  assert.throws(() => linspace(-0.5, 1n, 2, { dtype: "uint8" }), /linspace: -1n does not fit uint8/);
});

onEachDevice("ranges of floats round a bigint once", async () => {
  assert.deepEqual(await linspace(0n, 1n, 3).toArray(), [0, 0.5, 1]);
  assert.deepEqual(await linspace(-PAST_TIE, PAST_TIE, 3).toArray(), [-ROUNDED_ONCE, 0, ROUNDED_ONCE]);
  assert.deepEqual(await linspace(PAST_TIE, PAST_TIE + 2n, 3).toArray(), Array(3).fill(ROUNDED_ONCE));
  assert.deepEqual(await arange(PAST_TIE, PAST_TIE + 1n, { dtype: "float32" }).toArray(), [ROUNDED_ONCE]);
  const dtype = "float64", even = 2 ** 53;
  assert.deepEqual(await arange(ODD, ODD + 3n, { dtype }).toArray(), [even, even + 2, even + 4]);
  assert.deepEqual(await arange(ODD, ODD + 1n, 0.5, { dtype }).toArray(), [even, even + 2]);
  assert.deepEqual(await arange(2n ** 70n, 2n ** 70n + 2n, { dtype }).toArray(), [2 ** 70, 2 ** 70]);
});

onEachDevice("every other op that takes a bigint keeps it", async () => {
  const t = tensor([0n]), odd = tensor([ODD]);
  const made = [
    full(1, ODD),
    t.fullLike(ODD),
    arange(ODD, ODD + 1n),
    t.pad([1, 0], { value: ODD }).slice(":1"),
    t.with(0, ODD),
    t.diff({ append: ODD }),
    t.clip(ODD),
    t.scatterAdd(t, ODD),
    where(t, 0n, ODD),
    random.integers([1], { seed: 1, low: ODD, high: ODD + 1n }),
  ];
  for (const [i, each] of made.entries()) assert.deepEqual(await each.toArray(), [ODD], `case ${i}`);
  assert.deepEqual(await odd.isin([ODD - 1n]).toArray(), [false]);
  assert.equal(await odd.searchsorted(ODD - 1n, { side: "right" }).item(), 0);
  const floats = [full(1, PAST_TIE, { dtype: "float32" }), tensor([0]).pad([1, 0], { value: PAST_TIE })];
  for (const each of floats) assert.equal((await each.toArray())[0], ROUNDED_ONCE);
});
