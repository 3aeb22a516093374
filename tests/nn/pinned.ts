// PyTorch's values, and the inputs that make_pytorch_values.py gave it.
import assert from "node:assert/strict";
import { tensor } from "../../mod.ts";

export const PINNED = JSON.parse(Deno.readTextFileSync(new URL("pytorch_values.json", import.meta.url)));

/** Multiples of 1/16 below 2 in size, which every float dtype holds. */
export function wave(shape, seed, dtype = "float32") {
  const length = shape.reduce((a, b) => a * b, 1);
  const values = Array.from({ length }, (_, i) => ((i * (i + 7) + seed * 13) % 61 - 30) / 16);
  return tensor(values, { dtype }).reshape(shape);
}

/** `tolerance` is a share of the largest value, or of 1 if that is less. */
export async function assertClose(t, wanted, tolerance, what = "the result") {
  const got = await t.astype("float64").data(), bound = tolerance * Math.max(1, ...wanted.map(Math.abs));
  assert.equal(got.length, wanted.length, what);
  const at = wanted.findIndex((x, i) => !(Math.abs(x - got[i]) <= bound));
  assert.equal(at, -1, `${what} has ${got[at]} at ${at}, not ${wanted[at]}`);
}
