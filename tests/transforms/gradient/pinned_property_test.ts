// Single points at which a rule was once wrong, and which random programs seldom meet.
import assert from "node:assert/strict";
import { grad, tensor } from "../../../mod.ts";
import { onEachDevice } from "../../support/each_backend.ts";

onEachDevice("the slope of a power by its base changes with an exponent of 0", async (device) => {
  const byBase = grad((x, y) => x.pow(y).sum()), y = tensor(0, { device });
  assert.deepEqual(await byBase(tensor([0, 4, NaN], { device }), y).toArray(), [0, 0, 0]);
  const mixed = await grad((y) => byBase(tensor(4, { device }), y))(y).item();
  assert.ok(Math.abs(mixed - 0.25) <= 2 ** -23, `${mixed}`);
});

onEachDevice("the slope of fmod by its divisor counts the times that it fits", async (device) => {
  // 0.1 is a little more than a tenth, and yet the quotient rounds to 10.
  const byDivisor = grad((y) => tensor([1, -1], { device }).fmod(y).sum());
  assert.deepEqual(await byDivisor(tensor([0.1, 0.1], { device })).toArray(), [-9, 9]);
});
