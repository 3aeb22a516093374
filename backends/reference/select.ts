// `Math.max` and `Math.min` pass NaN on and put +0 above -0, as these ops must.
import { elementwise } from "./elementwise.ts";
import { ordered, WORDS } from "./words.ts";

const { choose } = WORDS;

export const selections = {
  maximum: elementwise({
    int: (a, b) => a > b ? a : b,
    ...ordered((below) => (a: bigint, b: bigint) => choose(below(a, b), b, a)),
    float: (a, b) => Math.max(a, b),
  }),
  minimum: elementwise({
    int: (a, b) => a < b ? a : b,
    ...ordered((below) => (a: bigint, b: bigint) => choose(below(a, b), a, b)),
    float: (a, b) => Math.min(a, b),
  }),
  clip: elementwise<[bigint, bigint, bigint]>({
    int: (a, low, high) => Math.min(Math.max(a, low), high),
    ...ordered((below) => (a: bigint, low: bigint, high: bigint) => {
      const raised = choose(below(a, low), low, a);
      return choose(below(high, raised), high, raised);
    }),
    float: (a, low, high) => Math.min(Math.max(a, low), high),
  }),
  where: elementwise<[never, bigint, bigint]>({
    int: (condition, a, b) => condition ? a : b,
    bigint: (condition, a, b) => choose(condition, a, b),
    float: (condition, a, b) => condition ? a : b,
  }),
};
