// How much code a program's formulas come to, and how long their loops can run.
import { measure } from "../../../compiler/ir/measure.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import { collect } from "../../../compiler/ir/value.ts";
import { type Dialect, lower } from "../passes/lower.ts";
import type { Step } from "../../../compiler/program.ts";
import type { Cost } from "../../../compiler/target.ts";

/** llvmpipe silently ends a thread's loops after 65,535 rounds in all. This leaves room for error. */
export const MAX_THREAD_ROUNDS = 40_000;

const formulaCosts = new WeakMap<Dialect, Map<string, Cost>>();

function costOfStep(steps: readonly Step[], step: Step & { kind: "formula" }, dialect: Dialect): Cost {
  if (!formulaCosts.has(dialect)) formulaCosts.set(dialect, new Map());
  const known = formulaCosts.get(dialect)!, types = step.args.map((arg) => steps[arg].dtype);
  const key = `${step.formula.name} ${types} ${step.dtype}`;
  if (!known.has(key)) {
    const body = collect(() => {
      const args = types.map((type) => localArray(type, 1).load(0));
      localArray(step.dtype, 1).store(0, step.formula.build(args, step.dtype));
    });
    const kernel = { name: "cost", workgroupSize: 1, buffers: [], uniforms: [], body };
    known.set(key, measure(lower(kernel, { ...dialect, software: false, unroll: false }).body));
  }
  return known.get(key)!;
}

/** Loading an element from memory may take this many rounds of the loops over lanes. */
const INPUT_ROUNDS = 3;

export function costOf(steps: readonly Step[], dialect: Dialect): Cost {
  let size = 0, rounds = 0;
  for (const step of steps) {
    if (step.kind === "input" || step.kind === "reduce") rounds += INPUT_ROUNDS;
    if (step.kind !== "formula") continue;
    const cost = costOfStep(steps, step, dialect);
    size += cost.size;
    rounds += cost.rounds;
  }
  return { size, rounds };
}
