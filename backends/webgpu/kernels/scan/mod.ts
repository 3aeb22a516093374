// Scans by reducing first: parts are totalled, the totals are scanned, and each part is scanned from the total
// before it. No workgroup waits for another, and the order of the arithmetic depends on the shape alone.
import { isFloat } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { AxisAttributes } from "../../../../dispatch/stubs.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { GpuView } from "../access.ts";
import { WORKGROUP_SIZE } from "../define.ts";
import { piecesOf } from "../pieces.ts";
import { withWorkspace, type Workspace } from "../workspace.ts";
import { launchColumnScan } from "./columns.ts";
import { runningDType, type ScanForm } from "./form.ts";
import { launchRowScan, TILE } from "./rows.ts";

type Op = ScanForm["op"];

/** Columns are cut into stretches until there are this many threads, which fill a large GPU. */
const ENOUGH_THREADS = 2 ** 18;
const MIN_STRETCH = 32, MAX_STRETCH = 1024;

function formOf(op: Op, input: GpuView, output: GpuView, totals: boolean): ScanForm {
  return { op, input: input.dtype, output: output.dtype, totals };
}

function scanRows(space: Workspace, op: Op, input: GpuView, output: GpuView, length: number, span = 1): void {
  const tiles = Math.ceil(sizeOf(input.shape) / TILE);
  const launch = (to: GpuView, carries?: GpuView): void => {
    for (const { start, size, accesses } of piecesOf(space, carries ? [input, to] : [input], TILE)) {
      const [from, into = space.bind(to)] = accesses;
      const args = {
        input: from,
        output: into,
        carries: space.bind(carries ?? to),
        start,
        size,
        length,
        span,
      };
      launchRowScan(space.gpu, formOf(op, input, to, !carries), args, Math.ceil(size / TILE));
    }
  };
  const type = runningDType({ op, output: output.dtype }), carries = space.allocate(type, [tiles]);
  if (tiles > 1 && TILE * span % length !== 0) {
    const totals = space.allocate(type, [tiles]);
    launch(totals);
    scanRows(space, op, totals, carries, length, span * TILE);
  }
  launch(output, carries);
}

function scanColumns(space: Workspace, op: Op, input: GpuView, output: GpuView, shape: number[]): void {
  const [outer, length, inner] = shape;
  const wanted = outer * inner >= ENOUGH_THREADS / 2 ? length : Math.ceil(sizeOf(shape) / ENOUGH_THREADS);
  const stretch = Math.min(Math.max(wanted, MIN_STRETCH), MAX_STRETCH),
    stretches = Math.ceil(length / stretch);
  const threads = outer * stretches * inner, type = runningDType({ op, output: output.dtype });
  const carries = space.allocate(type, [stretches > 1 ? threads : 1]);
  const launch = (to: GpuView, totals: boolean): void => {
    const buffers = { input: space.bind(input), output: space.bind(to), carries: space.bind(carries) };
    const args = { ...buffers, length, inner, stretch, stretches, threads };
    launchColumnScan(space.gpu, formOf(op, input, to, totals), args, Math.ceil(threads / WORKGROUP_SIZE));
  };
  if (stretches > 1) {
    const totals = space.allocate(type, [threads]);
    launch(totals, true);
    scanColumns(space, op, totals, carries, [outer, stretches, inner]);
  }
  launch(output, false);
}

export function scanKernel(name: Exclude<Op, "floatCumprod">): Kernel<AxisAttributes, GpuMemory> {
  return ({ backend, inputs, outputs: [output], attributes: { axis } }) =>
    withWorkspace(backend, (space) => {
      const input = space.dense(inputs[0] as GpuView), { shape } = output;
      const op = name === "cumprod" && isFloat(output.dtype) ? "floatCumprod" : name;
      const outer = sizeOf(shape.slice(0, axis)), inner = sizeOf(shape.slice(axis + 1));
      if (inner === 1) scanRows(space, op, input, output, shape[axis]);
      else scanColumns(space, op, input, output, [outer, shape[axis], inner]);
    });
}
