// How the steps of a program with reductions depend on one another.
import type { Fold } from "./folds.ts";
import type { Step } from "./program.ts";

/** Which steps have one value for each result, and not one for each element. */
export function perResultSteps(steps: readonly Step[], isPerResult: (input: number) => boolean): boolean[] {
  const perResult: boolean[] = [];
  for (const step of steps) {
    if (step.kind === "input") perResult.push(isPerResult(step.slot));
    else perResult.push(step.kind === "reduce" || step.args.every((arg) => perResult[arg]));
  }
  return perResult;
}

/** The reduce steps, in groups that each need only the results of earlier groups. */
export function phasesOf(steps: readonly Step[]): number[][] {
  const depths: number[] = [], phases: number[][] = [];
  steps.forEach((step, i) => {
    const depth = Math.max(0, ...step.args.map((arg) => depths[arg]));
    if (step.kind === "reduce") (phases[depth] ??= []).push(i);
    depths.push(step.kind === "reduce" ? depth + 1 : depth);
  });
  return phases;
}

export function foldOf(steps: readonly Step[], index: number): Fold {
  const step = steps[index] as Step & { kind: "reduce" };
  return step.reducer.over(steps[step.args[0]].dtype);
}
