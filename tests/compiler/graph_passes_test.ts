// The passes on graphs and on layouts alone. Nothing is computed.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { referenceBackend } from "../../backends/reference/mod.ts";
import { pushThrough, stretchResults } from "../../compiler/fusion/compose.ts";
import { dropDeadNodes, shareCommonNodes } from "../../dispatch/graph/simplify.ts";
import { widenHalves } from "../../dispatch/graph/widen_halves.ts";
import { broadcastLayout, cutLayout, permuteLayout, reshapeLayout, rowMajor } from "../../dispatch/layout.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { newView } from "../../dispatch/view.ts";
import { resolveSlice } from "../../ops/shape/slice_specs.ts";
import { RUNS, SEED } from "../support/effort.ts";
import { Random } from "../support/random.ts";
import { placesOf } from "./interpreter.ts";

/** Builds a graph, runs a pass and shows what is left. `write` returns the results. */
function after(pass, dtype, write) {
  const graph = [], x = newView(referenceBackend, dtype, [4]), names = new Map([[x.storage, "x"]]);
  const call = (name, inputs, extra = {}) => {
    const outputs = [newView(referenceBackend, extra.dtype ?? inputs[0].dtype, [4])];
    graph.push({ op: name, stub: { name }, backend: referenceBackend, inputs, outputs, ...extra });
    return outputs[0];
  };
  const results = write(call, x);
  for (const { outputs: [output] } of graph) if (!results.includes(output)) output.storage.release();
  const show = ({ kind, storage, dtype, value }) =>
    kind === "scalar" ? `${dtype} ${value}` : names.get(storage);
  return dropDeadNodes(pass(graph)).map(({ stub, inputs, outputs: [{ storage, dtype }] }, i) => {
    names.set(storage, `v${i}`);
    return `${storage.held ? "result " : ""}${dtype} ${stub.name}(${inputs.map(show).join(", ")})`;
  });
}

Deno.test("dead nodes are dropped, with all that only they read", () => {
  const left = after((graph) => graph, "int8", (call, x) => {
    const shared = call("neg", [x]);
    call("abs", [call("sign", [shared])]);
    return [call("square", [shared])];
  });
  assert.deepEqual(left, ["int8 neg(x)", "result int8 square(v0)"]);
});

Deno.test("equal calls are shared, and so are equal calls on those", () => {
  const left = after(shareCommonNodes, "int8", (call, x) => {
    const twin = () => call("abs", [call("neg", [x])]);
    return [call("add", [twin(), twin()])];
  });
  assert.deepEqual(left, ["int8 neg(x)", "int8 abs(v0)", "result int8 add(v1, v1)"]);
});

Deno.test("calls that differ in any way are not shared, nor those with scalars or a user's stub", () => {
  const two = scalarOperand("int8", 2);
  const pairs = [
    (call, x) => [call("neg", [x]), call("abs", [x])],
    (call, x) => [call("neg", [x]), call("neg", [{ ...x, offset: 3, strides: [-1] }])],
    (call, x) => ["int16", "int32"].map((dtype) => call("astype", [x], { dtype })),
    (call, x) => [0, -0].map((fill) => call("pad", [x], { attributes: { fill } })),
    (call, x) => [NaN, Infinity].map((fill) => call("pad", [x], { attributes: { fill } })),
    (call, x) => [1, 1n].map((fill) => call("pad", [x], { attributes: { fill } })),
    (call, x) => [call("mul", [x, two]), call("mul", [x, two])],
    (call, x) => [1, 2].map(() => call("own", [x], { foreign: true })),
  ];
  for (const pair of pairs) {
    assert.equal(
      after(shareCommonNodes, "int8", (call, x) => [call("add", pair(call, x))]).length,
      3,
      `${pair}`,
    );
  }
});

Deno.test("widening casts inputs and scalars up, and rounds only results", () => {
  const left = after((graph) => shareCommonNodes(widenHalves(graph)), "float16", (call, x) => {
    const scaled = call("mul", [x, scalarOperand("float16", 0.5)]);
    return [scaled, call("lt", [call("add", [scaled, x]), x], { dtype: "bool" })];
  });
  assert.deepEqual(left, [
    "float32 astype(x)",
    "float32 mul(v0, float32 0.5)",
    "result float16 astype(v1)",
    "float32 add(v1, v0)",
    "result bool lt(v3, v0)",
  ]);
});

Deno.test("widening gives a user's stub the dtypes that it was called with", () => {
  const write = (call, x) => [call("abs", [call("own", [call("neg", [x])], { foreign: true })])];
  assert.deepEqual(after(widenHalves, "bfloat16", write), [
    "float32 astype(x)",
    "float32 neg(v0)",
    "bfloat16 astype(v1)",
    "bfloat16 own(v2)",
    "float32 astype(v3)",
    "float32 abs(v4)",
    "result bfloat16 astype(v5)",
  ]);
});

function drawView(random, layout, mayReshape) {
  const specs = layout.shape.map(() => random.pick([":", ":", "::-1", "::2", "-2:", "-1::-3"]));
  const order = layout.shape.map((_, axis) => [random.word(), axis]).sort(([a], [b]) => a - b).map(([, i]) =>
    i
  );
  const size = placesOf(layout).length, cut = random.pick([1, 2, 3, 4, 6].filter((n) => size % n === 0));
  return random.pick([
    () => cutLayout(layout, resolveSlice(layout.shape, specs).cuts),
    () => permuteLayout(layout, order),
    ...mayReshape
      ? [
        () => reshapeLayout(layout, [cut, size / cut]) ?? layout,
        () => broadcastLayout(layout, [2, ...layout.shape]),
      ]
      : [],
  ])();
}

Deno.test("a view pushed through an op visits the elements that its own were computed from", () => {
  const property = fc.property(fc.integer(), fc.boolean(), (seed, mayReshape) => {
    const random = new Random(seed), lengths = [0, 1, 2].map(() => random.pick([1, 2, 3, 4, 6]));
    const output = permuteLayout(rowMajor(lengths), random.pick([[0, 1, 2], [2, 0, 1], [1, 0, 2]]));
    const input = random.oneIn(3) ? output : {
      shape: output.shape.map((length) => random.oneIn(4) ? 1 : length),
      strides: output.shape.map(() => random.between(-40, 40)),
      offset: 1000,
    };
    const view = [1, 2, 3].reduce((layout) => drawView(random, layout, mayReshape), output);
    const pushed = pushThrough(view, output, input), read = placesOf(broadcastLayout(input, output.shape));
    if (!pushed) return assert.ok(mayReshape && input !== output, "only a reshape may stand in the way");
    const sources = new Map(placesOf(output).map((place, i) => [place, read[i]]));
    assert.deepEqual(placesOf(pushed), placesOf(view).map((place) => sources.get(place)));
  });
  return fc.assert(property, { seed: SEED, numRuns: 3000 * RUNS });
});

Deno.test("a flattened outer product has no strides", () => {
  assert.equal(pushThrough(rowMajor([12]), rowMajor([3, 4]), rowMajor([3, 1])), undefined);
});

Deno.test("results are stretched along the reduced axes, whether they kept those or not", () => {
  const stretched = { shape: [2, 5, 3], strides: [3, 0, 1], offset: 0 };
  for (const shape of [[2, 3], [2, 1, 3], [1, 2, 3, 1]]) {
    assert.deepEqual(stretchResults(rowMajor(shape), [2, 5, 3], [1]), stretched);
  }
  for (const shape of [[3, 2], [6], [2, 5, 3]]) {
    assert.equal(stretchResults(rowMajor(shape), [2, 5, 3], [1]), undefined);
  }
});
