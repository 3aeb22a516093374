// Runs a property on programs around each op in turn, so that none is left to chance.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { searchForFault, showError } from "./check.ts";
import { RUNS, SEED } from "./effort.ts";
import type { OpName } from "./op_calls.ts";
import { drawProgramAround, listProgram, type Program, type Recipe } from "./op_programs.ts";
import { Random } from "./random.ts";

export interface OpSearch {
  /** It picks the programs, together with the seed. */
  readonly name: string;
  readonly ops: readonly OpName[];
  /** How many programs a plain op gets. Below 1, the ops take turns by the seed. */
  readonly runs: number;
  recipe(op: OpName, random: Random): Recipe;
}

/** Ops with many forms get so many times the programs. */
// deno-fmt-ignore
const FORMS: { readonly [Name in OpName]?: number } = {
  matmul: 8, norm: 8, searchsorted: 6, pad: 4, take: 4, takeAlongAxis: 4, scatterAdd: 4, clip: 4,
  quantile: 3, bincount: 3, isin: 3, with: 3, slice: 3, prod: 3, cumprod: 3, scatter: 8, putAlongAxis: 3,
};

/** `check` throws if a program is wrong. The failure lists the first such program of each op. */
export async function assertForPrograms(
  { name, ops, runs, recipe }: OpSearch,
  check: (program: Program, random: Random) => void | Promise<void>,
): Promise<void> {
  const faults: string[] = [], phase = new Random(SEED + name.length).fraction();
  let due = phase, checked = 0;
  for (const op of ops) {
    const count = Math.floor(due += runs * RUNS * (FORMS[op] ?? 1));
    due -= count;
    if (count === 0) continue;
    const fault = await searchForFault(`${name}, ${op}`, fc.integer(), async (seed) => {
      const random = new Random(seed), program = drawProgramAround(op, random.word(), recipe(op, random));
      checked++;
      try {
        await check(program, random);
      } catch (error) {
        return `${listProgram(program)}\n  ${showError(error)}`;
      }
    }, { seed: SEED, runs: count });
    if (fault) faults.push(fault);
  }
  assert.ok(faults.length === 0, `${faults.length} ops fail:\n${faults.slice(0, 5).join("\n\n")}`);
  assert.ok(checked > 0, "no program was drawn");
}
