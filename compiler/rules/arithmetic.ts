import { isBigInteger } from "../../dispatch/dtype.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import { primitive } from "../ir/value.ts";
import {
  divideIntegers,
  dividerByInverse,
  type DivisionResult,
  invertDivisor,
} from "../numerics/integer_division.ts";
import { type Formula, formula, type Rule } from "../program.ts";

/** No hardware divides 64-bit integers quickly, so a scalar divisor is inverted on the host. */
function division(name: DivisionResult): Rule {
  const general = formula(name, (x, y) => primitive(name, [x, y], x.type));
  const byInverse: Formula = {
    name: `${name}ByInverse`,
    build: ([x, y, multiplier, shift]) => divideIntegers(name, x, y, dividerByInverse({ multiplier, shift })),
  };
  return (program, args, dtype) => {
    const divisor = args[1];
    if (divisor.kind !== "scalar" || !isBigInteger(dtype)) return general(program, args, dtype);
    const { multiplier, shift } = invertDivisor(BigInt(divisor.value));
    return program.apply(byInverse, [
      ...args,
      scalarOperand("uint64", multiplier),
      scalarOperand("uint32", shift),
    ], dtype);
  };
}

const CAST: Formula = { name: "astype", build: ([x], result) => x.cast(result) };

export const astype: Rule = (program, args, dtype) => program.apply(CAST, args, dtype);
export const add: Rule = formula("add", (x, y) => x.type === "bool" ? x.or(y) : x.add(y));
export const sub: Rule = formula("sub", (x, y) => x.sub(y));
export const mul: Rule = formula("mul", (x, y) => x.type === "bool" ? x.and(y) : x.mul(y));
export const div: Rule = formula("div", (x, y) => x.div(y));
export const floorDivide: Rule = division("floorDivide");
export const remainder: Rule = division("remainder");
export const fmod: Rule = division("fmod");
export const square: Rule = formula("square", (x) => x.type === "bool" ? x : x.mul(x));
export const sqrt: Rule = formula("sqrt", (x) => x.sqrt());
