import assert from "node:assert/strict";
import * as tenon from "../../../mod.ts";
import { PROMOTIONS, SHORT_NAMES } from "./promotion_table.ts";

const { add, div, tensor } = tenon;
const DTYPES = Object.keys(PROMOTIONS);
const floatOf = (dtype) => dtype.includes("float") ? dtype : dtype.endsWith("64") ? "float64" : "float32";
const one = (value, dtype) => tensor([value], { dtype });

Deno.test("two tensors, 0-d ones too, meet as the table says", () => {
  for (const a of DTYPES) {
    for (const [column, b] of DTYPES.entries()) {
      const common = SHORT_NAMES[PROMOTIONS[a][column]];
      for (const pair of [[one(1, a), one(1, b)], [one(1, a), tensor(1, { dtype: b })]]) {
        assert.equal(tenon.lt(...pair).dtype, "bool");
        if (!common) assert.throws(() => add(...pair), TypeError);
        else {assert.deepEqual(
            [add(...pair).dtype, div(...pair).dtype],
            [common, floatOf(common)],
            `${a}, ${b}`,
          );}
      }
    }
  }
});

Deno.test("a scalar on either side takes the tensor's dtype where it can", () => {
  for (const dtype of DTYPES) {
    const [whole, big] = dtype === "bool" ? ["int32", "int64"] : [dtype, dtype], float = floatOf(dtype);
    for (
      const [scalar, expected] of [[true, dtype], [2, whole], [2n, big], [0.5, float], [NaN, float], [
        Infinity,
        float,
      ]]
    ) {
      assert.equal(add(one(1, dtype), scalar).dtype, expected);
      assert.equal(add(scalar, one(1, dtype)).dtype, expected);
    }
  }
});

Deno.test("a scalar must fit an integer result, and no other", async () => {
  assert.throws(() => one(1, "uint8").add(-1), RangeError);
  assert.throws(() => one(1, "int64").mul(2 ** 63), RangeError);
  assert.equal(await one(250, "uint8").div(1000).item(), 0.25);
  assert.equal(await one(1, "float16").add(10n ** 30n).item(), Infinity);
});

Deno.test("operands are cast before the op runs", async () => {
  assert.equal(await one(2049, "int32").sub(one(2048, "float16")).item(), 0);
  assert.equal(await one(2048, "float16").sub(2049).item(), 0);
  assert.equal(await one(0.1, "float32").eq(0.1).item(), true);
  assert.equal(await one(2 ** 24 + 1, "int32").eq(one(2 ** 24, "float32")).item(), true);
});

Deno.test("comparisons without a float tensor are exact", async () => {
  assert.equal(await one(255, "uint8").lt(256).item(), true);
  assert.equal(await one(16777217, "int32").gt(16777216.5).item(), true);
  assert.equal(await one(2n ** 53n + 1n, "int64").gt(2 ** 53).item(), true);
  assert.equal(await one(-1, "int64").lt(one(2n ** 64n - 1n, "uint64")).item(), true);
  assert.equal(await one(0, "uint64").gt(-(10n ** 400n)).item(), true);
});

Deno.test("NumPy's spellings are aliases, and each op is also a method", async () => {
  const aliases = {
    subtract: "sub",
    multiply: "mul",
    divide: "div",
    mod: "remainder",
    equal: "eq",
    notEqual: "ne",
    less: "lt",
    lessEqual: "le",
    greater: "gt",
    greaterEqual: "ge",
  };
  const a = tensor([-7, 2, 9]), b = tensor(2);
  for (const [alias, op] of Object.entries(aliases)) assert.equal(tenon[alias], tenon[op]);
  for (const op of ["add", "floorDivide", "fmod", ...Object.entries(aliases).flat()]) {
    assert.deepEqual(await a[op](b).data(), await tenon[op](a, b).data());
  }
});
