// Reductions on each side of each border in the GPU's geometry.ts. Sizes need no new pipeline.
import assert from "node:assert/strict";
import { scope, tensor } from "../../../mod.ts";
import { assertVariants } from "../../support/agreement.ts";
import { BACKENDS, WEBGPU } from "../../support/backends.ts";
import { checkCase } from "../../support/check.ts";
import { testEachBackend, testOn } from "../../support/each_backend.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { rotate } from "../../support/families.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { Random } from "../../support/random.ts";
import { REDUCTION_LAYOUTS, reductionCase, reductionVariant } from "../../support/reduction_cases.ts";

const rowOf = (name) => OP_TABLE.find((row) => row.name === name);
const around = (...borders) => borders.flatMap((border) => [border - 1, border, border + 1]);

const ROWS = [
  ...around(2, 4, 16, 32, 64, 512, 1024, 4096, 16384).map((length) => [1, length]),
  ...around(16, 512, 16384).map((length) => [3, length]),
  ...around(256).map((results) => [results, 3]),
  ...[[1, 40001], [9, 500], [5000, 2], [1, 1], [7, 1]],
];
const COLUMNS = [
  ...around(4, 8, 1024, 4096).map((length) => [length, 2]),
  ...around(32, 128).map((length) => [length, 128]),
  ...around(4, 8, 64, 128, 1024).map((results) => [9, results]),
  ...[[5001, 5], [300, 131]],
];

const MODES = [{}, { portable: true }];
const GPU_SETTINGS = [
  ...MODES,
  { maxBindingBytes: 1024, maxWorkgroups: 2 },
  { portable: true, maxBindingBytes: 1024, maxWorkgroups: 2 },
  { unroll: true },
];

// States of one to four words, and inputs of each width.
const SUBJECTS = [["sum", "float32"], ["argmax", "float16"], ["mean", "int64"], ["min", "int8"], [
  "sum",
  "uint8",
]];

function testBorders(tested, settings, turn) {
  const subjectsAt = (...steps) =>
    RUNS > 1 || !tested.compilesSlowly ? SUBJECTS : steps.map((step) => rotate(SUBJECTS, SEED + turn + step));
  for (const [name, dtype] of subjectsAt(0, 3)) {
    testOn(
      tested,
      `${name} of ${dtype} is right at each border with ${JSON.stringify(settings)}`,
      async () => {
        const backend = await tested.use(settings), random = new Random(SEED);
        const arrangements = [
          ROWS.map((shape) => ({ shape, axis: 1 })),
          COLUMNS.map((shape) => ({ shape, axis: 0 })),
        ];
        const faults = arrangements.flat().map((arrangement) => {
          const shifted = random.oneIn(3) && { margin: 1, steps: [random.sign(), random.sign()] };
          const call = reductionCase(random, name, dtype, { ...arrangement, ...shifted });
          return checkCase(rowOf(name), call, backend);
        });
        assert.deepEqual((await Promise.all(faults)).filter(Boolean), []);
      },
    );
  }
  const { portable = false } = settings;
  for (const [name, dtype] of subjectsAt(1)) {
    testOn(
      tested,
      `${name} of ${dtype} is right over nested and repeated axes with ${JSON.stringify(settings)}`,
      () => {
        const variants = REDUCTION_LAYOUTS.slice(2).map((layout) =>
          reductionVariant(name, dtype, layout, portable)
        );
        return assertVariants(tested, rowOf(name), variants, settings);
      },
    );
  }
}

for (const tested of BACKENDS) {
  (tested === WEBGPU ? GPU_SETTINGS : MODES).forEach((settings, turn) => testBorders(tested, settings, turn));
}

testEachBackend("sums that fill the device are right, and a rerun gives the same bits", async (tested) => {
  const random = new Random(SEED), values = new Float32Array(2 ** 23 + 2 ** 16).map(() => random.fraction());
  await tested.use();
  await scope(async () => {
    const both = [tested.device, "reference"].map((device) => tensor(values, { device }));
    for (
      const [rows, columns, axis] of [
        [4100, 2050, 1],
        [16400, 513, 1],
        [33, 2 ** 17 + 1, 0],
        [1, 2 ** 23, 1],
        [2 ** 20, 3, 0],
      ]
    ) {
      const sum = (t) => t.slice({ stop: rows * columns }).reshape([rows, columns]).sum(axis).data();
      const [actual, again, expected] = await Promise.all([both[0], ...both].map(sum));
      assert.deepEqual(again, actual);
      const wrong = expected.findIndex((value, i) => !(Math.abs(actual[i] - value) <= 2e-6 * value));
      assert.equal(wrong, -1, `[${rows}, ${columns}] over axis ${axis}`);
    }
  });
});
