// The steps that keep a variance in range. Done in full, they would take longer than the rest of its kernel.
import { ABOVE_COUNTS, belowInfinity, scaledExactly } from "../../../compiler/float_folds.ts";
import type { Reducer } from "../../../compiler/folds.ts";
import { constant } from "../../../compiler/ir/value.ts";
import { formatOf, isFinite, toBits } from "../../../compiler/numerics/format.ts";
import { formula } from "../../../compiler/program.ts";
import type { Target } from "../../../compiler/target.ts";

/** Plain sums at two scales. The next pass takes out their rounding errors, and the subnormals that they drop. */
const mean: Reducer = {
  name: "roughMean",
  over: (type) => ({
    identity: [constant(type, 0), constant(type, 0)],
    step: ([usual, lowered], x) => [usual.fastAdd(x), lowered.fastAdd(x.fastMul(1 / ABOVE_COUNTS).pin())],
    merge: (a, b) => a.map((sum, i) => sum.fastAdd(b[i]).pin()),
    finish([usual, lowered], count) {
      const fits = isFinite(usual), quotient = fits.select(usual, lowered).fastDiv(count.cast(type)).pin();
      return belowInfinity(quotient.fastMul(fits.select(constant(type, 1), ABOVE_COUNTS)).pin());
    },
  }),
};

/** Under a scale below 1 a subnormal counts for nothing, whatever becomes of it. */
const mul = formula("scale", (x, scale) => {
  const { one, leadingOne } = formatOf("float32");
  return scaledExactly(x, scale, toBits(scale).max(one).sub(one - leadingOne));
});

export const GUARDS: Target["guards"] = { mean, mul };
