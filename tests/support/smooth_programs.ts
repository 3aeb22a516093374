// Random programs that have a gradient, and the losses made of them.
import assert from "node:assert/strict";
import { type DType, isFloat } from "../../dispatch/dtype.ts";
import { decodeElements } from "../../dispatch/typed_arrays.ts";
import { Tensor } from "../../mod.ts";
import { findDifference, type Snapshot } from "./compare.ts";
import { DRAWN_OPS, type OpName } from "./op_calls.ts";
import {
  drawProgramAround,
  dtypesOf,
  fromNumbers,
  mapArguments,
  numbersOf,
  type Program,
  type Recipe,
  resultsOf,
} from "./op_programs.ts";
import { Random } from "./random.ts";

/** Each function's domain holds one of them. */
const RANGES = [[-2, 2], [-2, 2], [-0.9, 0.9], [0.2, 0.9], [1.2, 3]];
const LARGEST = 50, STEEPEST = 50, NUDGE = 1e-3;

/** Elements between -1 and 1, which are the same in each float dtype. */
export function noiseLike({ shape, size, dtype, device }: Tensor, random: Random): Tensor {
  const values = Array.from({ length: size }, () => random.sign() * random.between(16, 127) / 128);
  return fromNumbers(values, shape, dtype, device);
}

/** Whether a call is defined and of modest size and slope around its operands. It asks no gradient rule. */
function isTame(op: OpName, args: unknown[], random: Random): boolean {
  if (op === "astype" || op === "asarray") return true;
  const seed = random.word();
  const [before, at, after] = [-NUDGE, 0, NUDGE].map((step) => {
    const random = new Random(seed);
    const nudged = mapArguments(args, (arg) => {
      if (!(arg instanceof Tensor) || !isFloat(arg.dtype)) return arg;
      const wide: Tensor = arg.astype("float64");
      return wide.add(noiseLike(wide, random).mul(step));
    });
    return resultsOf(op, nudged).flatMap(numbersOf);
  });
  return at.every((value, i) =>
    Math.abs(value) <= LARGEST &&
    [before[i], after[i]].every((near) => Math.abs(near - value) <= STEEPEST * NUDGE)
  );
}

function recipeOf(ops: readonly OpName[], dtypes: readonly DType[], reach: number): Recipe {
  return {
    dtypes,
    ops,
    reach,
    elements(random) {
      const [low, high] = random.pick(RANGES);
      return (random) => low + (high - low) * random.fraction();
    },
    accepts: isTame,
    continues: (_, result) => isFloat(result.dtype),
  };
}

/** The ops that give a float when they get floats. */
export const FLOAT_OPS: readonly OpName[] = DRAWN_OPS.filter((op) => {
  if (!dtypesOf(op).includes("float64")) return false;
  let givesFloat = false;
  const continues = (own: OpName, result: Tensor): boolean =>
    givesFloat ||= own === op && isFloat(result.dtype);
  drawProgramAround(op, 0, { ...recipeOf([], ["float64"], 0), continues });
  return givesFloat;
});

export function smoothRecipe(dtypes: readonly DType[], reach: number): Recipe {
  return recipeOf(FLOAT_OPS, dtypes, reach);
}

/** The positions of the inputs that have a gradient. */
export function floatInputs({ inputs }: Program): number[] {
  return inputs.flatMap(({ dtype }, i) => isFloat(dtype) ? [i] : []);
}

/** The float outputs as one number. Each element has a weight of its own, so that no two can be mixed up. */
export function weightedSum(outputs: readonly Tensor[], seed: number): Tensor {
  const random = new Random(seed), zero = fromNumbers([0], [], "float32", outputs[0].device);
  return outputs.filter((t) => isFloat(t.dtype)).reduce(
    (sum, t) => sum.add(t.mul(noiseLike(t, random)).sum()),
    zero,
  );
}

/** The same function of the same values, computed in float64. */
export function inFloat64(program: Program): Program {
  const wide = <T>(value: T): T | DType => /^b?float\d+$/.test(`${value}`) ? "float64" : value;
  return {
    ...program,
    inputs: program.inputs.map((input) => ({ ...input, dtype: wide(input.dtype) })),
    steps: program.steps.map((step) => ({ ...step, args: mapArguments(step.args, wide) })),
  };
}

/** Gradients agree to `share` of the largest, or of 1, which is the size of the terms that may have cancelled. */
export function assertGradientsNear(
  what: string,
  actual: Snapshot[],
  expected: Snapshot[],
  share: number,
): void {
  assert.equal(actual.length, expected.length);
  const sizes = expected.flatMap(({ bytes, dtype }) =>
    Array.from<number | bigint, number>(decodeElements(bytes, dtype), (value) => Math.abs(Number(value)))
  );
  const bound = share * sizes.filter(Number.isFinite).reduce((a, b) => Math.max(a, b), 1);
  expected.forEach((wanted, i) => {
    const difference = findDifference(actual[i], wanted, "exact", sizes.map(() => bound));
    assert.ok(!difference, `${what}, gradient ${i}: ${difference?.message}`);
  });
}
