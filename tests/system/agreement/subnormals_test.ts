// With its optimiser on, as users have it, Mesa 26.2's llvmpipe turns a test of a float's bits into a comparison
// of floats, and so takes a subnormal for zero.
import "../../support/driver_defaults.ts";
import assert from "node:assert/strict";
import { fuse, tensor } from "../../../mod.ts";
import { assertSameAsReference } from "../../support/check.ts";
import { testEachBackend } from "../../support/each_backend.ts";

const LEAST = { bfloat16: 2 ** -133, float32: 2 ** -149, float64: 2 ** -1074 };

const usesOfZero = fuse((x, y) => {
  const rest = x.remainder(y);
  return [rest, x.floorDivide(y), rest.sign(), rest.astype("bool"), x.neg().abs().neg().log().isNaN()];
});

for (const portable of [false, true]) {
  testEachBackend(`a subnormal is not taken for zero${portable ? ", portable" : ""}`, async (tested) => {
    await tested.use({ portable });
    using x = tensor([-LEAST.float32, LEAST.float32, 0]);
    assert.deepEqual(await x.floorDivide(7).toArray(), [-1, 0, 0]);
    assert.deepEqual(await x.remainder(7).toArray(), [7, LEAST.float32, 0]);
    assert.deepEqual(await x.log().isNaN().toArray(), [true, false, false]);
  });
}

for (const [dtype, least] of Object.entries(LEAST)) {
  testEachBackend(`subnormals of ${dtype} pass through a fused kernel`, async (tested) => {
    const values = [0, least, 5 * least, 7, Infinity].flatMap((value) => [value, -value]);
    const pairs = [values.flatMap((x) => values.map(() => x)), values.flatMap(() => values)];
    const onDevice = (device) => usesOfZero(...pairs.map((side) => tensor(side, { dtype, device })));
    await assertSameAsReference(await tested.use(), onDevice);
  });
}
