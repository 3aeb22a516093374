// How a thread of the tiled product stores its sums: as they are, or after a program has run on each.
import { forRange, range, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import { evaluator, type Step } from "../../../../compiler/program.ts";
import type { Sum } from "./accumulate.ts";
import { vectorOf } from "./slabs.ts";

/** The program's first input is the sum. */
export interface Ending {
  readonly key: string;
  readonly steps: readonly Step[];
  readonly results: readonly number[];
}

/** A buffer, and where in it the element of a row and a column of the tile lies. */
export interface Sheet {
  readonly buffer: Memory;
  at(row: Value, column: Value): Value;
}

/** A thread's share of the tile. */
export interface Block {
  /** Row by row. */
  readonly sums: readonly Sum[];
  readonly width: number;
  /** How many neighbours are stored as one vector. */
  readonly run: number;
  /** The tile's row (side 0) or column (side 1) that is the thread's `own`-th. */
  placeOf(side: number, own: number): Value;
  isInside(row: Value, column: Value): Value;
}

export interface Operands {
  readonly inputs: readonly Sheet[];
  readonly outputs: readonly Sheet[];
  readonly scalars: readonly Value[];
}

/** What the outputs store for a run of sums. */
function finishRun(
  { steps, results }: Ending,
  operands: Operands,
  sums: Memory,
  load: (sheet: Sheet) => Memory,
): Memory[] {
  if (steps.length === 1) return results.map(() => sums);
  const given = [sums, ...operands.inputs.map(load)], run = sums.place.length!;
  const stored = results.map((step) => localArray(steps[step].dtype, run, "stored"));
  repeat(run, (lane) => {
    const valueOf = evaluator(steps, (i) => {
      const step = steps[i];
      if (step.kind === "input") return given[step.slot].load(lane);
      return step.kind === "scalar" ? operands.scalars[step.slot] : undefined;
    });
    results.forEach((step, i) => stored[i].store(lane, valueOf(step)));
  }, { compact: true });
  return stored;
}

function storeRow(
  block: Block,
  ending: Ending,
  operands: Operands,
  row: Value,
  sumAt: (own: number) => Value,
): void {
  const { width, run } = block, lanes = range(run);
  for (let own = 0; own < width; own += run) {
    const column = block.placeOf(1, own);
    const load = ({ buffer, at }: Sheet): Memory =>
      vectorOf(lanes.map((lane) => buffer.load(at(row, column.add(lane)))));
    when(block.isInside(row, column), () => {
      const stored = finishRun(ending, operands, vectorOf(lanes.map((lane) => sumAt(own + lane))), load);
      operands.outputs.forEach(({ buffer, at }, i) => {
        if (run === 1) buffer.store(at(row, column), stored[i].load(0));
        else buffer.storeVector(at(row, column).div(run), stored[i]);
      });
    });
  }
}

export function storeBlock(block: Block, ending: Ending, operands: Operands): void {
  const { sums, width } = block, rows = range(sums.length / width);
  if (ending.steps.length === 1) {
    for (const i of rows) {
      storeRow(block, ending, operands, block.placeOf(0, i), (own) => sums[i * width + own].get());
    }
    return;
  }
  // A loop keeps the shader short. Its rows are picked by branches, since an index would move the sums out of registers.
  forRange(0, rows.length, 1, (turn) => {
    const picked = localArray(ending.steps[0].dtype, width, "row"), place = localArray("uint32", 1, "place");
    for (const i of rows) {
      when(turn.eq(i), () => {
        place.store(0, block.placeOf(0, i));
        for (const own of range(width)) picked.store(own, sums[i * width + own].get());
      });
    }
    storeRow(block, ending, operands, place.load(0), (own) => picked.load(own));
  });
}
