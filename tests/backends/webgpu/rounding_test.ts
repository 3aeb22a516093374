// WGSL promises no rounding mode. With TENON_RUNS above 1, every op is checked in every direction.
import assert from "node:assert/strict";
import { openWebGpu } from "../../../backends/webgpu/mod.ts";
import { fuse, tensor } from "../../../mod.ts";
import { checkVariant, differenceFromReference } from "../../support/check.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { OP_TABLE, variantsOf } from "../../support/op_table.ts";
import { Random } from "../../support/random.ts";
import { roundToward } from "./directed_rounding.ts";
import { onFreshGpu } from "./gpu_support.ts";

const random = new Random(SEED), LENGTH = 4096;
const draw = (Type, one) => Type.from({ length: LENGTH }, one);
const ordinary = () => random.sign() * (1 + random.fraction()) * 2 ** random.between(-12, 12);
const X = draw(Float32Array, ordinary), WORDS = draw(Int32Array, () => random.word());
// Some sums cancel, and the zero's sign depends on the direction.
const Y = draw(Float32Array, (_, i) => i % 64 ? ordinary() : -X[i]);
const LONGS = draw(BigInt64Array, () => BigInt(random.word()) << 32n | BigInt(random.word()));

const arithmetic = (x, y) => [x.add(y), x.sub(y), x.mul(y), x.div(y), x.sqrt(), x.remainder(y)];

/** Each is one kernel, of ops that count on the rounding or start from an estimate. */
const PROGRAMS = {
  float32: fuse((x, y) => [...arithmetic(x, y), x.floorDivide(y)]),
  float16: fuse((x, y) => [x.astype("float16").add(y.astype("float16"))]),
  float64: fuse((x, y) => [x.astype("float64").div(y), x.astype("float64").sqrt()]),
  integers: fuse((_, __, words, longs) => [
    words.astype("float32"),
    words.astype("uint32").astype("float32"),
    longs.floorDivide(words),
  ]),
};

const differenceIn = (gpu, program) =>
  differenceFromReference(gpu, () => program(...[X, Y, WORDS, LONGS].map((values) => tensor(values))));

async function assertRight(gpu, rows, dtypes) {
  for (const program of Object.values(PROGRAMS)) assert.equal(await differenceIn(gpu, program), undefined);
  for (const row of rows) {
    for (const dtype of dtypes.filter((dtype) => row.dtypes.includes(dtype))) {
      const variant = variantsOf(row, dtype, SEED, false)[0];
      if (variant) assert.equal(await checkVariant(row, variant, gpu, { seed: SEED, runs: RUNS }), undefined);
    }
  }
}

const named = (...names) => OP_TABLE.filter(({ name }) => RUNS > 1 || names.includes(name));
const DTYPES = RUNS > 1 ? ["float32", "float16", "bfloat16"] : ["float32"];

onFreshGpu("a device that rounds to nearest even keeps its own arithmetic", (gpu) => {
  assert.equal(gpu.abilities.misrounds, false);
});

gpuTest("the integer path agrees with the reference", async () => {
  await assertRight(await openWebGpu({ misrounds: true }), named("add", "mul", "div"), DTYPES);
});

for (
  const [direction, portable, inexact] of [["zero", true, "exp"], ["up", false, "sum"], ["down", true, "log"]]
) {
  const name = `a device that rounds ${direction === "zero" ? "toward zero" : direction}`;
  gpuTest(`${name} is found out, and still gives the right values`, async () => {
    using _ = roundToward(direction);
    const gpu = await openWebGpu({ portable }), { misrounds, exactHalfPacking, float64 } = gpu.abilities;
    assert.deepEqual([misrounds, exactHalfPacking, float64], [true, false, false]);
    await assertRight(gpu, named(inexact), DTYPES);
  });
}

gpuTest("without the integer path, such a device gives wrong values", async () => {
  using _ = roundToward("zero");
  const gpu = await openWebGpu();
  gpu.withdraw({ misrounds: false });
  for (const program of [(x, y) => x.add(y), (x, y) => x.mul(y), (_, __, words) => words.astype("float32")]) {
    assert.notEqual(await differenceIn(gpu, program), undefined);
  }
});
