// What a reduction kernel is built from, and what one launch of it supplies.
import type { Program, Term } from "../../../../compiler/program.ts";
import type { Movement } from "../../vector/access.ts";
import type { CpuView } from "../define.ts";
import type { WithScalars } from "../map.ts";
import type { Walked } from "../operands.ts";
import type { Share } from "../tasks.ts";

export interface ReduceForm {
  readonly key: string;
  readonly program: Program;
  /** The step that each output stores. */
  readonly results: readonly Term[];
  /** Whether the kernel does all the work, leaves the state of each split, or merges those states. */
  readonly role: "whole" | "partial" | "final";
  readonly keptRank: number;
  readonly reducedRank: number;
  /** For each output, then each input: how it moves from lane to lane, and whether it has one value for each result. */
  readonly movements: readonly Movement[];
  readonly perResult: readonly boolean[];
  /** For each of those too, whether the first pass over a row scouts for it. */
  readonly scouted: readonly boolean[];
  /** Whether it passes over elements that cannot win. */
  readonly screens: boolean;
}

export function withKey(form: Omit<ReduceForm, "key">): ReduceForm {
  const { program, results, ...plain } = form;
  return { ...form, key: JSON.stringify([program.key, results, plain]) };
}

/** The iteration goes over the kept axes, then the reduced ones. An item is a split and a result, or a band of them. */
export interface ReduceArgs extends Walked, WithScalars {
  readonly share: Share;
  readonly results: number;
  /** The elements of each result: `splits` runs of `span`, of which the last may be shorter. */
  readonly count: number;
  readonly splits: number;
  readonly span: number;
  /** With several splits: eight bytes for each field, split and result. */
  readonly states?: CpuView;
}
