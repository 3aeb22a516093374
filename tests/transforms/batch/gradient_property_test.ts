// `vmap` and `grad` around each other, on random programs, against the same with a loop on the reference.
import assert from "node:assert/strict";
import { grad, memory, vmap } from "../../../mod.ts";
import { CPU, REFERENCE, WEBGPU } from "../../support/backends.ts";
import { evaluate } from "../../support/check.ts";
import { testOn } from "../../support/each_backend.ts";
import { outputsOf } from "../../support/op_programs.ts";
import { assertForPrograms } from "../../support/op_search.ts";
import { Random } from "../../support/random.ts";
import {
  assertGradientsNear,
  FLOAT_OPS,
  floatInputs,
  smoothRecipe,
  weightedSum,
} from "../../support/smooth_programs.ts";
import { batchedInputs, drawMappings, loop } from "./loop.ts";

const batch = (fn, { inAxes, outAxes }) => vmap(fn, { inAxes, outAxes });

const ORDERS = {
  "vmap of grad": (mapped, gradient, fn) => mapped(gradient(fn)),
  "grad of vmap": (mapped, gradient, fn) => gradient(mapped(fn)),
};

async function check(device, share, order, program, random) {
  const [drawn] = drawMappings(program, 1, random), seed = random.word();
  const gradient = (fn) =>
    grad((...args) => weightedSum(fn(...args), seed), { argnums: floatInputs(program) });
  const run = (over, device) =>
    evaluate(() => {
      // The entries lie near the point that the program is known to be tame at.
      const random = new Random(seed);
      const args = batchedInputs(program, [drawn], device, ({ dtype, values, draw }) =>
        dtype.includes("float")
          ? values.map((value) =>
            value + (random.fraction() - 0.5) / 2000
          )
          : draw(random));
      return order(
        (fn) =>
          over(fn, drawn),
        gradient,
        (...args) =>
          outputsOf(program, args),
      )(...args);
    });
  const expected = await run(loop, "reference"), before = memory(device).live;
  assertGradientsNear(JSON.stringify(drawn), await run(batch, device), expected, share);
  assert.equal(memory(device).live, before, "memory is left");
}

// The shares are 256 rounding units. A software GPU compiles float32 sooner.
const DEVICES = [[REFERENCE, "float64", 2 ** -44, 1.5], [CPU, "float64", 2 ** -44, 0.3], [
  WEBGPU,
  "float32",
  2 ** -15,
  0.02,
]];

for (const [tested, dtype, share, runs] of DEVICES) {
  for (const [name, order] of Object.entries(ORDERS)) {
    testOn(tested, `${name} gives what it gives with a loop`, async () => {
      await tested.use();
      await assertForPrograms(
        { name: `${name} on ${tested.device}`, ops: FLOAT_OPS, runs, recipe: () => smoothRecipe([dtype], 2) },
        (program, random) => check(tested.device, share, order, program, random),
      );
    });
  }
}
