// float32 arithmetic without the tests for subnormals, for the nodes that allow it.
import type { Arithmetic } from "../../dispatch/context.ts";
import type { Value } from "../ir/value.ts";
import { formula, type Rule } from "../program.ts";

type Builds = Readonly<Record<string, (...args: Value[]) => Value>>;

/** The hardware rounds these correctly. */
const ROUNDED: Builds = {
  add: (x, y) => x.fastAdd(y),
  sub: (x, y) => x.fastSub(y),
  mul: (x, y) => x.fastMul(y),
  square: (x) => x.fastMul(x),
};

const FAST: Builds = { ...ROUNDED, div: (x, y) => x.fastDiv(y), sqrt: (x) => x.fastSqrt() };

/** By the names of the stubs. */
export const RELAXED_RULES: Readonly<Record<Arithmetic, ReadonlyMap<string, Rule>>> = {
  exact: new Map(),
  guarding: new Map(),
  flushing: new Map(
    Object.entries(ROUNDED).map(([name, build]) => [
      name,
      formula(`${name}_flushing`, (...args) => build(...args).pin()),
    ]),
  ),
  fast: new Map(Object.entries(FAST).map(([name, build]) => [name, formula(`${name}_fast`, build)])),
};
