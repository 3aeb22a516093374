// Compares one task's pairs on a device with the reference.
import { Buffer } from "node:buffer";
import { fromBytes, scope, type Tensor } from "../../../mod.ts";
import { findDifference, showElement, snapshot } from "../../../tests/support/compare.ts";
import { callOp } from "../../../tests/support/op_table.ts";
import { drawPairs } from "./operands.ts";
import { CHUNK, type Task } from "./plan.ts";

export interface Tally {
  compared: number;
  /** A line for each chunk with a wrong bit. */
  readonly faults: string[];
}

async function compareChunk(
  device: string,
  task: Task,
  count: number,
  seed: number,
  chunk: number,
): Promise<string[]> {
  const { row, dtype, target, portable } = task;
  const operands = drawPairs(dtype, count, seed, chunk).slice(0, row.arity);
  // A scalar divisor has kernels of its own.
  const byScalar = row.preparesScalars && task.pairs > CHUNK && chunk % 4 === 0;
  const [onDevice, onReference] = [device, "reference"].map((device) =>
    operands.map((bytes) => fromBytes(bytes, { dtype, device }))
  );
  const last = byScalar ? await onReference[1].slice(0).item() : target;
  const run = ([a, b]: Tensor[]) =>
    snapshot(callOp(row.name, a, ...row.arity === 2 || target ? [last ?? b] : []) as Tensor);
  const [actual, expected] = await Promise.all([run(onDevice), run(onReference)]);
  if (actual.dtype === expected.dtype && Buffer.compare(actual.bytes, expected.bytes) === 0) return [];
  const difference = findDifference(actual, expected, "exact");
  if (!difference) return [];
  const shown = operands.map((bytes, i) =>
    showElement({ dtype, shape: [count], bytes }, byScalar && i === 1 ? 0 : difference.index ?? 0)
  );
  const form = `${dtype}${byScalar ? " by a scalar" : ""}, ${portable ? "portable" : "native"}`;
  return [`${row.name}(${shown.join(", ")}) in ${form}: ${difference.message}`];
}

/** Runs on the current instance of the device, which the caller has opened in the task's mode. */
export async function compareTask(device: string, task: Task, seed: number, tally: Tally): Promise<void> {
  for (let done = 0; done < task.pairs; done += CHUNK) {
    const count = Math.min(CHUNK, task.pairs - done);
    tally.faults.push(
      ...await scope(() => compareChunk(device, task, count, seed, (task.first + done) / CHUNK)),
    );
    tally.compared += count;
  }
}
