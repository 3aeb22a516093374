// Compares a layer, and its gradients, with the same thing written out in other ops on the reference.
import assert from "node:assert/strict";
import { random, scope, vjp } from "../../mod.ts";

/** Small whole numbers, whose sums of products are exact in any order. */
export function wholes(shape, seed, dtype = "float32") {
  return random.integers(shape, { seed, low: -2, high: 3, device: "reference" }).astype(dtype);
}

export function normals(shape, seed, dtype = "float32") {
  return random.normal(shape, { seed, device: "reference" }).astype(dtype);
}

/** The result, and then the gradient by each operand. */
function withGradients(fn, operands) {
  const [result, pullback] = vjp(fn, ...operands);
  return [
    result,
    ...pullback(
      random.integers(result.shape, { seed: 9, low: -1, high: 2, device: result.device }).astype(
        result.dtype,
      ),
    ),
  ];
}

/** The operands are on the reference. `tolerance` is a share of the largest value. */
export function assertMatches(device, layer, definition, operands, tolerance = 0) {
  return scope(async () => {
    const expected = withGradients(definition, operands.map((t) => t.astype("float64")));
    const actual = withGradients(layer, await Promise.all(operands.map((t) => t.to(device))));
    for (const [i, t] of actual.entries()) {
      const what = i === 0 ? "the result" : `the gradient by operand ${i - 1}`;
      assert.deepEqual(t.shape, expected[i].shape, what);
      const [got, wanted] = await Promise.all([t.data(), expected[i].astype(t.dtype).data()]);
      const bound = tolerance * wanted.reduce((most, x) => Math.max(most, Math.abs(x)), 1);
      const at = wanted.findIndex((x, j) => !(Math.abs(x - got[j]) <= bound));
      assert.equal(at, -1, `${what} has ${got[at]} at ${at}, not ${wanted[at]}`);
    }
  });
}
