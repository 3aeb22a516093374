// Each tile, and a product that is cut along its inner axis, gives what the reference gives.
import assert from "node:assert/strict";
import { multiplyMatrices } from "../../../backends/webgpu/kernels/matmul/mod.ts";
import { edgeOf, TILES } from "../../../backends/webgpu/kernels/matmul/tiles.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { DTYPE_NAMES } from "../../../dispatch/dtype.ts";
import { allocateView } from "../../../dispatch/view.ts";
import { viewOf, wrap } from "../../../ops/core/tensor.ts";
import { checkCase, evaluate } from "../../support/check.ts";
import { findDifference } from "../../support/compare.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { rotate } from "../../support/families.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { makeOperand } from "../../support/operands.ts";
import { factors } from "../../support/product_cases.ts";
import { Random } from "../../support/random.ts";

const MATMUL = OP_TABLE.find(({ name }) => name === "matmul");
const PLACEMENTS = [{}, { order: [1, 0] }, { margin: 1 }, { order: [1, 0], steps: [2, -1] }];

/** Two tiles each way, the second partial, and a partial last slab. */
async function checkTile(tile, dtype, turn, settings) {
  const gpu = await gpuBackend(settings), random = new Random(SEED + turn);
  const [m, n, k] = [edgeOf(tile, 0, dtype) + 4, edgeOf(tile, 1, dtype) + 8 - turn % 2, 2 * tile.depth + 4];
  const specs = [[m, k], [k, n]].map((shape, side) =>
    factors(random, dtype, shape, k, rotate(PLACEMENTS, side ? turn + (turn >> 2) : turn))
  );
  useBackend(gpu);
  const [actual] = await evaluate(() => {
    const [a, b] = specs.map((spec) => viewOf(makeOperand(spec, "webgpu")));
    const output = allocateView(gpu, dtype, [m, n]);
    multiplyMatrices(a, b, output, [tile]);
    return wrap(output);
  });
  const [expected] = await evaluate(() =>
    makeOperand(specs[0], "reference").matmul(makeOperand(specs[1], "reference"))
  );
  assert.equal(findDifference(actual, expected, "exact")?.message, undefined, `${dtype}, turn ${turn}`);
}

TILES.filter(({ only }) => !only).forEach((tile, i) =>
  gpuTest(
    `the ${edgeOf(tile, 0, "float32")} × ${edgeOf(tile, 1, "float32")} tile matches the reference`,
    async () => {
      await checkTile(tile, "float32", 4 * (i % 2), {});
      const dtypes = RUNS > 1 ? DTYPE_NAMES : [rotate(DTYPE_NAMES, SEED + 2 * i)];
      for (const [j, dtype] of dtypes.entries()) await checkTile(tile, dtype, SEED + 5 * i + j, {});
    },
  )
);

gpuTest(
  "a tile whose steps are written out matches the reference",
  () => checkTile(TILES[1], "float32", 0, { unroll: true }),
);

gpuTest("the tile for float64 alone matches the reference", async () => {
  const tile = TILES.find(({ only }) => only === "float64");
  // A device that emulates float64 never takes it.
  const own = (await gpuBackend()).abilities.float64 ? tile : TILES[1];
  for (const turn of [0, 5, 6]) await checkTile(own, "float64", turn, {});
  await checkTile(TILES[1], "float64", 0, { unroll: true });
});

gpuTest("a long inner axis is shared among workgroups", async () => {
  const random = new Random(SEED), gpu = await gpuBackend(), before = gpu.stats.dispatches;
  const operands = [[2, 9, 3001], [2, 3001, 7]].map((shape) => factors(random, "float16", shape, 1));
  assert.equal(await checkCase(MATMUL, { operands }, gpu), undefined);
  assert(gpu.stats.dispatches - before >= 2);
});
