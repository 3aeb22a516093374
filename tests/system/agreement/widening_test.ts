// Mesa 22.3 misjudges how a sign-extended int32 compares with a constant. Any op that looks at the sign of an
// int64 would then go wrong in the kernel that widens its operand.
import assert from "node:assert/strict";
import { useBackend } from "../../../dispatch/devices.ts";
import { fuse, tensor } from "../../../mod.ts";
import { differenceOnGpu, searchForFault } from "../../support/check.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { operandsIn } from "../../support/layouts.ts";
import { makeOperand } from "../../support/operands.ts";

gpuTest("a negative int32 keeps its sign when it meets an int64", async () => {
  useBackend(await gpuBackend());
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

gpuTest("an integer that a kernel widens to int64 keeps its value", async () => {
  useBackend(await gpuBackend());
  for (const dtype of ["int8", "int16", "int32", "uint32"]) {
    const operands = operandsIn([dtype, "int64"].map((dtype) => ({ kind: "tensor", dtype })), "contiguous");
    const findFault = (specs) =>
      differenceOnGpu((device) => usesOfTheSign(...specs.map((spec) => makeOperand(spec, device))));
    const fault = await searchForFault(dtype, operands, findFault, { seed: SEED, runs: 5 * RUNS });
    assert(!fault, fault);
  }
});
