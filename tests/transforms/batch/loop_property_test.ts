// Random programs under `vmap` on each device, against a loop over the entries on the reference.
import assert from "node:assert/strict";
import { isFloat, RANGES } from "../../../dispatch/dtype.ts";
import { fuse, memory, scope, Tensor, vmap, where, zerosLike } from "../../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../../support/backends.ts";
import { evaluate } from "../../support/check.ts";
import { findDifference, snapshot, UNSPECIFIED } from "../../support/compare.ts";
import { modesOf, testOn } from "../../support/each_backend.ts";
import { DRAWN_OPS } from "../../support/op_calls.ts";
import { dtypesOf, mapArguments, outputsOf, resultsOf, traceProgram } from "../../support/op_programs.ts";
import { assertForPrograms } from "../../support/op_search.ts";
import { OP_TABLE } from "../../support/op_table.ts";
import { Random } from "../../support/random.ts";
import { BOUNDS, boundsOf } from "../../support/reduction_bounds.ts";
import { batchedInputs, drawMappings, loop } from "./loop.ts";

/** These add terms in an order of their own, and have no bound in the op table. */
const SUMS = [
  "cumsum",
  "matmul",
  "dot",
  "tensordot",
  "vecdot",
  "scatterAdd",
  "bincount",
  "einsum",
  "convolve",
  "correlate",
  "histogram",
];
const rowOf = (op) => OP_TABLE.find(({ name }) => name === op);
const toleranceOf = (op) => rowOf(op)?.tolerance ?? "exact";
/** A covariance may err as a variance does, by a share of the largest that its two variables could have. */
const COVARIANCES = {
  cov: (_, y, __, ofSum) => {
    const spreads = (y.ndim > 0 ? y.diag() : y).sqrt();
    return spreads.outer(spreads).reshape(y.shape).mul(4 * ofSum);
  },
  corrcoef: (_, y, __, ofSum) => y.onesLike().mul(4 * ofSum),
};
const isBounded = (op) => op in BOUNDS || op in COVARIANCES || SUMS.includes(op) || op === "cumprod";
const multiplies = ({ op, args }) => op === "scatter" && args[3].combine === "mul";

/** Few values, so that there are ties, and now and then an edge of the dtype. */
function elements(random, dtype) {
  if (dtype === "bool") return (random) => random.between(0, 1);
  const edges = isFloat(dtype) ? [NaN, Infinity, -Infinity, -0] : RANGES[dtype].map(Number);
  const rarity = random.pick([3, 3, 30, 1000]), unit = isFloat(dtype) ? random.pick([1, 0.3]) : 1;
  const least = dtype.startsWith("uint") ? 0 : -4;
  return (random) => random.oneIn(rarity) ? random.pick(edges) : random.between(least, 6) * unit;
}

function recipe(op, random) {
  // Floats have the most special cases.
  const floats = dtypesOf(op).filter(isFloat);
  const own = random.pick(floats.length > 0 && random.oneIn(3) ? floats : dtypesOf(op));
  return {
    dtypes: [own, own, own, random.pick(dtypesOf(op))],
    ops: DRAWN_OPS,
    reach: 2,
    elements,
    // An inexact result ends its chain, so that each output has the bound of a single op.
    continues: (op, { dtype }) =>
      !isFloat(dtype) || (toleranceOf(op) === "exact" && !isBounded(op) && op !== "scatter"),
  };
}

/** Where the finite terms alone pass the range of the running total, which may then be NaN or infinite. */
function mayOverflow(op, sizes) {
  const finitePart = (t) => t.astype(t.dtype === "float64" ? t.dtype : "float32").nanToNum({ posinf: 0 });
  const finite = mapArguments(
    sizes,
    (arg) => arg instanceof Tensor && isFloat(arg.dtype) ? finitePart(arg) : arg,
  );
  if (op === "scatterAdd" && typeof finite[2] === "number" && !Number.isFinite(finite[2])) finite[2] = 0;
  return resultsOf(op, finite)[0].eq(Infinity);
}

/** The error allowed in each element of a step's result. */
function boundsOfStep({ op, args }, result, values) {
  const isProduct = op === "cumprod" || multiplies({ op, args });
  if (!isFloat(result.dtype) || !(isBounded(op) || isProduct) || result.size === 0) {
    return zerosLike(result, { dtype: "float64" });
  }
  const given = mapArguments(args, (arg) => values.get(arg) ?? arg);
  if (op in BOUNDS) return boundsOf(BOUNDS[op], given[0], result, given[1]);
  if (op in COVARIANCES) return boundsOf(COVARIANCES[op], given[0], result);
  if (isProduct) return boundsOf((_, y, __, ofSum) => y.abs().mul(ofSum), given[0], result);
  const sizes = mapArguments(given, (arg) => arg instanceof Tensor && isFloat(arg.dtype) ? arg.abs() : arg);
  if (op === "scatterAdd" && typeof sizes[2] === "number") sizes[2] = Math.abs(sizes[2]);
  if (op === "histogram") sizes[0] = given[0];
  const [totals] = resultsOf(op, sizes), areEdges = totals.size !== result.size;
  if (areEdges) return zerosLike(result, { dtype: "float64" });
  const bounds = boundsOf((total, _, __, ofSum) => total.abs().mul(ofSum), totals, result);
  return op === "histogram" ? bounds : where(mayOverflow(op, sizes), UNSPECIFIED, bounds);
}

async function check(device, depth, program, random) {
  const mappings = drawMappings(program, depth, random), seed = random.word(), fuses = random.oneIn(3);
  const argsOn = (device) => {
    const random = new Random(seed);
    return batchedInputs(program, mappings, device, ({ draw }) => draw(random));
  };
  const steps = program.outputs.map((name) => program.steps.find(({ results }) => results.includes(name)));
  const withBounds = (...args) => {
    const values = traceProgram(program, args), outputs = program.outputs.map((name) => values.get(name));
    return [...outputs, ...outputs.map((t, i) => boundsOfStep(steps[i], t, values))];
  };
  const expected = await evaluate(() => mappings.reduce(loop, withBounds)(...argsOn("reference")));
  const mapped = mappings.reduce(
    (fn, { inAxes, outAxes }) => vmap(fn, { inAxes, outAxes }),
    (...args) => outputsOf(program, args),
  );

  // No scope tidies up here, so whatever `vmap` leaves behind shows.
  const before = memory(device).live, args = scope(() => argsOn(device));
  const results = (fuses ? fuse(mapped) : mapped)(...args), actual = await Promise.all(results.map(snapshot));
  for (const t of [...args, ...results]) t.dispose();
  const context = `${fuses ? "fused, " : ""}${JSON.stringify(mappings)}`;
  assert.equal(memory(device).live, before, `memory is left, ${context}`);

  steps.forEach(({ op, args }, i) => {
    const bounds = isBounded(op) || multiplies({ op, args })
      ? new Float64Array(expected[steps.length + i].bytes.slice().buffer)
      : undefined;
    const difference = findDifference(actual[i], expected[i], toleranceOf(op), bounds);
    assert.ok(!difference, `${program.outputs[i]}: ${difference?.message}\n  ${context}`);
  });
}

for (const [tested, runs] of [[REFERENCE, 3], [CPU, 0.5], [WEBGPU, 0.06]]) {
  for (const depth of [1, 2]) {
    for (const portable of tested === REFERENCE ? [false] : modesOf(tested, depth)) {
      const name = `${depth === 1 ? "vmap" : "vmap of vmap"} gives what a loop gives${
        portable ? ", portable" : ""
      }`;
      testOn(tested, name, async () => {
        await tested.use({ portable });
        await assertForPrograms(
          { name: `${name} on ${tested.device}`, ops: DRAWN_OPS, runs: runs / depth ** 2, recipe },
          (program, random) => check(tested.device, depth, program, random),
        );
      });
    }
  }
}

// A batch of sorted vectors has a search of its own, which must order NaN and the zeros as the kernel does.
testOn(REFERENCE, "vmap searches among NaNs as a loop does", async ({ device }) => {
  await REFERENCE.use();
  const elements = () => (random) => random.pick([NaN, NaN, -Infinity, Infinity, -0, 0, 1]);
  const edges = (op, random) => ({ ...recipe(op, random), dtypes: ["float32"], reach: 0, elements });
  await assertForPrograms(
    { name: "searches", ops: ["searchsorted", "isin"], runs: 10, recipe: edges },
    (program, random) => check(device, 1, program, random),
  );
});
