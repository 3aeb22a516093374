// Laws that need no oracle, so they would catch a mistake that the reference and a backend share.
import assert from "node:assert/strict";
import { DTYPE_NAMES, DTYPES, isInteger } from "../../../dispatch/dtype.ts";
import { divmod, tensor } from "../../../mod.ts";
import { REFERENCE } from "../../support/backends.ts";
import { evaluate, searchForFault } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";
import { modesOf, testEachBackend, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { rotate } from "../../support/families.ts";
import { drawScalar, operandsIn } from "../../support/layouts.ts";
import { BINARY_OPS, callOp } from "../../support/op_table.ts";
import { makeOperand, showOperand } from "../../support/operands.ts";

/** Asserts that the two tensors that `sides` computes from the operands are the same. */
async function assertLaw(name, device, slots, sides) {
  const fault = await searchForFault(name, operandsIn(slots, "contiguous"), async (specs) => {
    const [left, right] = await evaluate(() => sides(...specs.map((spec) => makeOperand(spec, device))));
    const difference = findDifference(left, right, "exact");
    return difference && `${specs.map(showOperand).join(" and ")}: ${difference.message}`;
  }, { seed: SEED, runs: 5 * RUNS });
  assert(!fault, fault);
}

/** `law` gets a device, a dtype and a function that picks ops: all, or one in turn where compiling is slow. */
function testLaw(name, dtypes, law) {
  testOn(REFERENCE, name, async ({ device }) => {
    for (const dtype of dtypes) await law(device, dtype, (rows) => rows);
  });
  testEachBackend(name, async (tested) => {
    for (const [i, dtype] of dtypes.entries()) {
      for (const portable of DTYPES[dtype].bytes === 8 ? [false, true] : modesOf(tested, i)) {
        await tested.use({ portable });
        const pick = (rows) =>
          RUNS > 1 || !tested.compilesSlowly ? rows : [rotate(rows, SEED + i + 5 * Number(portable))];
        await law(tested.device, dtype, pick);
      }
    }
  });
}

const tensorSlot = (dtype) => ({ kind: "tensor", dtype });
const scalarSlot = (dtype) => ({ kind: "scalar", draw: (random) => drawScalar(random, dtype) });
const opsOf = (dtype) => BINARY_OPS.filter((row) => row.dtypes.includes(dtype));

testLaw(
  "x is floorDivide(x, y) * y + remainder(x, y)",
  DTYPE_NAMES.filter(isInteger),
  (device, dtype) =>
    assertLaw(`divmod of ${dtype}`, device, [tensorSlot(dtype), tensorSlot(dtype)], (x, any) => {
      const y = any.add(any.eq(0)), [quotient, remainder] = divmod(x, y);
      return [quotient.mul(y).add(remainder), x];
    }),
);

testLaw("swapping the operands reflects the op", DTYPE_NAMES, async (device, dtype, pick) => {
  for (const { name, reflection } of pick(opsOf(dtype).filter((row) => row.reflection))) {
    for (const other of [tensorSlot(dtype), scalarSlot(dtype)]) {
      const sides = (a, b) => [callOp(name, a, b), callOp(reflection, b, a)];
      await assertLaw(`${name} of ${dtype}`, device, [tensorSlot(dtype), other], sides);
    }
  }
});

testLaw("a scalar equals a 0-d tensor of the result dtype", DTYPE_NAMES, async (device, dtype, pick) => {
  for (const { name } of pick(opsOf(dtype))) {
    for (const scalarFirst of [false, true]) {
      await assertLaw(`${name} of ${dtype}`, device, [tensorSlot(dtype), scalarSlot(dtype)], (t, scalar) => {
        const apply = (other) => scalarFirst ? callOp(name, other, t) : callOp(name, t, other);
        const result = apply(scalar);
        // A comparison's result is bool; what its operands meet in is the tensor's dtype. The logical
        // ops do meet in bool.
        const meet = result.dtype === "bool" && !name.startsWith("logical") ? dtype : result.dtype;
        return [result, apply(tensor(scalar, { dtype: meet, device }))];
      });
    }
  }
});
