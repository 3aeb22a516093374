import assert from "node:assert/strict";
import type { Tensor } from "../../mod.ts";

/** Every element is within `relative` of `expected`. */
export async function assertNear(t: Tensor, expected: number, relative: number): Promise<void> {
  for (const value of await t.data()) {
    assert(
      Math.abs(Number(value) - expected) <= relative * Math.abs(expected),
      `${value} is not ${expected}`,
    );
  }
}
