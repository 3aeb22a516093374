// Launches the dispatches that run a program with reductions over tensors of any layout and size.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { assert } from "../../../../dispatch/errors.ts";
import { broadcastLayout, type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration } from "../../../../dispatch/plan.ts";
import type { Kernel } from "../../../../dispatch/registry.ts";
import type { ReductionAttributes } from "../../../../dispatch/stubs.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { halveToFit, narrowIteration } from "../../../../dispatch/windows.ts";
import { GRID_ROLES } from "../../../../compiler/ir/nodes.ts";
import { wordCount } from "../../numerics/words.ts";
import type { GpuMemory } from "../../runtime/buffers.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { accessOf, fitsWhole, type GpuView } from "../access.ts";
import { costOf, MAX_THREAD_ROUNDS } from "../cost.ts";
import { Program, type Term } from "../../../../compiler/program.ts";
import { foldOf, phasesOf } from "../../../../compiler/phases.ts";
import { type Geometry, type ReduceArgs, type ReduceForm, slides, tailor, withoutMerges } from "./form.ts";
import { finalGeometry, firstGeometry, MAX_ROUNDS } from "./geometry.ts";
import { launchReduce } from "./kernel.ts";
import type { Domain } from "../../../../compiler/target.ts";
import { planReduce } from "./plan.ts";
import type { Reducer } from "../../../../compiler/folds.ts";

function stateBytes({ steps }: ReduceForm): number {
  const fields = phasesOf(steps)[0].flatMap((step) => foldOf(steps, step).identity);
  return fields.reduce((sum, { type }) => sum + 4 * wordCount(type), 0);
}

function roundLimit(gpu: Gpu, { steps, runs, lanes }: ReduceForm): number {
  if (!gpu.abilities.software) return MAX_ROUNDS;
  const affordable = Math.floor(MAX_THREAD_ROUNDS / (runs * lanes * costOf(steps, gpu.abilities).rounds));
  return Math.min(MAX_ROUNDS, Math.max(1, affordable));
}

/** A box of the iteration, and where its reduced axes start. */
interface Piece {
  readonly iteration: Iteration;
  readonly start: number;
}

/** Cuts the axes from `first` to below `end` into tiles. */
export function tilesOf(iteration: Iteration, tile: Shape, first: number, end: number): Piece[] {
  let pieces: Piece[] = [{ iteration, start: 0 }];
  for (let axis = first; axis < end; axis++) {
    const length = iteration.shape[axis], step = tile[axis];
    if (step === length) continue;
    pieces = pieces.flatMap((piece) =>
      Array.from({ length: Math.ceil(length / step) }, (_, i) => ({
        iteration: narrowIteration(piece.iteration, axis, i * step, Math.min(step, length - i * step)),
        start: i * step,
      }))
    );
  }
  return pieces;
}

/** The largest box whose windows, and whose states in the work buffer, each fit one binding. */
function chooseTile(
  gpu: Gpu,
  form: ReduceForm,
  iteration: Iteration,
  views: readonly GpuView[],
  workBytes: (tile: Shape) => number,
): Shape {
  const { maxBindingBytes } = gpu.abilities;
  let tile = iteration.shape;
  if (!views.every((view) => fitsWhole(gpu, view))) {
    const widths = views.map(({ dtype }) => DTYPES[dtype].bytes);
    tile = halveToFit(iteration, widths, maxBindingBytes, form.resident ? form.keptRank : tile.length);
  }
  while (workBytes(tile) > maxBindingBytes) {
    const axis = tile.findIndex((length) => length > 1);
    tile = tile.with(axis, Math.ceil(tile[axis] / 2));
  }
  return tile;
}

/**
 * Stores each of `results` in its output. See `planReduce` for the views. A `tailored` kernel is shorter and
 * quicker, but sizes that are aligned and those that are not each compile their own. A resident one always is.
 */
export function runReduceProgram(
  program: Program,
  domain: Domain,
  inputs: readonly GpuView[],
  results: readonly Term[],
  outputs: readonly GpuView[],
  { tailored }: { tailored?: boolean } = {},
): void {
  const gpu = outputs[0].storage.backend as Gpu, views = [...outputs, ...inputs];
  const stored = results.map(({ step }) => step);
  const { form, iteration } = planReduce(program, domain, inputs, stored, outputs, gpu.abilities);
  const { keptRank } = form, rank = iteration.shape.length, count = sizeOf(iteration.shape.slice(keptRank));
  const maxRounds = roundLimit(gpu, form), perState = stateBytes(form);

  const resultsIn = (box: Shape): number => sizeOf(box.slice(0, keptRank));
  const geometryFor = (box: Shape): Geometry =>
    firstGeometry(form, resultsIn(box), sizeOf(box.slice(keptRank)), maxRounds);
  const isWhole = (box: Shape): boolean =>
    sizeOf(box.slice(keptRank)) === count && geometryFor(box).splits === 1;
  const workBytes = (box: Shape): number =>
    isWhole(box) ? 4 : resultsIn(box) * geometryFor(box).splits * perState;
  const tile = chooseTile(gpu, form, iteration, views, workBytes),
    geometry = geometryFor(tile),
    whole = isWhole(tile);
  assert(whole || !form.resident, "a resident kernel's rows to fit");

  const byteLength = workBytes(tile);
  const memory = form.resident ? undefined : gpu.allocate(byteLength);
  const launch = ({ iteration: { shape, walks }, start }: Piece, role: number, threads: Geometry): void => {
    const accesses = views.map((view, i) => accessOf(gpu, view, shape, walks[i]));
    const args: ReduceArgs = {
      kept: shape.slice(0, keptRank),
      reduced: shape.slice(keptRank),
      inputs: accesses.splice(outputs.length),
      outputs: accesses,
      scalars: program.scalars,
      geometry: threads,
      role,
      work: memory && { memory, byteOffset: 0, byteLength },
      partials: geometry.splits,
      firstIndex: start,
      count,
    };
    const launched = slides(form)
      ? withoutMerges(form, args)
      : tailored || form.resident
      ? tailor(form, args)
      : form;
    launchReduce(gpu, launched, args, threads.blocks * threads.splits);
  };
  try {
    for (const band of tilesOf(iteration, tile, 0, keptRank)) {
      const pieces = tilesOf(band.iteration, tile, keptRank, rank);
      pieces.forEach((piece, i) =>
        launch(piece, GRID_ROLES[whole ? "whole" : i === 0 ? "partial" : "resumed"], geometry)
      );
      if (!whole) {
        launch(
          pieces[0],
          GRID_ROLES.final,
          finalGeometry(form, resultsIn(band.iteration.shape), geometry.splits),
        );
      }
    }
  } finally {
    if (memory) gpu.free(memory);
  }
}

/** The kernel of a reduction stub. */
export function reductionKernel(reducer: Reducer): Kernel<ReductionAttributes, GpuMemory> {
  return ({ inputs, outputs: [output], attributes: { axes } }) => {
    const input = inputs[0] as GpuView, { shape } = input, program = new Program();
    const result = program.reduce(reducer, program.input(input.dtype), output.dtype);
    const stretched = viewOver(output.storage, output.dtype, broadcastLayout(output, shape));
    runReduceProgram(program, { shape, axes }, [input], [result], [stretched]);
  };
}
