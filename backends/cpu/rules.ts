// The rule of each elementwise stub: the compiler's own, but for two divisions.
import type { Rule } from "../../compiler/program.ts";
import { division } from "../../compiler/rules/division.ts";
import * as shared from "../../compiler/rules/mod.ts";
import { divideWide } from "./numerics/wide_division.ts";

export const RULES: Record<keyof typeof shared, Rule> = {
  ...shared,
  floorDivide: division("floorDivide", divideWide),
  remainder: division("remainder", divideWide),
};
