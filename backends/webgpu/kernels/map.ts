// Plans the launches that run a program over tensors of any layout and size.
import { DTYPES } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import { classifyWalk, type Iteration, planIteration, type WalkClass } from "../../../dispatch/plan.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import { splitToFit } from "../../../dispatch/windows.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { accessOf, fitsWhole, type GpuView, lanesFor } from "./access.ts";
import { WORKGROUP_SIZE } from "./define.ts";
import { launchMap } from "./map_kernel.ts";
import { Program, type Rule, type Step, type Term } from "../../../compiler/program.ts";
import { copyInTiles } from "./transpose.ts";

/** Whether all that a program does is to store its one input, in some dtype. */
function isCast({ steps }: Program, results: readonly number[]): boolean {
  const isPlain = (step: Step): boolean => step.kind === "formula" && step.formula.name === "astype";
  return steps.length === 2 && steps[0].kind === "input" && isPlain(steps[1]) && results.length === 1;
}

/** `views` are the outputs, then the inputs. */
function launchPiece(
  gpu: Gpu,
  program: Program,
  results: number[],
  views: readonly GpuView[],
  piece: Iteration,
): void {
  if (isCast(program, results) && copyInTiles(gpu, views[0], views[1], piece)) return;
  const { shape, walks } = piece,
    size = sizeOf(shape),
    vector = lanesFor(program.steps.filter(({ kind }) => kind !== "scalar"), views);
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
  const lanes = results.every((_, i) => ownsVectors(i)) ? vector : 1;
  const classes: WalkClass[] = [];
  for (let i = results.length; i < views.length; i++) classes.push(lanes === 1 ? "strided" : classOf(i));
  const rank = lanes === 1 || classes.includes("strided") ? Math.max(shape.length, 2) : 0;

  const accesses = views.map((view, i) => accessOf(gpu, view, shape, walks[i]));
  const inputs = accesses.splice(results.length), threads = Math.ceil(size / lanes);
  const form = {
    key: program.key,
    steps: program.steps,
    results,
    lanes,
    classes,
    rank,
  };
  const args = { shape, threads, inputs, outputs: accesses, scalars: program.scalars };
  launchMap(gpu, form, args, Math.ceil(threads / WORKGROUP_SIZE));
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
