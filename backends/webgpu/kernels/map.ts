// Plans the launches that run a program over tensors of any layout and size.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { classifyWalk, type Iteration, planIteration, type WalkClass } from "../../../dispatch/plan.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import { splitToFit } from "../../../dispatch/windows.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { accessOf, fitsWhole, type GpuView, hasWholeVectors, lanesFor } from "./access.ts";
import { launchMap, type MapLaunch, workgroupsOf } from "./map_kernel.ts";
import { Program, type Rule, type Term } from "../../../compiler/program.ts";
import { tryInTiles } from "./transpose.ts";

export function lanesOfProgram({ steps }: Program, views: readonly GpuView[]): number {
  return lanesFor(steps.filter(({ kind }) => kind !== "scalar"), views);
}

/** Which outputs are stored in vectors: none, those that are dense, or also windows of aligned rows. */
type Stores = "single" | "dense" | "rows";

/** `views` are the outputs, then the inputs. */
export function planMap(
  gpu: Gpu,
  program: Program,
  results: readonly number[],
  views: readonly GpuView[],
  { shape, walks }: Iteration,
  stores: Stores = "dense",
): MapLaunch {
  const size = sizeOf(shape), vector = lanesOfProgram(program, views);
  const classOf = (i: number): WalkClass => {
    const kind = classifyWalk(shape, walks[i]);
    return kind === "contiguous" && walks[i].offset % vector !== 0 ? "strided" : kind;
  };
  // A vector store must not reach an element outside the piece.
  const ownsVectors = (i: number): boolean => {
    const { dtype, storage } = views[i],
      endsStorage = (walks[i].offset + size) * DTYPES[dtype].bytes === storage.byteLength;
    return classOf(i) === "contiguous" && (size % vector === 0 || endsStorage);
  };
  const dense = stores !== "single" && results.every((_, i) => ownsVectors(i));
  const rows = !dense && stores === "rows" && shape.length > 1 &&
    results.every((_, i) => hasWholeVectors(shape, walks[i], vector));
  const lanes = dense || rows ? vector : 1;
  const classes: WalkClass[] = [];
  for (let i = results.length; i < views.length; i++) classes.push(lanes === 1 ? "strided" : classOf(i));
  const rank = !dense || classes.includes("strided") ? Math.max(shape.length, 2) : 0;

  const accesses = views.map((view, i) => accessOf(gpu, view, shape, walks[i]));
  const inputs = accesses.splice(results.length), threads = Math.ceil(size / lanes);
  const twins: number[] = [];
  for (let i = 1; i < results.length; i++) if (views[i].storage === views[i - 1].storage) twins.push(i);
  return {
    form: { key: program.key, steps: program.steps, results, twins, lanes, dense, classes, rank },
    args: { shape, threads, inputs, outputs: accesses, scalars: program.scalars },
  };
}

function launchPiece(
  gpu: Gpu,
  program: Program,
  results: number[],
  views: readonly GpuView[],
  piece: Iteration,
): void {
  if (tryInTiles(gpu, program, results, views, piece)) return;
  const { form, args } = planMap(gpu, program, results, views, piece);
  launchMap(gpu, form, args, workgroupsOf(args));
}

/**
 * Stores each of `results` in its output. The outputs have one shape, which is not empty, and any strides.
 * `inputs` are the program's, and broadcast to that shape.
 */
export function runProgram(
  program: Program,
  inputs: readonly GpuView[],
  results: readonly Term[],
  outputs: readonly GpuView[],
): void {
  const gpu = outputs[0].storage.backend as Gpu, views = [...outputs, ...inputs];
  const iteration = planIteration(views), steps = results.map(({ step }) => step);
  if (views.every((view) => fitsWhole(gpu, view))) return launchPiece(gpu, program, steps, views, iteration);
  const widths = views.map(({ dtype }) => DTYPES[dtype].bytes);
  for (const piece of splitToFit(iteration, widths, gpu.abilities.maxBindingBytes)) {
    launchPiece(gpu, program, steps, views, piece);
  }
}

/** The kernel of an elementwise stub. */
export function elementwiseKernel(rule: Rule): Kernel<undefined, GpuMemory> {
  return ({ inputs, outputs }) => {
    const program = new Program(), { args, views } = program.operands(inputs);
    runProgram(program, views, [rule(program, args, outputs[0].dtype)], outputs);
  };
}
