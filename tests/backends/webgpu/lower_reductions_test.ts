// The pass that lowers a reduction to its stages, on IR alone.
import assert from "node:assert/strict";
import { localArray, Memory } from "../../../compiler/ir/memory.ts";
import { verify } from "../../../compiler/ir/verify.ts";
import { collect, constant, emit, Value } from "../../../compiler/ir/value.ts";
import { lower } from "../../../backends/webgpu/passes/lower.ts";
import {
  lowerReductions,
  lowerReductionsWithSubgroups,
} from "../../../backends/webgpu/passes/lower_reductions.ts";
import { printWgsl } from "../../../backends/webgpu/wgsl/module.ts";
import { countOf, kernelOf, nodesOf } from "../../compiler/ir_support.ts";

/** A kernel that sums into a state with a field of each of `types`. */
function summing(types, withGrid) {
  const work = new Memory({ space: "output", name: "work", type: "uint32" });
  const kernel = kernelOf("uint32", (x, _, size) => {
    const [total, partial] = [0, 1].map(() => types.map((type) => localArray(type, 1)));
    const index = new Value("uint32"), lane = new Value("uint32"), result = new Value("bool");
    const grid = { work: work.place, role: size, result: size, results: size, split: size, splits: size };
    emit({
      kind: "reduce",
      compact: true,
      args: [size, constant("uint32", 1), size],
      identity: types.map((type) => constant(type, 0)),
      total: total.map(({ place }) => place),
      partial: partial.map(({ place }) => place),
      index,
      body: collect(() => partial.forEach((field) => field.store(0, x.add(index).cast(field.type)))),
      lane,
      merge: collect(() =>
        total.forEach((field, i) => field.store(lane, field.load(lane).add(partial[i].load(lane))))
      ),
      grid: withGrid ? grid : undefined,
      result,
    });
    return result.select(total[0].load(0).cast("uint32"), 0);
  });
  return { ...kernel, workgroupSize: 64, buffers: [...kernel.buffers, work.place] };
}

function accesses(kernel, kind, matches) {
  return nodesOf(kernel).filter((node) => node.kind === kind && matches(node.place)).length;
}

Deno.test("a kernel without a reduction is left as it is", () => {
  const kernel = kernelOf("int32", (x) => x);
  assert.equal(lowerReductions(kernel), kernel);
});

Deno.test("a state crosses the workgroup word by word, four between each pair of barriers", () => {
  for (
    const [types, words] of [[["int32"], 1], [["int64", "float64"], 4], [["int64", "int64", "float32"], 5]]
  ) {
    for (const [pass, shuffles] of [[lowerReductions, 0], [lowerReductionsWithSubgroups, words]]) {
      const kernel = pass(summing(types, false));
      verify(kernel);
      assert.equal(countOf(kernel, "reduce"), 0);
      assert.equal(countOf(kernel, "barrier"), 2 * Math.ceil(words / 4));
      assert.equal(countOf(kernel, "shuffleXor"), shuffles);
      assert.equal(accesses(kernel, "store", ({ space }) => space === "shared"), words);
    }
  }
});

Deno.test("only the grid stage uses the work buffer: to store, to resume and to merge", () => {
  for (const [withGrid, expected] of [[false, [0, 0]], [true, [3, 6]]]) {
    const kernel = lowerReductions(summing(["int64", "float32"], withGrid));
    verify(kernel);
    assert.deepEqual(
      ["store", "load"].map((kind) => accesses(kernel, kind, ({ name }) => name === "work")),
      expected,
    );
  }
});

Deno.test("a reduction is lowered with shuffles just where there are subgroups", () => {
  for (const subgroups of [false, true]) {
    const kernel = lower(summing(["int32"], false), { subgroups });
    assert.deepEqual([countOf(kernel, "reduce"), countOf(kernel, "shuffleXor") > 0], [0, subgroups]);
  }
});

Deno.test("on the portable target a reduction becomes core WGSL", () => {
  const wgsl = printWgsl(lower(summing(["int64", "float64"], true), { unroll: true }));
  assert.match(wgsl, /workgroupBarrier/);
  assert.doesNotMatch(wgsl, /\b([iuf]64|enable)\b|subgroup/);
});
