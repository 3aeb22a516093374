import assert from "node:assert/strict";
import { arange, fuse, init, memory, scope, tensor, zeros } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

async function is(t, expected) {
  assert.deepEqual(await t.toArray(), expected);
}

onEachDevice("any scalar is placed exactly among integers", async () => {
  const bytes = tensor([0, 2, 2, 255], { dtype: "uint8" }), scalars = [-1, 0, 1.5, 2, 2.5, 255, 256n, NaN];
  const places = (side) => Promise.all(scalars.map((value) => bytes.searchsorted(value, { side }).item()));
  assert.deepEqual(await places("left"), [0, 0, 1, 1, 3, 3, 4, 4]);
  assert.deepEqual(await places("right"), [0, 1, 1, 3, 3, 4, 4, 4]);
  await is(arange(100_000).slice("::2").searchsorted(777), 389);
  await is(tensor([1, 2, NaN]).searchsorted(tensor(NaN, { device: "cpu" })), 2);
  await is(bytes.isin([2, 2.5, -1, 255n, NaN]), [false, true, true, true]);
  await is(bytes.isin(256, { invert: true }), [true, true, true, true]);
  await is(tensor([true, false]).isin([1, 2]), [true, false]);
  await is(tensor([0.1, -0, NaN]).isin([0.1, 0, NaN]), [true, true, false]);
});

onEachDevice("empty tensors sort, and have no quantiles", async () => {
  const none = zeros([2, 0]), some = tensor([3, 1]);
  await is(none.sort(), [[], []]);
  await is(some.topk(0).indices, []);
  await is(zeros([0]).searchsorted(some), [0, 0]);
  await is(some.isin(none), [false, false]);
  await is(none.median(1), [NaN, NaN]);
  await is(none.median(0), []);
  await is(some.quantile([]), []);
  const { values, inverseIndices, counts } = await none.uniqueAll();
  assert.deepEqual([values.shape, inverseIndices.shape, counts.shape], [[0], [2, 0], [0]]);
  await is(await tensor(7).unique(), [7]);
});

onEachDevice("quantiles survive infinities and overflow", async () => {
  const big = 2 ** 127;
  await is(tensor([1, 2, Infinity]).quantile([0.25, 0.5, 0.75, 1]), [1.5, 2, Infinity, Infinity]);
  await is(tensor([-big, big]).quantile([0.5, 0.75]), [0, big / 2]);
  await is(tensor([big, big]).median(), big);
});

onEachDevice("a quantile of integers is rounded once", async () => {
  const t = tensor([-(2 ** 24) - 1, 2 ** 24], { dtype: "int32" });
  await is(t.median(), -0.5);
  await is(t.quantile([0.5]), [-0.5]);
  await is(tensor([-16384, 16384], { dtype: "int16" }).quantile(0.5 + 2 ** -30), 2 ** -15);
});

onEachDevice("sorting works inside fuse, and leaves only its results behind", async () => {
  const t = tensor([[4, 1, 3], [2, 2, 9]]), before = memory().live;
  await scope(async () => {
    const { values, indices } = fuse((x) => x.neg().topk(2))(t);
    await is(values, [[-1, -3], [-2, -2]]);
    await is(indices, [[1, 2], [0, 1]]);
    await is(fuse((x) => x.quantile([0.25], 1).add(x.median()))(t), [[4.5, 4.5]]);
  });
  // The scope ends, and frees the input, before the result is ready.
  const { pending } = scope(() => ({ pending: t.add(1).uniqueAll() }));
  const parts = await pending;
  await is(parts.inverseIndices, [[3, 0, 2], [1, 1, 4]]);
  for (const part of Object.values(parts)) part.dispose();
  assert.equal(memory().live, before);
});

Deno.test("bad arguments to the sorting ops name the op and the cause", async () => {
  await init("cpu");
  const t = tensor([[1, 2, 3]]), row = t.slice(0);
  for (
    const [call, message] of [
      [() => tensor(1).sort(), /RangeError: Cannot run sort: axis -1 is out of range/],
      [() => t.argsort({ descending: 1 }), /TypeError: Cannot run argsort: descending must be/],
      [() => t.topk(4), /RangeError: Cannot run topk: k must be from 0 to 3/],
      [() => t.topk(1, { descending: true }), /TypeError: Cannot run topk: unknown option/],
      [() => t.searchsorted(1), /RangeError: Cannot run searchsorted: .* one axis/],
      [() => row.searchsorted(1, { side: "up" }), /RangeError: Cannot run searchsorted: side/],
      [() => row.searchsorted(1, { sorter: t }), /RangeError: Cannot run searchsorted: the sorter/],
      [() => row.searchsorted(1, { sorter: row }), /TypeError: Cannot run searchsorted: the indices/],
      [() => t.isin(["1"]), /TypeError: Cannot run isin: a list must hold/],
      [() => t.quantile(50), /RangeError: Cannot run quantile: q must be from 0 to 1/],
      [() => t.quantile(0.5, { method: "toString" }), /RangeError: Cannot run quantile: .* not a method/],
      [() => fuse((x) => x.unique())(t), /TypeError: Cannot run unique: a fused function/],
    ]
  ) assert.throws(call, message);
});
