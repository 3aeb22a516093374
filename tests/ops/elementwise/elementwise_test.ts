// How the elementwise ops take their arguments. Their values are pinned in tests/backends/reference/numpy.
import assert from "node:assert/strict";
import { add, allClose, clip, isClose, logicalAnd, memory, neg, tensor, where } from "../../../mod.ts";
import { callOp, OP_TABLE } from "../../support/op_table.ts";

const ELEMENTWISE = OP_TABLE.filter((row) => !row.family);
const int8 = (...values) => tensor(values, { dtype: "int8" });

function assertRefuses(name, kind, cause, call) {
  assert.throws(call, { name: kind.name, message: new RegExp(`^Cannot run ${name}: .*${cause}`) });
}

async function assertHolds(t, dtype, values) {
  assert.deepEqual([t.dtype, await t.toArray()], [dtype, values]);
}

Deno.test("each elementwise op names itself when it refuses an argument, and keeps nothing", () => {
  const good = int8(1, 2), longer = int8(1, 2, 3), disposed = int8(1);
  disposed.dispose();
  const before = memory();
  for (const { name, arity } of ELEMENTWISE) {
    const others = Array(arity - 1).fill(good);
    assertRefuses(name, TypeError, 'not "1"', () => callOp(name, ...others, "1"));
    assertRefuses(name, TypeError, "disposed", () => callOp(name, ...others, disposed));
    assertRefuses(name, TypeError, "unknown option", () => callOp(name, ...others, good, { out: good }));
    assertRefuses(name, TypeError, "tensor", () => callOp(name, ...Array(arity).fill(1)));
    if (arity > 1) assertRefuses(name, RangeError, "broadcast", () => callOp(name, ...others, longer));
  }
  assert.deepEqual(memory(), before);
});

Deno.test("a dtype that an op has no meaning in is refused with a way out", () => {
  assertRefuses("bitwiseAnd", TypeError, "float32; cast to an integer", () => int8(1).bitwiseAnd(0.5));
  assertRefuses("leftShift", TypeError, "bool; cast to an integer", () => tensor(true).leftShift(true));
  assertRefuses("neg", TypeError, "bool; cast to a numeric", () => tensor(true).neg());
});

Deno.test("where takes scalars anywhere, and any dtype as its condition", async () => {
  const condition = tensor([0, -0, NaN, 1e-45]), values = int8(1, 2, 3, 4);
  await assertHolds(where(condition, values, -1), "int8", [-1, -1, 3, 4]);
  await assertHolds(condition.where(0.5, values), "float32", [1, 2, 0.5, 0.5]);
  await assertHolds(condition.where(true, false), "bool", [false, false, true, true]);
  await assertHolds(where(0, 9, values), "int8", [1, 2, 3, 4]);
  assertRefuses("where", RangeError, "does not fit int8", () => where(condition, values, 128));
  assertRefuses("where", TypeError, "not undefined", () => where(condition, values));
});

Deno.test("clip promotes all three operands at once, and either bound may be missing", async () => {
  const values = tensor([0, 2, 200], { dtype: "uint8" });
  await assertHolds(values.clip(-1, 2.5), "float32", [0, 2, 2.5]);
  await assertHolds(values.clip(1), "uint8", [1, 2, 200]);
  await assertHolds(values.clip(undefined, int8(-1, 1, 1)), "int16", [-1, 1, 1]);
  await assertHolds(values.clip(null, null), "uint8", [0, 2, 200]);
  await assertHolds(clip(5, 1, values), "uint8", [0, 2, 5]);
  assertRefuses("clip", RangeError, "does not fit uint8", () => values.clip(null, 256));
});

Deno.test("the logical ops take a scalar by its own truth, not by what a dtype would make of it", async () => {
  for (const scalar of [1e-300, 256, NaN, 2n ** 70n]) {
    await assertHolds(logicalAnd(int8(0, 1), scalar), "bool", [false, true]);
  }
});

Deno.test("isClose scales by its second operand, and checks its options", async () => {
  await assertHolds(isClose(tensor([9, 11.5]), 10, { rtol: 0.1 }), "bool", [true, false]);
  await assertHolds(isClose(10, tensor([9, 11]), { rtol: 0.1 }), "bool", [false, true]);
  await assertHolds(int8(-128, 127).isClose(200, { atol: 80 }), "bool", [false, true]);
  await assertHolds(tensor([0.1], { dtype: "float16" }).allClose(0.1), "bool", true);
  await assertHolds(tensor([]).allClose(1), "bool", true);
  for (const op of [isClose, allClose]) {
    assertRefuses(op.name, TypeError, "rtol must be a number", () => op(int8(1), 1, { rtol: "1" }));
    assertRefuses(op.name, RangeError, "atol must be 0 or more", () => op(int8(1), 1, { atol: NaN }));
    assertRefuses(op.name, TypeError, "equalNaN must be", () => op(int8(1), 1, { equalNaN: 1 }));
    assertRefuses(op.name, TypeError, "unknown option", () => op(int8(1), 1, { equalNan: true }));
  }
});

Deno.test("a stray argument is refused, but an op can be a callback of map and reduce", async () => {
  const t = tensor([1.25]);
  assert.throws(() => t.round(2), {
    name: "TypeError",
    message: /round: it takes no further argument, but got 2/,
  });
  assert.throws(() => add(t, t, 2), { name: "TypeError", message: /add: it takes no further argument/ });
  assert.deepEqual(await [t, t].map(neg).reduce(add).toArray(), [-2.5]);
});
