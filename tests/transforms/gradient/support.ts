import assert from "node:assert/strict";
import { init, memory, scope, tree } from "../../../mod.ts";

/** A tree with each tensor's values in its place. */
export async function valuesOf(value) {
  const arrays = await Promise.all(tree.leaves(value).map((t) => t.toArray()));
  return tree.map(() => arrays.shift(), value);
}

/** Zeros count as equal, whatever their signs. */
export async function assertValues(actual, expected) {
  const plain = (x) =>
    JSON.stringify(x, (_, item) => typeof item === "number" || typeof item === "bigint" ? `${item}` : item);
  assert.equal(plain(await valuesOf(actual)), plain(expected));
}

/** Checks that `call` leaves no more than it returns, also if it throws. */
export function assertLeavesNothing(call) {
  const before = memory().live;
  try {
    tree.dispose(call());
  } finally {
    assert.equal(memory().live, before);
  }
}

/** A test on the CPU, in a scope. */
export function scopedTest(name, body) {
  Deno.test(name, () => init("cpu").then(() => scope(body)));
}
