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
export function division(name: DivisionResult, divide: typeof divideIntegers = divideIntegers): Rule {
  const general = formula(name, (x, y) => primitive(name, [x, y], x.type));
  const byInverse: Formula = {
    name: `${name}ByInverse`,
    build: ([x, y, multiplier, shift]) => divide(name, x, y, dividerByInverse({ multiplier, shift })),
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
