// How much code a program's formulas come to, and about how long they take.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { formulaMeasurer } from "../../../compiler/measure_formulas.ts";
import type { Step } from "../../../compiler/program.ts";
import { lower } from "../passes/lower.ts";

export const measureSteps = formulaMeasurer(lower);

/** A rough figure for one element, by which work is cut into tasks. */
export function nsOf(steps: readonly Step[]): number {
  let bytes = 0;
  for (const { kind, dtype } of steps) if (kind !== "scalar") bytes = Math.max(bytes, DTYPES[dtype].bytes);
  return bytes * (0.04 + 0.008 * (steps.length + measureSteps(steps).usual));
}

/** From this many operations, a formula has enough to do on two registers of each value. */
export const HEAVY = 16;
