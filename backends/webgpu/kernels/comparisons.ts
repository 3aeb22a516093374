// A pipeline takes milliseconds to compile, so on a GPU all six comparisons share two: one for two tensors, and
// one for a tensor and a scalar. The operator is in the uniforms.
import { isFloat } from "../../../dispatch/dtype.ts";
import { mapValues } from "../../../dispatch/tables.ts";
import { areOrdered, orderedInteger } from "../../../compiler/numerics/format.ts";
import type { Formula, Rule } from "../../../compiler/program.ts";
import { compareWithScalar, flag, type Operator, OPERATORS } from "../../../compiler/rules/interval.ts";

const COMPARE: Formula = {
  name: "compare",
  build([x, y, below, equal, above, negated]) {
    const [a, b] = isFloat(x.type) ? [orderedInteger(x), orderedInteger(y)] : [x, y];
    const holds = a.lt(b).and(below).or(a.eq(b).and(equal)).or(a.gt(b).and(above));
    return (isFloat(x.type) ? holds.and(areOrdered(x, y)) : holds).xor(negated);
  },
};

function comparison(operator: Operator): Rule {
  const flags = [operator.below, operator.equal, operator.above, operator.negated].map(flag);
  return (program, args) =>
    args.every(({ kind }) => kind === "term")
      ? program.apply(COMPARE, [...args, ...flags], "bool")
      : compareWithScalar(program, args, operator);
}

export const sharedComparisons: Record<keyof typeof OPERATORS, Rule> = mapValues(OPERATORS, comparison);
