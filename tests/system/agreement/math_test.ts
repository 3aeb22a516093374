// The arguments that random cases seldom reach: exact powers, cancellations, and the ends of the range.
import assert from "node:assert/strict";
import { FLOAT_FORMATS } from "../../../dispatch/dtype.ts";
import { pow, sin, tensor } from "../../../mod.ts";
import { measure, prepareCases } from "../../../tools/accuracy/measure.ts";
import { testEachBackend } from "../../support/each_backend.ts";
import { Random } from "../../support/random.ts";

/** Rows of base, exponent and result, where the result is a float of the dtype, a subnormal one too. */
function exactPowers(dtype) {
  const { bias, fractionBits } = FLOAT_FORMATS[dtype], random = new Random(1), rows = [];
  const least = 1 - bias - fractionBits;
  for (let n = least; n <= bias; n++) rows.push([2, n, 2 ** n], [0.5, -n, 2 ** n]);
  while (rows.length < 50_000) {
    const n = random.between(1, 2 ** random.between(0, 5));
    const whole = Math.floor(random.fraction() * 2 ** ((fractionBits + 1) / n)) * random.sign();
    const scale = random.between(Math.ceil(least / n), Math.floor((bias - fractionBits) / n));
    if (whole !== 0) {
      rows.push([whole * 2 ** scale, n, Number(BigInt(whole) ** BigInt(n)) * 2 ** (scale * n)]);
    }
  }
  return rows;
}

for (const dtype of ["float32", "float64"]) {
  testEachBackend(`pow is exact where a whole exponent's result fits in ${dtype}`, async (tested) => {
    await tested.use();
    const rows = exactPowers(dtype), column = (i) => tensor(rows.map((row) => row[i]), { dtype });
    const results = await pow(column(0), column(1)).data();
    assert.deepEqual(rows.filter((row, i) => results[i] !== row[2]).slice(0, 3), []);
  });

  testEachBackend(`${dtype} functions stay within 2.5 ulp at their hard points`, async (tested) => {
    await tested.use();
    for (const name of ["exp", "log1p", "pow", "sin", "tan", "atan2", "acosh", "logaddexp", "gelu"]) {
      const { ulps, args } = await measure(await prepareCases(name, dtype, 1000, 1), tested.device);
      assert.ok(ulps <= 2.5, `${name}(${args}) is off by ${ulps} ulp`);
    }
  });
}

testEachBackend(
  "sin is accurate at the float32 nearest to each of the first multiples of π",
  async (tested) => {
    await tested.use();
    const angles = Float32Array.from({ length: 2 ** 14 }, (_, i) => (i + 1) * Math.PI);
    const results = await sin(tensor(angles)).data();
    assert.deepEqual([...angles].filter((x, i) => !(Math.abs(results[i] / Math.sin(x) - 1) < 2 ** -22)), []);
  },
);
