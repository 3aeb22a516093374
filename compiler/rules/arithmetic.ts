import { isZero } from "../numerics/format.ts";
import { type Formula, formula, type Rule } from "../program.ts";
import { division } from "./division.ts";

const CAST: Formula = { name: "astype", build: ([x], result) => x.cast(result) };

export const astype: Rule = (program, args, dtype) => program.apply(CAST, args, dtype);
export const add: Rule = formula("add", (x, y) => x.type === "bool" ? x.or(y) : x.add(y));
export const sub: Rule = formula("sub", (x, y) => x.sub(y));
export const mul: Rule = formula("mul", (x, y) => x.type === "bool" ? x.and(y) : x.mul(y));
/** A zero is left out of the product, which would take a GPU's slow path. */
export const chainRule: Rule = formula(
  "chainRule",
  (cotangent, slope) => {
    const vanishes = isZero(cotangent);
    return vanishes.select(cotangent, vanishes.select(1, cotangent).mul(slope));
  },
);
export const div: Rule = formula("div", (x, y) => x.div(y));
export const floorDivide: Rule = division("floorDivide");
export const remainder: Rule = division("remainder");
export const fmod: Rule = division("fmod");
export const square: Rule = formula("square", (x) => x.type === "bool" ? x : x.mul(x));
export const sqrt: Rule = formula("sqrt", (x) => x.sqrt());
