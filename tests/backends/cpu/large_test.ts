// The op table's cases are too small to be tiled or split. These are not.
import assert from "node:assert/strict";
import { HEAP } from "../../../backends/cpu/runtime/layout.ts";
import { referenceBackend } from "../../../backends/reference/mod.ts";
import { decodeElements } from "../../../dispatch/typed_arrays.ts";
import * as tenon from "../../../mod.ts";
import { findDifference } from "../../support/compare.ts";
import { BOUNDS, boundsOf } from "../../support/reduction_bounds.ts";
import { withInputs } from "./inputs.ts";
import { LARGE_CASES } from "./large_cases.ts";
import { assertAsReference, newCpu, resultsOn } from "./support.ts";

// Some plans depend on how many threads there may be.
Object.defineProperty(navigator, "hardwareConcurrency", { value: 4 });

const native = newCpu(), portable = newCpu({}, { portable: true });
const high = newCpu({}, { threads: 1 }), cramped = newCpu({ heapBytes: 2 ** 16 }, { threads: 1 });
const tight = newCpu({ heapBytes: 2 ** 21 }, { threads: 1 });

for (const [name, compute] of Object.entries(LARGE_CASES)) {
  Deno.test(`${name} match the reference (cpu)`, async () => {
    // Never touched, it takes no memory. The first tensor after it lies across the sign bit of an address.
    const filler = high.allocate(2 ** 31 - HEAP - 2 ** 15);
    assert(high.admit([filler]));
    try {
      await assertAsReference({ native, portable, high, tight, cramped }, withInputs(compute));
    } finally {
      high.free(filler);
    }
  });
}

for (const name of ["sum", "mean", "variance", "norm", "logsumexp", "softmax", "logSoftmax"]) {
  Deno.test(`a large ${name} keeps its bound (cpu)`, async () => {
    for (const dtype of ["float16", "float32", "float64"]) {
      for (const [shape, axis] of [[[2 ** 16], 0], [[2, 70_001], 1], [[257, 131], 1], [[9001, 9], 0]]) {
        const input = withInputs(({ terms }) => terms(dtype, shape), { rounds: true });
        const [expected, bounds] = await resultsOn(referenceBackend, () => {
          const x = input(), result = tenon[name](x, { axis });
          return [result, boundsOf(BOUNDS[name], x, result, { axis })];
        });
        for (const cpu of [native, portable, cramped]) {
          const [actual] = await resultsOn(cpu, () => tenon[name](input(), { axis }));
          const difference = findDifference(
            actual,
            expected,
            "exact",
            decodeElements(bounds.bytes, "float64"),
          );
          assert(!difference, `${dtype}[${shape}]: ${difference?.message}`);
        }
      }
    }
  });
}

Deno.test("a bad index among many gives the reference's error (cpu)", async () => {
  const { arange, fuse, memory, ones, where } = tenon, size = 200_003;
  const calls = [
    (ids) => ones(100).take(ids),
    (ids) => ones([100, 9]).take(ids, { axis: 0 }),
    (ids) => fuse((x) => x.add(1).take(ids).sum())(ones(100)),
    (ids) => ids.bincount({ length: 100 }),
    (ids) => ones(100).scatterAdd(ids, ones(size)),
    (ids) => ones(100).scatter(ids, 2, { combine: "max" }),
    (ids) => ones([100, 3]).scatterAdd(ids, ones([size, 3])),
  ];
  const { live } = memory();
  // The last would be in range if it were cut to 32 bits.
  for (const [at, bad] of [[0, 100n], [size - 1, -101n], [77_777, 2n ** 32n + 5n]]) {
    for (const call of calls) {
      const compute = () => {
        const places = arange(size, { dtype: "int64" });
        return call(
          where(places.ge(at), places.sub(at).mul(bad > 0 ? 1 : -1).add(bad), places.remainder(100)),
        );
      };
      const { name, message } = await resultsOn(referenceBackend, compute).catch((error) => error);
      assert.equal(name, "RangeError");
      for (const cpu of [native, cramped]) await assert.rejects(resultsOn(cpu, compute), { name, message });
    }
  }
  assert(memory().live <= live);
});
