import assert from "node:assert/strict";
import * as fc from "fast-check";
import { WORKGROUP_SIZE } from "../../../backends/webgpu/kernels/define.ts";
import {
  finalGeometry,
  firstGeometry,
  MAX_ROUNDS,
} from "../../../backends/webgpu/kernels/reduce/geometry.ts";
import { RUNS, SEED } from "../../support/effort.ts";

Deno.test("a geometry of any size covers the work, with bounded rounds and no idle split", () => {
  const lanes = fc.constantFrom(2, 4);
  const property = fc.property(
    fc.boolean(),
    lanes,
    fc.nat(3100),
    fc.nat(1000),
    (columns, lanes, bits, share) => {
      // Elements run across results only where there are several.
      const form = { columns, lanes, runs: 4, threads: WORKGROUP_SIZE },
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

Deno.test("a vector times a matrix of a few thousand rows is one dispatch, of many workgroups", () => {
  for (const [rows, columns] of [[768, 768], [768, 3072], [3072, 768], [4096, 1024]]) {
    const { splits, blocks } = firstGeometry(
      { columns: true, lanes: 4, runs: 4, threads: WORKGROUP_SIZE },
      columns,
      rows,
      MAX_ROUNDS,
    );
    assert(splits === 1 && blocks >= 48, `${rows} by ${columns}`);
  }
});
