// Takes elementwise work through the arena a piece at a time, where its tensors are too large to lie there.
import { DTYPES } from "../../../dispatch/dtype.ts";
import type { Iteration } from "../../../dispatch/plan.ts";
import { splitToFit, windowOf } from "../../../dispatch/windows.ts";
import type { Cpu } from "../runtime/cpu.ts";
import type { CpuView } from "./define.ts";
import { withTemporaries } from "./temporaries.ts";

/** A piece stays in the last-level cache between its copy and its kernel. */
const PIECE_BYTES = 2 ** 22;

/** Calls `work` on copies of each piece's windows. The first `outputs` views are copied back. */
export function eachPiece(
  cpu: Cpu,
  views: readonly CpuView[],
  outputs: number,
  iteration: Iteration,
  work: (copies: readonly CpuView[], piece: Iteration) => void,
): void {
  const widths = views.map(({ dtype }) => DTYPES[dtype].bytes);
  const most = Math.min(PIECE_BYTES, cpu.arena!.heap.capacity / views.length);
  for (const { shape, walks } of splitToFit(iteration, widths, most)) {
    const windows = walks.map((walk, i) => windowOf(shape, walk, widths[i]));
    const bytesIn = (i: number): Uint8Array =>
      cpu.bytesOf(views[i].storage.memory).subarray(windows[i].byteOffset).subarray(0, windows[i].byteLength);
    withTemporaries(cpu, (temporary) => {
      const copies = views.map(({ dtype }, i) => temporary(dtype, [windows[i].byteLength / widths[i]]));
      const blocks = copies.map(({ storage }) => storage.memory);
      cpu.admit(blocks);
      // An output's window may hold elements of other pieces too.
      blocks.forEach((block, i) => cpu.bytesOf(block).set(bytesIn(i)));
      work(copies, { shape, walks: walks.map(({ strides }, i) => ({ offset: windows[i].offset, strides })) });
      for (let i = 0; i < outputs; i++) bytesIn(i).set(cpu.bytesOf(blocks[i]).subarray(0, bytesIn(i).length));
    });
  }
}
