import assert from "node:assert/strict";
import { dot, fuse, matmul, memory, norm, outer, tensor, tensordot, vecdot } from "../../../mod.ts";
import { assertNear } from "../../support/assert_near.ts";
import { onEachDevice } from "../../support/each_backend.ts";

const filled = (value, shape, dtype = "float32") => tensor([value], { dtype }).broadcastTo(shape);

onEachDevice("a very long inner axis loses no term", async () => {
  await assertNear(filled(1, [1, 700_000]).matmul(filled(1, [700_000, 1])), 700_000, 0);
  await assertNear(filled(2, [8, 1e6]).matmul(filled(1, [1e6, 8])), 2e6, 0);
});

onEachDevice("16-bit floats are summed in float32", async () => {
  await assertNear(filled(1, [5, 4096], "bfloat16").matmul(filled(1, [4096, 5], "bfloat16")), 4096, 0);
  const large = tensor([300, 300, 1], { dtype: "float16" });
  assert.equal(await large.dot(tensor([300, -300, 7], { dtype: "float16" })).item(), 7);
});

onEachDevice("a NaN beside the operands stays out of the product, and one inside gets in", async () => {
  const values = Array.from({ length: 64 }, (_, i) => i % 8 > 4 || i >= 40 || i === 0 ? NaN : 1);
  const corner = tensor(values, { shape: [8, 8] }).slice(":5", ":5");
  const expected = Array.from({ length: 25 }, (_, i) => i < 5 || i % 5 === 0 ? NaN : 5);
  assert.deepEqual([...await corner.matmul(corner).data()], expected);
});

onEachDevice("an empty inner axis gives zeros, and an empty outer one nothing", async () => {
  assert.deepEqual(await filled(1, [2, 0]).matmul(filled(1, [0, 1])).toArray(), [[0], [0]]);
  assert.deepEqual(filled(1, [0, 2, 3]).matmul(filled(1, [3])).shape, [0, 2]);
  assert.equal(await filled(1, [0]).norm({ ord: Infinity }).item(), 0);
});

onEachDevice("products work inside fuse, with mixed dtypes, and leave nothing behind", async () => {
  const a = tensor([[1, 2], [3, 4]], { dtype: "int8" }), b = tensor([[1, 0], [0.5, 1]], { dtype: "float16" });
  for (const options of [{}, { half: "wide" }]) {
    const before = memory().live,
      result = fuse((x, y) => x.add(1).matmul(y.transpose()).mul(2), options)(a, b);
    assert.deepEqual([result.dtype, await result.toArray()], ["float16", [[4, 8], [8, 14]]]);
    result.dispose();
    assert.deepEqual(memory().live, before);
  }
});

onEachDevice("norms of 16-bit floats do not overflow on the way", async () => {
  await assertNear(tensor([30000, -40000], { dtype: "float16" }).norm(), 50000, 2 ** -10);
  await assertNear(tensor([3 * 2 ** 100, 4 * 2 ** 100], { dtype: "bfloat16" }).norm(), 5 * 2 ** 100, 0);
  await assertNear(tensor([40000, 1], { dtype: "float16" }).norm({ ord: 12 }), 40000, 0);
});

Deno.test("bad operands and options are refused by name", () => {
  const v = filled(1, [3]), m = filled(1, [2, 3]), huge = filled(1, [2 ** 16, 1]);
  const refusals = [
    [() => matmul(m, m), "RangeError", /matmul: shapes \[2, 3\] and \[2, 3\] do not fit/],
    [() => matmul(tensor(1), v), "RangeError", /matmul: each operand needs an axis/],
    [() => matmul(filled(1, [2, 1, 1]), filled(1, [3, 1, 1])), "RangeError", /matmul: .* do not broadcast/],
    [() => matmul(huge, huge.transpose()), "RangeError", /matmul: .* past the limit/],
    [() => matmul(v, [1, 2, 3]), "TypeError", /matmul/],
    [() => matmul(v, v, { axis: 0 }), "TypeError", /matmul: unknown option/],
    [() => dot(v.astype("uint64"), v.astype("int8")), "TypeError", /dot: no integer dtype holds/],
    [() => dot(v, m), "RangeError", /dot: .* length 3 would meet length 2/],
    [() => outer(huge, huge), "RangeError", /outer: .* past the limit/],
    [() => tensordot(m, v), "RangeError", /tensordot: .* cannot meet in 2 axes/],
    [() => tensordot(m, m, { axes: [[0, 1], [0]] }), "RangeError", /tensordot: .* do not pair up/],
    [() => tensordot(m, m, { axes: "1" }), "TypeError", /tensordot: axes must be/],
    [() => vecdot(m, v, 0), "RangeError", /vecdot: .* length 2 would meet length 3/],
    [() => norm(m, { ord: 2 }), "RangeError", /norm: there is no norm of order 2 over 2 axes/],
    [() => norm(v, { ord: "fro" }), "RangeError", /norm: there is no norm of order "fro"/],
    [() => norm(m, 1), "TypeError", /norm: a bare number is ambiguous/],
    [() => norm(v, { ord: NaN }), "RangeError", /norm: ord must not be NaN/],
    [() => norm(v, { ord: "nuc" }), "TypeError", /norm: ord must be/],
  ];
  for (const [call, name, message] of refusals) assert.throws(call, { name, message });
});
