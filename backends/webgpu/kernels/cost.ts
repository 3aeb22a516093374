// How much code a program's formulas come to, and how long their loops can run.
import { type Dialect, lower } from "../passes/lower.ts";
import type { Cost } from "../../../compiler/ir/measure.ts";
import { formulaMeasurer, type Measurer } from "../../../compiler/measure_formulas.ts";
import type { Step } from "../../../compiler/program.ts";

/** llvmpipe silently ends a thread's loops after 65,535 rounds in all. This leaves room for error. */
export const MAX_THREAD_ROUNDS = 40_000;

/** This bounds the time that a shader takes to compile. */
export const MAX_CODE_SIZE = 16_000;

const measurers = new WeakMap<Dialect, Measurer>();

/** Loading an element from memory may take this many rounds of the loops over lanes. */
const INPUT_ROUNDS = 3;

export function costOf(steps: readonly Step[], dialect: Dialect, chosen?: readonly Step[]): Cost {
  if (!measurers.has(dialect)) {
    measurers.set(
      dialect,
      formulaMeasurer((kernel) => lower(kernel, { ...dialect, software: false, unroll: false })),
    );
  }
  const { size, usual, rounds } = measurers.get(dialect)!(steps, chosen);
  const loads = steps.filter(({ kind }) => kind === "input" || kind === "reduce").length;
  return { size, usual, rounds: rounds + INPUT_ROUNDS * loads };
}
