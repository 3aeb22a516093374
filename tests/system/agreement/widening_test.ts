// Mesa 22.3 misjudges how a sign-extended int32 compares with a constant. Any op that looks at the sign of an
// int64 would then go wrong in the kernel that widens its operand.
import assert from "node:assert/strict";
import { fuse, tensor } from "../../../mod.ts";
import { differenceFromReference, searchForFault } from "../../support/check.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { operandsIn } from "../../support/layouts.ts";
import { makeOperand } from "../../support/operands.ts";

testEachBackend("a negative int32 keeps its sign when it meets an int64", async (tested) => {
  await tested.use();
  using x = tensor(new Int32Array([-83, -96, -(2 ** 31), 7]));
  using y = tensor([97n, -26n, 3n, -2n]);
  assert.deepEqual(await x.floorDivide(y).toArray(), [-1n, 3n, -715827883n, -4n]);
  assert.deepEqual(await x.remainder(y).toArray(), [14n, -18n, 1n, -1n]);
  assert.deepEqual(await y.floorDivide(x).toArray(), [-2n, 0n, -1n, -1n]);
});

const usesOfTheSign = fuse((narrow, y) => {
  const x = narrow.astype("int64");
  return [
    x.abs(),
    x.sign(),
    x.signbit(),
    x.astype("float32"),
    x.astype("float64"),
    x.fmod(y),
    y.remainder(x),
    y.rightShift(x),
  ];
});

testEachBackend("an integer that a kernel widens to int64 keeps its value", async (tested) => {
  const backend = await tested.use();
  for (const dtype of ["int8", "int16", "int32", "uint32"]) {
    const operands = operandsIn([dtype, "int64"].map((dtype) => ({ kind: "tensor", dtype })), "contiguous");
    const findFault = (specs) =>
      differenceFromReference(
        backend,
        (device) => usesOfTheSign(...specs.map((spec) => makeOperand(spec, device))),
      );
    const fault = await searchForFault(dtype, operands, findFault, { seed: SEED, runs: 5 * RUNS });
    assert(!fault, fault);
  }
});
