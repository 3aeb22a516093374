// The op table and its generators are what the other suites stand on.
import assert from "node:assert/strict";
import { listRegistered } from "../../../dispatch.ts";
import { DTYPE_NAMES, DTYPES, FLOAT_FORMATS, isFloat, RANGES } from "../../../dispatch/dtype.ts";
import { tensor } from "../../../mod.ts";
import { CPU, WEBGPU } from "../../support/backends.ts";
import { evaluate } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";
import { SEED } from "../../support/effort.ts";
import { computedDTypes, OTHER_FORMS } from "../../support/families.ts";
import { LAYOUTS } from "../../support/layouts.ts";
import { BINARY_OPS, callOp, OP_TABLE, variantsFor, variantsOf } from "../../support/op_table.ts";
import { makeOperand, place } from "../../support/operands.ts";
import { Random } from "../../support/random.ts";
import { drawValue } from "../../support/values.ts";

function assertIncludes(seen, wanted, what) {
  const found = new Set(seen);
  assert.deepEqual(wanted.filter((item) => !found.has(item)), [], `${what} never meets these`);
}

Deno.test("every registered stub has a row in the op table", () => {
  const covered = OP_TABLE.flatMap((row) => row.stubs ?? [row.name]);
  // The one kernel of `eig` is the reference's, so there is nothing to compare.
  covered.push("linalg.eig");
  assertIncludes(covered, Object.keys(listRegistered().stubs), "the op table");
});

Deno.test("an elementwise op refuses the dtypes that its row leaves out", () => {
  for (const { name, arity, dtypes, fixed } of OP_TABLE.filter((row) => !row.family)) {
    for (const dtype of DTYPE_NAMES.filter((dtype) => !dtypes.includes(dtype))) {
      const operands = Array.from({ length: arity }, (_, i) => tensor([1], { dtype: fixed?.[i] ?? dtype }));
      assert.throws(() => callOp(name, ...operands), TypeError, `${name} of ${dtype}`);
    }
  }
});

Deno.test("the rotation runs each op in each dtype that it computes in, the 64-bit ones in both lowerings", () => {
  for (const row of OP_TABLE.filter((row) => !row.family)) {
    for (const dtype of computedDTypes(row)) {
      const unmixed = variantsOf(row, dtype, SEED, false).filter(({ form }) => form !== "mixed dtypes");
      const lowerings = new Set(unmixed.map(({ portable }) => portable));
      assert(lowerings.size >= (DTYPES[dtype].bytes === 8 ? 2 : 1), `${row.name} of ${dtype}`);
    }
  }
});

Deno.test("the rotation brings each form, layout and lowering to each binary op and to each dtype", () => {
  const traits = (row, dtype) =>
    variantsOf(row, dtype, SEED, false).flatMap(({ form, layout, portable }) => [form, layout, portable]);
  const all = ["tensors", ...OTHER_FORMS, ...LAYOUTS, false, true];
  for (const row of BINARY_OPS) {
    assertIncludes(row.dtypes.flatMap((dtype) => traits(row, dtype)), all, row.name);
  }
  for (const dtype of DTYPE_NAMES) {
    const rows = BINARY_OPS.filter((row) => row.dtypes.includes(dtype));
    assertIncludes(rows.flatMap((row) => traits(row, dtype)), all, dtype);
  }
});

Deno.test("a backend that compiles quickly gets the rotation and more, and each op in every dtype", () => {
  const namesOf = (tested, row, dtype) =>
    variantsFor(tested, row, dtype, SEED, false).map(({ form, layout, portable }) =>
      `${form} ${layout} ${portable}`
    );
  for (const row of OP_TABLE) {
    for (const dtype of row.dtypes) {
      const [few, many] = [WEBGPU, CPU].map((tested) => namesOf(tested, row, dtype));
      assertIncludes(many, few, `${row.name} of ${dtype}`);
      assert(many.length > few.length, `${row.name} of ${dtype}`);
    }
  }
});

Deno.test("generated values reach the edges of each dtype", () => {
  for (const dtype of DTYPE_NAMES) {
    const random = new Random(SEED), values = Array.from({ length: 20000 }, () => drawValue(random, dtype));
    const { fractionBits, bias } = FLOAT_FORMATS[dtype] ?? {};
    const edges = isFloat(dtype)
      ? [
        0,
        -0,
        NaN,
        Infinity,
        -Infinity,
        2 ** (1 - bias - fractionBits),
        (2 - 2 ** -fractionBits) * 2 ** bias,
      ]
      : [0, 1, ...RANGES[dtype]];
    const show = (value) => Object.is(value, -0) ? "-0" : String(value);
    assertIncludes(values.map(show), edges.map(show), dtype);
  }
});

Deno.test("an operand holds its values in any placement", async () => {
  const values = Array.from({ length: 24 }, (_, i) => i - 100);
  for (
    const placement of [{}, { margin: 2 }, { steps: [-1, 2, -3] }, {
      order: [2, 0, 1],
      steps: [1, -1, 2],
      margin: 1,
    }]
  ) {
    const operand = makeOperand(place(new Random(SEED), "int8", values, [2, 3, 4], placement), "reference");
    assert.deepEqual(operand.shape, [2, 3, 4]);
    assert.deepEqual([...await operand.data()], values);
  }
});

Deno.test("the comparison sees every difference but that between NaNs", async () => {
  const differ = async (a, b, tolerance = "exact", dtype = "float32") => {
    const [actual, expected] = await evaluate(() => [tensor(a, { dtype }), tensor(b)]);
    return findDifference(actual, expected, tolerance) !== undefined;
  };
  assert(!await differ([1, NaN], [1, -NaN]));
  assert(await differ([1, 0], [1, -0]));
  assert(await differ([1 + 2 ** -23], [1]));
  assert(await differ([1], [[1]]));
  assert(await differ([1], [1], "exact", "float64"));
  assert(!await differ([1 + 2 ** -23, -(2 ** -149)], [1 - 2 ** -24, 2 ** -149], { float32: 2 }));
  assert(await differ([1 + 2 ** -22], [1 - 2 ** -24], { float32: 2 }));
  assert(await differ([1 + 2 ** -23], [1], { float64: 2 }));
  assert(await differ([0], [-0], { float32: 2 }));
  assert(await differ([NaN], [Infinity], { float32: 2 ** 30 }));
});
