// Copies out of, or into, a window whose starts the kernel loads. The host plans from layouts alone.
import { type DType, DTYPES, isFloat, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { cutLayout, type Layout, rowMajor, type Shape, sizeOf } from "../../../dispatch/layout.ts";
import { type Iteration, planIteration } from "../../../dispatch/plan.ts";
import { lastStarts, startError, windowShape } from "../../../dispatch/positions.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import { type ScalarOperand, scalarOperand } from "../../../dispatch/scalar.ts";
import type { SliceFromAttributes, Span, WithFromAttributes } from "../../../dispatch/stubs.ts";
import { type Operand, viewOver } from "../../../dispatch/view.ts";
import { splitToFit, WINDOW_ALIGNMENT } from "../../../dispatch/windows.ts";
import { returnIf, when } from "../../../compiler/ir/control.ts";
import { localArray } from "../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import { bitsOfNumber } from "../../../compiler/numerics/format.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Flag } from "../runtime/flags.ts";
import {
  type Access,
  accessOf,
  axisUniforms,
  type GpuView,
  inRuns,
  locate,
  longestRun,
  unravel,
} from "./access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "./define.ts";
import { fromFront } from "./indices.ts";
import { copyInto, declareFlag, withWorkspace, type Workspace } from "./workspace.ts";

interface Form {
  /** The window is read, or written from a tensor, or filled with a scalar. */
  readonly action: "read" | "write" | "fill";
  /** How many neighbouring bytes a thread moves. */
  readonly runBytes: number;
  readonly rank: number;
  readonly starts: readonly DType[];
  /** Whether the starts all lie in the first one's buffer. */
  readonly packed: boolean;
}

/** The shape, the walks and the steps count runs. */
interface Args {
  readonly shape: Shape;
  /** The window at starts of 0. A run that falls outside this binding is left to another dispatch. */
  readonly window: Access;
  /** The output of a read, or the value of a write. */
  readonly other?: Access;
  readonly bits: bigint;
  readonly starts: readonly Access[];
  readonly steps: readonly number[];
  readonly lasts: readonly number[];
  readonly flag: Flag;
}

/** How far the starts move the window, and whether one is out of range. */
function loadStarts(k: KernelBuilder<Args>, { starts, packed }: Form): { shift: Value; stray: Value } {
  const buffers = starts.slice(0, packed ? 1 : undefined)
    .map((dtype, i) => k.input("start", dtype, (args) => args.starts[i]));
  let shift = constant("uint32", 0), stray = constant("bool", false);
  starts.forEach((_, i) => {
    const place = fromFront(
      buffers[packed ? 0 : i].load(k.index("startAt", (args) => args.starts[i].offset)),
    );
    stray = stray.or(place.gt(k.index("last", (args) => args.lasts[i])));
    shift = shift.add(place.mul(k.index("step", (args) => args.steps[i])));
  });
  return { shift, stray };
}

function build(k: KernelBuilder<Args>, form: Form): void {
  const { action, runBytes, rank } = form, thread = k.globalThread();
  const type = UNSIGNED_OF_WIDTH[Math.min(runBytes, 4)], lanes = Math.ceil(runBytes / 4);
  const { shift, stray } = loadStarts(k, form);
  when(stray.and(thread.eq(0)), declareFlag(k, (args) => args.flag));
  returnIf(stray.or(thread.ge(k.index("runs", (args) => sizeOf(args.shape)))));

  const coordinates = unravel(thread, axisUniforms(k, "length", rank, 1, (args) => args.shape));
  const find = (pick: (args: Args) => Access): Value =>
    locate(
      k.index("offset", (args) => pick(args).offset),
      coordinates,
      axisUniforms(k, "stride", rank, 0, (args) => pick(args).strides),
    );
  const window = (args: Args): Access => args.window, other = (args: Args): Access => args.other!;
  const inWindow = find(window).add(shift), run = localArray(type, lanes);
  returnIf(inWindow.gt(k.index("lastBound", (args) => args.window.byteLength / runBytes - 1)));

  const reads = action === "read";
  if (action === "fill") {
    const bits = k.uniform("bits", "uint64", (args) => args.bits);
    run.store(0, bits.low().cast(type));
    if (lanes > 1) run.store(1, bits.high());
  } else {
    const source = k.input("source", type, reads ? window : other), from = reads ? inWindow : find(other);
    if (lanes > 1) source.loadVector(from, run);
    else run.store(0, source.load(from));
  }
  const output = k.output("output", type, reads ? other : window), to = reads ? find(other) : inWindow;
  if (lanes > 1) output.storeVector(to, run);
  else output.store(to, run.load(0));
}

const launch = defineKernel<Form, Args>({
  name: ({ action, runBytes }) => `${action}_window_${runBytes}_bytes`,
  build,
});

/** A copy between `other` and a window of `region`. */
interface Job {
  readonly reads: boolean;
  readonly region: GpuView;
  readonly other: Operand<GpuMemory>;
  readonly starts: readonly GpuView[];
  readonly spans: readonly Span[];
}

/** Besides the starts: the two sides of the copy, and the flags. */
const OTHER_BUFFERS = 3;

/** The starts side by side, for when there are more than bindings. A uint64 that wraps stays out of range. */
function pack(space: Workspace, starts: readonly GpuView[]): GpuView[] {
  const { storage } = space.allocate("int64", [starts.length]);
  return starts.map((start, offset) => {
    const slot = viewOver(storage, "int64", { shape: [], strides: [], offset });
    copyInto(start, slot);
    return slot;
  });
}

/** How many elements lie together on both sides, aligned, wherever the window starts. */
function elementsPerRun({ shape, walks }: Iteration, steps: readonly number[], width: number): number {
  if (walks.some(({ strides }) => strides.at(-1) !== 1)) return 1;
  const distances = walks.flatMap(({ offset, strides }) => [offset, ...strides.slice(0, -1)]);
  return longestRun([...distances, shape.at(-1)!, ...steps], width);
}

/** Cuts a binding into stretches of at most `maxBytes`. The walk's offset may then be negative. */
function stretchesOf(access: Access, width: number, maxBytes: number): Access[] {
  if (access.byteLength <= maxBytes) return [access];
  const most = maxBytes - maxBytes % WINDOW_ALIGNMENT;
  return Array.from({ length: Math.ceil(access.byteLength / most) }, (_, i) => ({
    ...access,
    byteOffset: access.byteOffset + i * most,
    byteLength: Math.min(most, access.byteLength - i * most),
    offset: access.offset - i * most / width,
  }));
}

function bitsOf({ dtype, value }: ScalarOperand): bigint {
  return BigInt.asUintN(64, BigInt(isFloat(dtype) ? bitsOfNumber(dtype, Number(value)) : value));
}

/** Made apart from the kernel, so that the flag's callback holds no tensor. */
function strayStart(lasts: readonly number[]): () => Error {
  return () => startError(lasts);
}

const NOWHERE: Layout = rowMajor([]);

/** `output` is what a start out of range spoils. */
function run(space: Workspace, { reads, region, other, starts, spans }: Job, output: GpuView): void {
  const { gpu } = space, { maxBindingBytes, maxStorageBuffers } = gpu.abilities;
  const shape = windowShape(region.shape, spans), width = DTYPES[region.dtype].bytes;
  const lasts = lastStarts(region.shape, spans), steps = spans.map(({ axis }) => region.strides[axis]);
  const packed = starts.length + OTHER_BUFFERS > maxStorageBuffers,
    own = packed ? pack(space, starts) : starts;
  const dtypes = own.map(({ dtype }) => dtype), bound = own.map((start) => space.bind(start));

  function launchPiece(side: Operand<GpuMemory>, piece: Iteration, window: Access): void {
    const fills = side.kind === "scalar", perRun = fills ? 1 : elementsPerRun(piece, steps, width);
    const runs = piece.shape.with(-1, piece.shape.at(-1)! / perRun);
    const action = fills ? "fill" : reads ? "read" : "write";
    launch(gpu, { action, runBytes: perRun * width, rank: runs.length, starts: dtypes, packed }, {
      shape: runs,
      window: inRuns(window, perRun),
      other: fills ? undefined : inRuns(accessOf(gpu, side, piece.shape, piece.walks[1]), perRun),
      bits: fills ? bitsOf(side) : 0n,
      starts: bound,
      steps: steps.map((step) => step / perRun),
      lasts,
      flag: gpu.flags.take(strayStart(lasts)),
    }, Math.max(1, Math.ceil(sizeOf(runs) / WORKGROUP_SIZE)));
  }

  // The starts of an empty window are checked all the same.
  if (sizeOf(shape) === 0) {
    const nothing = { shape: [0], walks: [] };
    return launchPiece(scalarOperand(region.dtype, 0), nothing, accessOf(gpu, output, [], NOWHERE));
  }
  const atZero = { shape, strides: region.strides, offset: region.offset };
  const whole = planIteration([atZero, other.kind === "view" ? other : NOWHERE]);
  for (const piece of splitToFit(whole, [width, width], maxBindingBytes)) {
    // The binding must hold the piece at any starts, which are like further axes of it.
    const [{ offset, strides }] = piece.walks, reach = [...piece.shape, ...lasts.map((last) => last + 1)];
    const access = { ...accessOf(gpu, region, reach, { offset, strides: [...strides, ...steps] }), strides };
    for (const window of stretchesOf(access, width, maxBindingBytes)) launchPiece(other, piece, window);
  }
}

export const sliceFrom: Kernel<SliceFromAttributes, GpuMemory> = (
  { backend, inputs, outputs: [output], attributes: { spans } },
) => {
  const [region, ...starts] = inputs as GpuView[];
  withWorkspace(
    backend,
    (space) => run(space, { reads: true, region, other: output, starts, spans }, output),
  );
};

export const withFrom: Kernel<WithFromAttributes, GpuMemory> = (
  { backend, inputs, outputs: [output], attributes: { cuts, spans } },
) => {
  const [target, , ...starts] = inputs as GpuView[];
  if (target.storage !== output.storage && sizeOf(target.shape) > 0) copyInto(target, output);
  const region = viewOver(output.storage, output.dtype, cutLayout(rowMajor(target.shape), cuts));
  withWorkspace(
    backend,
    (space) => run(space, { reads: false, region, other: inputs[1], starts, spans }, output),
  );
};
