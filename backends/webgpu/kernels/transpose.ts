// A copy or cast that turns the fastest axis. A workgroup reads a tile along the input's lines, and writes it
// from shared memory along the output's, so both sides move whole cache lines.
import { type DType, DTYPES, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { type Shape, sizeOf } from "../../../dispatch/layout.ts";
import type { Iteration } from "../../../dispatch/plan.ts";
import { planTurn } from "../../../dispatch/plan_moves.ts";
import { barrier, builtin, repeat, when } from "../../../compiler/ir/control.ts";
import { localArray, sharedArray } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import type { Program, Step } from "../../../compiler/program.ts";
import type { Gpu } from "../runtime/gpu.ts";
import {
  type Access,
  accessOf,
  axisUniforms,
  type GpuView,
  hasAlignedLines,
  hasWholeVectors,
  loadRuns,
  locate,
  unravel,
} from "./access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "./define.ts";

/** A tile has this many lines of the input, each of so many bytes once it is cast. */
const LINES = 64, LINE_BYTES = 128;
const LANES = 4;
/** A smaller copy stays in cache whichever way it is read, and is not worth a pipeline. */
const MIN_ELEMENTS = 2 ** 12;
/** With less of its tiles filled, a copy is faster without them. */
const MIN_FILL = 1 / 4;

interface Form {
  readonly from: DType;
  readonly to: DType;
  readonly rank: number;
  /** Whether the output's lines are whole vectors. */
  readonly vectors: boolean;
}

/** The input's lines run along the next to last axis, and the output's along the last. */
interface Args {
  readonly shape: Shape;
  /** The shape, with its last two axes counted in tiles. */
  readonly tiles: Shape;
  readonly input: Access;
  readonly output: Access;
}

function build(k: KernelBuilder<Args>, { from, to, rank, vectors }: Form): void {
  const { bytes } = DTYPES[to], bits = UNSIGNED_OF_WIDTH[bytes], lineLength = LINE_BYTES / bytes;
  // Narrow elements share a cell. One spare cell in each line spreads a column over the banks.
  const cell = bytes === 8 ? "uint64" : "uint32",
    perCell = Math.ceil(4 / bytes),
    pitch = lineLength / perCell + 1;
  const tile = sharedArray(cell, LINES * pitch), perThread = LINES * lineLength / WORKGROUP_SIZE;
  const input = k.input("input", from, (args) => args.input),
    output = k.output("output", bits, (args) => args.output);

  const group = builtin("workgroupIndex"), thread = builtin("thread");
  const corner = unravel(group, axisUniforms(k, "tiles", rank, 1, (args) => args.tiles));
  corner[rank - 2] = corner[rank - 2].mul(lineLength);
  corner[rank - 1] = corner[rank - 1].mul(LINES);
  const [source, target] = (["input", "output"] as const).map((name) => {
    const strides = axisUniforms(k, "stride", rank, 0, (args) => args[name].strides);
    const start = locate(k.index("offset", (args) => args[name].offset), corner, strides);
    return { along: strides[rank - 2], at: (...within: Value[]) => locate(start, within, strides.slice(-2)) };
  });
  const lengths = axisUniforms(k, "length", 2, 1, (args) => args.shape);
  /** The first element of a thread's run, when runs of `lanes` fill lines of `length`: its line and its place. */
  const runAt = (run: Value, lanes: number, length: number): Value[] => {
    const first = run.mul(WORKGROUP_SIZE).add(thread).mul(lanes);
    return [first.shr(Math.log2(length)), first.and(length - 1)];
  };

  // A tile at the edge loads past it. Those values are never stored.
  const aligned = k.uniform(
    "aligned",
    "bool",
    (args) => Number(hasAlignedLines(args.shape, args.input, args.shape.length - 2, LANES)),
  );
  const track = { lanes: LANES, shape: [lengths[0]], strides: [source.along], aligned };
  const loaded = loadRuns(input, track, perThread / LANES, (run) => {
    const [line, place] = runAt(run, LANES, lineLength);
    return { at: source.at(place, line), coordinates: [place] };
  });
  const toCell = (x: Value): Value => (to === "bool" ? x.cast(to) : x.cast(to).bitcast(bits)).cast(cell);
  const cellAt = (line: Value, place: Value): Value => line.mul(pitch).add(place.shr(Math.log2(perCell)));
  repeat(perThread / LANES, (run) => {
    const [line, place] = runAt(run, LANES, lineLength);
    for (let lane = 0; lane < LANES; lane += perCell) {
      const parts = Array.from(
        { length: perCell },
        (_, i) => toCell(loaded.load(run.mul(LANES).add(lane + i))).shl(8 * bytes * i),
      );
      tile.store(cellAt(line, place.add(lane)), parts.reduce((a, b) => a.or(b)));
    }
  });
  barrier();

  const lanes = vectors ? Math.min(LANES, 16 / bytes) : 1;
  const isNeeded = group.lt(k.index("groups", (args) => sizeOf(args.tiles)));
  repeat(perThread / lanes, (run) => {
    const [place, line] = runAt(run, lanes, LINES), values = localArray(bits, lanes);
    repeat(lanes, (lane) => {
      const packed = tile.load(cellAt(line.add(lane), place));
      values.store(
        lane,
        (perCell > 1 ? packed.shr(place.and(perCell - 1).mul(8 * bytes)) : packed).cast(bits),
      );
    });
    const inside = corner[rank - 2].add(place).lt(lengths[0]).and(corner[rank - 1].add(line).lt(lengths[1]));
    when(isNeeded.and(inside), () => {
      const at = target.at(place, line);
      if (vectors) output.storeVector(at.div(lanes), values);
      else output.store(at, values.load(0));
    });
  });
}

const launchTiles = defineKernel<Form, Args>({ name: ({ from, to }) => `transpose_${from}_${to}`, build });

/** Whether all that a program does is to store its one input, in some dtype. */
function isCast({ steps }: Program, results: readonly number[]): boolean {
  const isPlain = (step: Step): boolean => step.kind === "formula" && step.formula.name === "astype";
  return steps.length === 2 && steps[0].kind === "input" && isPlain(steps[1]) && results.length === 1;
}

/** Runs a piece of a map, and says so, if it is a cast that turns its input and goes better through tiles. */
export function tryInTiles(
  gpu: Gpu,
  program: Program,
  results: readonly number[],
  [output, input]: readonly GpuView[],
  piece: Iteration,
): boolean {
  const plan = isCast(program, results) && sizeOf(piece.shape) >= MIN_ELEMENTS && planTurn(piece);
  if (!plan) return false;
  const { shape, walks } = plan, { bytes } = DTYPES[output.dtype], sides = [LINE_BYTES / bytes, LINES];
  const tiles = [...shape.slice(0, -2), ...shape.slice(-2).map((length, i) => Math.ceil(length / sides[i]))];
  if (sizeOf(shape) < MIN_FILL * sizeOf(tiles) * sizeOf(sides)) return false;
  // A plain copy moves bits, so the dtypes of one width share a pipeline.
  const [from, to] = [input, output].map(({ dtype }) =>
    input.dtype === output.dtype ? UNSIGNED_OF_WIDTH[bytes] : dtype
  );
  const args = {
    shape,
    tiles,
    input: accessOf(gpu, input, shape, walks[1]),
    output: accessOf(gpu, output, shape, walks[0]),
  };
  const vectors = hasWholeVectors(shape, args.output, LANES);
  launchTiles(gpu, { from, to, rank: Math.max(3, shape.length), vectors }, args, sizeOf(tiles));
  return true;
}
