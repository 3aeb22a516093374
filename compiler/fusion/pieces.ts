// The jobs that read or write an assembly (`concat`, `pad`, `roll`, `with`) part by part. Its places are known only
// in a frame, so each function gives undefined where they do not suit.
import {
  type Box,
  cutToBox,
  intersect,
  placementIn,
  type Region,
  regionsOf,
  spreadOver,
  wholeBox,
} from "../../dispatch/boxes.ts";
import { type Frame, operandIn, viewIn } from "../../dispatch/graph/outline.ts";
import { broadcastLayout, type Layout, reshapeLayout, sizeOf } from "../../dispatch/layout.ts";
import { scalarOperand } from "../../dispatch/scalar.ts";
import type { AssemblyAttributes } from "../../dispatch/stubs.ts";
import { type Operand, type View, viewOver } from "../../dispatch/view.ts";
import { Program, type Term } from "../program.ts";
import type { Job } from "../target.ts";
import type { KernelStep, OwnStep } from "./steps.ts";

/** Each box is a job, and many thin ones cost more than the pass that they spare. */
export const MAX_BOXES = 32;
/** Boxes whose rows are all shorter would each go over the same lines of memory. */
const MIN_ROW = 16;

function laid(view: View, layout: Layout): View {
  return viewOver(view.storage, view.dtype, layout);
}

function cut<Own extends Operand>(operand: Own, box: Box): Own {
  return operand.kind === "scalar" ? operand : laid(operand, cutToBox(operand, box)) as Own;
}

/** What gives the elements of a box: a scalar, or a view that is right there. */
interface Piece extends Pick<Region, "box" | "part"> {
  readonly source: Operand;
}

function placesOf({ call }: OwnStep, frame: Frame): readonly Layout[] {
  return (frame.calls[call].attributes as AssemblyAttributes).places;
}

function piecesOf(assembly: OwnStep, frame: Frame): Piece[] | undefined {
  const { inputs, outputs: [{ shape }] } = assembly.node, places = placesOf(assembly, frame);
  return regionsOf(shape, places)?.map(({ box, part, place }) => {
    const own = operandIn(frame, inputs[part]);
    if (own.kind === "scalar") return { box, part, source: own };
    return {
      box,
      part,
      source: laid(own, spreadOver(shape, place, broadcastLayout(own, places[part].shape))),
    };
  });
}

/** The same, as a load of the assembly's output sees them. */
function piecesUnder(load: View, assembly: OwnStep, frame: Frame): Piece[] | undefined {
  const seen = placementIn(assembly.node.outputs[0].shape, load);
  return seen && piecesOf(assembly, frame)?.flatMap(({ box, part, source }): Piece[] => {
    const common = intersect(box, seen.box);
    if (!common) return [];
    const own: Box = seen.axes.map((axis, i) =>
      axis < 0
        ? [0, load.shape[i]]
        : [common[axis][0] - seen.box[axis][0], common[axis][1] - seen.box[axis][0]]
    );
    if (source.kind === "scalar") return [{ box: own, part, source }];
    const strides = seen.axes.map((axis) => source.strides[axis] ?? 0),
      { offset } = cutToBox(source, seen.box);
    return [{ box: own, part, source: laid(source, { shape: load.shape, strides, offset }) }];
  });
}

function hasLongRows(boxes: readonly Box[], shape: readonly number[]): boolean {
  const axis = shape.findLastIndex((length) => length > 1);
  return axis < 0 || boxes.some((box) => box[axis][1] - box[axis][0] >= Math.min(MIN_ROW, shape[axis] / 2));
}

/** A job for one box. A part that is a scalar is chosen over a stand-in load, so that all boxes have one program. */
function jobOver(
  step: KernelStep,
  frame: Frame,
  sources: readonly Operand[],
  standIns: readonly (View | undefined)[],
  outputs: readonly View[],
): Job {
  const program = new Program(), { shape } = outputs[0];
  const results = step.append(program, frame, (load): Term | undefined => {
    if (!standIns[load]) return undefined;
    const source = sources[load], { dtype } = source, isScalar = source.kind === "scalar";
    const choice = [scalarOperand("bool", Number(isScalar)), isScalar ? source : scalarOperand(dtype, 0)];
    return step.target.rules.where(program, [...choice, program.input(dtype)], dtype);
  });
  const inputs = sources.map((source, load) =>
    source.kind === "view"
      ? source
      : laid(standIns[load]!, { shape, strides: shape.map(() => 0), offset: standIns[load]!.offset })
  );
  return { program, inputs, results, outputs };
}

/** Runs a kernel on each box in which all its loads of `assemblies` stay within one part. */
export function readingJobs(
  step: KernelStep,
  assemblies: readonly OwnStep[],
  frame: Frame,
  outputs: readonly View[],
): Job[] | undefined {
  const { shape } = step.kernel, standIns: (View | undefined)[] = [];
  let cells = [{ box: wholeBox(shape), sources: [] as Operand[] }];
  for (const [i, load] of step.inputsIn(frame).entries()) {
    const assembly = assemblies.find(({ writes }) => writes[0] === step.reads[i]),
      parts = assembly?.node.inputs;
    const pieces = assembly ? piecesUnder(load, assembly, frame) : [{ box: wholeBox(shape), source: load }];
    if (!pieces) return undefined;
    if (parts?.some(({ kind }) => kind === "scalar")) {
      standIns[i] = operandIn(
        frame,
        parts.find((part) => part.kind === "view" && sizeOf(part.shape) > 0)!,
      ) as View;
    }
    cells = cells.flatMap((cell) =>
      pieces.flatMap(({ box, source }) => {
        const common = intersect(cell.box, box);
        return common ? { box: common, sources: [...cell.sources, source] } : [];
      })
    );
    if (cells.length > MAX_BOXES) return undefined;
  }
  if (!hasLongRows(cells.map(({ box }) => box), shape)) return undefined;
  return cells.map(({ box, sources }) =>
    jobOver(
      step,
      frame,
      sources.map((source) => cut(source, box)),
      standIns,
      outputs.map((view) => cut(view, box)),
    )
  );
}

/** A kernel whose one output is a part of an assembly, and the assemblies that it reads. */
export interface Writer {
  readonly step: KernelStep;
  readonly assemblies: readonly OwnStep[];
  readonly part: number;
}

/** Has each writer store at its place, and copies what shows of the other parts. */
export function writingJobs(assembly: OwnStep, writers: readonly Writer[], frame: Frame): Job[] | undefined {
  const output = viewIn(frame, assembly.node.outputs[0]), places = placesOf(assembly, frame);
  const pieces = piecesOf(assembly, frame), jobs: Job[] = [];
  if (!pieces || !hasLongRows(pieces.map(({ box }) => box), output.shape)) return undefined;
  for (const { step, assemblies, part } of writers) {
    const { shape } = step.kernel, shown = pieces.filter((piece) => piece.part === part);
    const isWhole = sizeOf(places[part].shape) === sizeOf(shape) && shown.length === 1 &&
      sizeOf(cutToBox(output, shown[0].box).shape) === sizeOf(shape);
    const own = isWhole &&
      readingJobs(step, assemblies, frame, [laid(output, reshapeLayout(places[part], shape)!)]);
    if (!own) return undefined;
    jobs.push(...own);
  }
  for (const { box, part, source } of pieces) {
    const isThere = source.kind === "view" && source.storage === output.storage;
    if (isThere || writers.some((writer) => writer.part === part)) continue;
    const program = new Program(), { args, views } = program.operands([cut(source, box)]);
    const results = [writers[0].step.target.rules.astype(program, args, output.dtype)];
    jobs.push({ program, inputs: views, results, outputs: [cut(output, box)] });
  }
  return jobs;
}
