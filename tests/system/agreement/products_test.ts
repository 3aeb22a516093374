// Products that are larger than the op table's, so that they span several blocks of any backend, the last partial.
import assert from "node:assert/strict";
import { DTYPE_NAMES } from "../../../dispatch/dtype.ts";
import { BACKENDS } from "../../support/backends.ts";
import { checkCase } from "../../support/check.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { SEED } from "../../support/effort.ts";
import { rotate } from "../../support/families.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { factors } from "../../support/product_cases.ts";
import { Random } from "../../support/random.ts";

const MATMUL = OP_TABLE.find(({ name }) => name === "matmul");
const PLACEMENTS = [{}, { order: [1, 0] }, { margin: 1 }, { order: [1, 0], steps: [2, -1] }];
const SIZES = [[132, 135, 36], [68, 40, 261], [9, 7, 3001], [260, 5, 20], [3, 264, 70]];

// One that compiles slowly has tests that aim at its own tiles.
for (const tested of BACKENDS.filter(({ compilesSlowly }) => !compilesSlowly)) {
  DTYPE_NAMES.forEach((dtype, i) =>
    testOn(tested, `large products of ${dtype} match the reference`, async () => {
      for (const [j, [m, n, k]] of SIZES.entries()) {
        const turn = SEED + SIZES.length * i + j, random = new Random(turn);
        const operands = [[m, k], [k, n]].map((shape, side) =>
          factors(random, dtype, shape, k, rotate(PLACEMENTS, side ? turn + (turn >> 2) : turn))
        );
        for (const portable of [false, true]) {
          assert.equal(await checkCase(MATMUL, { operands }, await tested.use({ portable })), undefined);
        }
      }
    })
  );
}

testEachBackend("operands and results past the binding limit are cut up", async (tested) => {
  const backend = await tested.use({ maxBindingBytes: 4096 }), random = new Random(SEED);
  const shapes = [[[60, 48], [48, 32]], [[8, 1500], [1500, 8]], [[5, 16, 32], [5, 32, 16]], [[70, 90], [90]]];
  for (const [i, pair] of shapes.entries()) {
    const operands = pair.map((shape) => factors(random, i === 1 ? "int8" : "float32", shape, 1));
    assert.equal(await checkCase(MATMUL, { operands }, backend), undefined);
  }
});
