// The GPU against the reference on each side of each border in geometry.ts. Sizes need no new pipeline.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { WORKGROUP_SIZE } from "../../../backends/webgpu/kernels/define.ts";
import {
  finalGeometry,
  firstGeometry,
  MAX_ROUNDS,
} from "../../../backends/webgpu/kernels/reduce/geometry.ts";
import { useBackend } from "../../../dispatch/devices.ts";
import { scope, tensor } from "../../../mod.ts";
import { checkCase } from "../../support/check.ts";
import { RUNS, SEED } from "../../support/effort.ts";
import { rotate } from "../../support/families.ts";
import { gpuBackend } from "../../support/gpu_backends.ts";
import { gpuTest } from "../../support/gpu_test.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { Random } from "../../support/random.ts";
import { REDUCTION_LAYOUTS, reductionCase, reductionVariant } from "../../support/reduction_cases.ts";
import { assertVariants } from "../../support/reference_suite.ts";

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

const SETTINGS = [
  {},
  { portable: true },
  { maxBindingBytes: 1024, maxWorkgroups: 2 },
  { portable: true, maxBindingBytes: 1024, maxWorkgroups: 2 },
  { unroll: true },
];

// States of one to four words, and inputs of each width.
const SUBJECTS = [["sum", "float32"], ["argmax", "float16"], ["mean", "int64"], ["min", "int8"], [
  "sum",
  "uint8",
]];

SETTINGS.forEach((settings, i) => {
  for (
    const [name, dtype] of RUNS > 1 ? SUBJECTS : [0, 1].map((step) => rotate(SUBJECTS, SEED + i + 3 * step))
  ) {
    gpuTest(`${name} of ${dtype} is right at each border with ${JSON.stringify(settings)}`, async () => {
      const backend = await gpuBackend(settings), random = new Random(SEED);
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
    });
  }
  const [name, dtype] = rotate(SUBJECTS, SEED + i + 1), { portable = false } = settings;
  gpuTest(
    `${name} of ${dtype} is right over nested and repeated axes with ${JSON.stringify(settings)}`,
    () => {
      const variants = REDUCTION_LAYOUTS.slice(2).map((layout) =>
        reductionVariant(name, dtype, layout, portable)
      );
      return assertVariants(rowOf(name), variants, settings);
    },
  );
});

gpuTest("results that fill the GPU get fewer threads each, and a rerun gives the same bits", async () => {
  const random = new Random(SEED), values = new Float32Array(2 ** 23 + 2 ** 16).map(() => random.fraction());
  useBackend(await gpuBackend());
  await scope(async () => {
    const both = ["webgpu", "cpu"].map((device) => tensor(values, { device }));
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

Deno.test("a geometry of any size covers the work, with bounded rounds and no idle split", () => {
  const lanes = fc.constantFrom(2, 4);
  const property = fc.property(
    fc.boolean(),
    lanes,
    fc.nat(3100),
    fc.nat(1000),
    (columns, lanes, bits, share) => {
      // Elements run across results only where there are several.
      const form = { columns, lanes, runs: 4 },
        results = Math.max(columns ? 2 : 1, Math.floor(2 ** (bits * share / 1e5)));
      const length = Math.max(1, Math.floor(2 ** (bits / 100) / results));
      const first = firstGeometry(form, results, length, MAX_ROUNDS),
        last = finalGeometry(form, results, first.splits);
      for (const { along, blocks } of [first, last]) {
        assert(Number.isInteger(Math.log2(along)) && along <= WORKGROUP_SIZE);
        assert(blocks * WORKGROUP_SIZE / along * (columns ? lanes : 1) >= results);
      }
      const perSplit = first.rounds * first.along * form.runs * (columns ? 1 : lanes);
      assert.equal(first.splits, Math.ceil(length / perSplit));
      assert(last.rounds * last.along >= first.splits && last.splits === 1);
      assert(first.rounds <= MAX_ROUNDS && last.rounds <= 2 * MAX_ROUNDS);
    },
  );
  return fc.assert(property, { seed: SEED, numRuns: 5000 * RUNS });
});
