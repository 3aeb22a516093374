// The derivatives of random programs on the reference, against finite differences in float64.
import assert from "node:assert/strict";
import { grad, jvp, scope } from "../../../mod.ts";
import { REFERENCE } from "../../support/backends.ts";
import { inputsOf, numbersOf, outputsOf, traceProgram } from "../../support/op_programs.ts";
import { assertForPrograms } from "../../support/op_search.ts";
import {
  FLOAT_OPS,
  floatInputs,
  noiseLike,
  smoothRecipe,
  weightedSum,
} from "../../support/smooth_programs.ts";

// At this step rounding costs about 1e-10 of the values, and the stencil's own error is below that.
const STEP = 1e-5, TOLERANCE = 1e-7, MOST_KINKS = 0.02;
/** A share of the step. Sampled evenly, the teeth of `remainder` can look like a straight line. */
const SHORT = 0.618;

const GENERAL = { ops: FLOAT_OPS, recipe: () => smoothRecipe(["float64"], 3) };

/** These ops are smooth at zero, where a rule that divides or that treats zero apart goes wrong. */
const AT_ZEROS = {
  ops: [
    "prod",
    "cumprod",
    "mul",
    "chainRule",
    "div",
    "pow",
    "square",
    "gelu",
    "geluTanh",
    "silu",
    "logaddexp",
    "softmax",
    "variance",
  ],
  recipe: () => ({
    ...smoothRecipe(["float64"], 0),
    elements: () => (random) => random.oneIn(3) ? 0 : 0.5 + random.fraction(),
  }),
};

/** The slopes of `at(t)` at 0. There are none near a kink, where those from the left and the right differ. */
function slopesOf(at) {
  const rows = [-2, -1, 0, 1, 2, -SHORT, SHORT].map((k) => scope(() => at(k * STEP).flatMap(numbersOf)));
  const slopes = rows[2].map((_, i) => {
    const [a, b, c, d, e, before, after] = rows.map((row) => row[i] / STEP);
    const central = (a - 8 * b + 8 * d - e) / 12,
      left = (a - 4 * b + 3 * c) / 2,
      right = (4 * d - 3 * c - e) / 2;
    const bound = TOLERANCE * (1 + Math.abs(central));
    const gaps = [left - right, (after - before) / (2 * SHORT) - central];
    return gaps.every((gap) => Math.abs(gap) <= bound) ? { central, bound } : undefined;
  });
  return slopes.includes(undefined) ? undefined : slopes;
}

/** The program as a function of its float inputs. In `held`, what `stopGradient` gives does not move with them. */
function asFunctions(program) {
  const inputs = inputsOf(program, "reference"), floats = floatInputs(program);
  const merged = (xs) => inputs.map((t, i) => xs[floats.indexOf(i)] ?? t);
  const values = traceProgram(program, inputs);
  const steps = program.steps.map((step) =>
    step.op === "stopGradient" ? { ...step, op: "slice", args: [values.get(step.results[0])] } : step
  );
  const of = (program) => (xs) => outputsOf(program, merged(xs)).filter(({ dtype }) => dtype === "float64");
  return { point: floats.map((i) => inputs[i]), fn: of(program), held: of({ ...program, steps }) };
}

const moved = (point, direction, t) => point.map((x, i) => x.add(direction[i].mul(t)));
const inner = (a, b) => a.map((t, i) => t.mul(b[i]).sum()).reduce((sum, t) => sum.add(t));

/** `claims` gives pairs of derivatives and the function of one number whose slopes they should be. */
function testDerivatives(name, { ops, recipe }, runs, claims) {
  Deno.test(name, async () => {
    await REFERENCE.use();
    let points = 0, kinks = 0;
    const checked = new Set();
    await assertForPrograms({ name, ops, runs, recipe }, (program, random) =>
      scope(() => {
        const functions = asFunctions(program), seed = random.word();
        const lossOf = (fn) => (xs) => weightedSum(fn(xs), seed);
        const direction = functions.point.map((x) => noiseLike(x, random));
        for (const [derivatives, at] of claims({ ...functions, lossOf, direction })) {
          const actual = derivatives.flatMap(numbersOf), slopes = slopesOf(at);
          points++;
          if (!slopes) {
            kinks++;
            continue;
          }
          assert.equal(actual.length, slopes.length);
          slopes.forEach(({ central, bound }, i) =>
            assert.ok(Math.abs(actual[i] - central) <= bound, `slope ${i} is ${actual[i]}, not ${central}`)
          );
          for (const { op } of program.steps) checked.add(op);
        }
      }));
    assert.ok(kinks <= MOST_KINKS * points, `${kinks} of ${points} points are near a kink`);
    assert.deepEqual(ops.filter((op) => !checked.has(op)), []);
  });
}

function gradients({ point, fn, held, lossOf, direction }) {
  const all = grad(lossOf(fn))(point);
  assert.deepEqual(all.map((g) => [g.dtype, g.shape]), point.map((x) => [x.dtype, x.shape]));
  return point.map((x, i) => [
    [all[i].mul(direction[i]).sum()],
    (t) => [lossOf(held)(point.with(i, x.add(direction[i].mul(t))))],
  ]);
}

function tangents({ point, fn, held, direction }) {
  return [[jvp(fn, [point], [direction])[1], (t) => held(moved(point, direction, t))]];
}

function curvatures({ point, fn, held, lossOf, direction }) {
  // The sine makes cotangents depend on the point, so that linear ops have their rules differentiated too.
  const gradientOf = (fn) => grad(lossOf((xs) => fn(xs).map((t) => t.sin())));
  const product = grad((xs) => inner(gradientOf(fn)(xs), direction))(point);
  return [[product, (t) => gradientOf(held)(moved(point, direction, t))]];
}

testDerivatives("the gradient by each input is the slope of the loss", GENERAL, 3, gradients);
testDerivatives("jvp gives the slopes of the outputs", GENERAL, 2, tangents);
testDerivatives("a Hessian-vector product is the slope of the gradient", GENERAL, 2, curvatures);
testDerivatives("gradients are right at zeros", AT_ZEROS, 5, gradients);
testDerivatives("Hessian-vector products are right at zeros", AT_ZEROS, 10, curvatures);
