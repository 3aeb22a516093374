import { isFloat } from "../../dispatch/dtype.ts";
import { formula, type Rule } from "../program.ts";
import { compareWithScalar, OPERATORS } from "./interval.ts";

/** Only beside floats has a scalar been rounded to their dtype. */
function comparison(name: keyof typeof OPERATORS): Rule {
  const plain = formula(name, (x, y) => x[name](y));
  return (program, args, dtype) =>
    isFloat(args[0].dtype) || args.every(({ kind }) => kind === "term")
      ? plain(program, args, dtype)
      : compareWithScalar(program, args, OPERATORS[name]);
}

export const eq: Rule = comparison("eq");
export const ne: Rule = comparison("ne");
export const lt: Rule = comparison("lt");
export const le: Rule = comparison("le");
export const gt: Rule = comparison("gt");
export const ge: Rule = comparison("ge");
