// Picks elements by index. It moves bits in runs as wide as the layouts allow, up to 16 bytes for whole rows.
import { type DType, DTYPES, isBigInteger, isSigned, UNSIGNED_OF_WIDTH } from "../../../dispatch/dtype.ts";
import { indexError } from "../../../dispatch/errors.ts";
import { type Shape, sizeOf } from "../../../dispatch/layout.ts";
import { planGather } from "../../../dispatch/plan_moves.ts";
import type { Iteration, Walk } from "../../../dispatch/plan.ts";
import type { Kernel } from "../../../dispatch/registry.ts";
import type { GatherAttributes } from "../../../dispatch/stubs.ts";
import { builtin, repeat, when } from "../../../compiler/ir/control.ts";
import { localArray, variable } from "../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import type { GpuMemory } from "../runtime/buffers.ts";
import type { Flag } from "../runtime/flags.ts";
import type { Gpu } from "../runtime/gpu.ts";
import {
  type Access,
  accessOf,
  axisUniforms,
  type GpuView,
  locate,
  unravel,
  VECTOR_BYTES,
} from "./access.ts";
import { defineKernel, type KernelBuilder, WORKGROUP_SIZE } from "./define.ts";
import { elementwiseKernel } from "./map.ts";
import { bitwiseOr } from "../../../compiler/rules/bitwise.ts";
import { copyInto, declareFlag, withWorkspace, type Workspace } from "./workspace.ts";

/** A thread's runs are independent, so their loads overlap. */
const RUNS_PER_THREAD = 4;

interface Form {
  /** How many neighbouring bytes one load takes. */
  readonly runBytes: number;
  readonly index: DType;
  readonly rank: number;
}

/** The shape and the source's walk count runs. */
interface Args {
  readonly shape: Shape;
  readonly output: Access;
  readonly source: Access;
  readonly indices: Access;
  /** Of the axis that is indexed. */
  readonly length: number;
  readonly stride: number;
  /** The part of that axis that is bound. An index outside it gives zero bits. */
  readonly start: number;
  readonly count: number;
  readonly flag: Flag;
}

/** An index counted from the front, as a uint32. One that is out of range gives `length` or more. */
function fromFront(index: Value, length: Value): Value {
  const signed = isSigned(index.type), wide = isBigInteger(index.type);
  const low = wide ? index.low() : index.cast(signed ? "int32" : "uint32").bitcast("uint32");
  const negative = signed ? low.shr(31) : constant("uint32", 0);
  const place = signed ? low.add(negative.mul(length)) : low;
  return wide ? index.high().eq(signed ? negative.neg() : 0).select(place, length) : place;
}

function build(k: KernelBuilder<Args>, { runBytes, index, rank }: Form): void {
  const type = runBytes === 1 ? "uint8" : runBytes === 2 ? "uint16" : "uint32";
  const runLanes = Math.ceil(runBytes / 4), storeRuns = Math.min(RUNS_PER_THREAD, VECTOR_BYTES / runBytes);
  const stores = RUNS_PER_THREAD / storeRuns, storeLanes = storeRuns * runLanes;
  const source = k.input("source", type, (args) => args.source);
  const indices = k.input("indices", index, (args) => args.indices);
  const output = k.output("output", type, (args) => args.output), raise = declareFlag(k, (args) => args.flag);
  const shape = axisUniforms(k, "length", rank, 1, (args) => args.shape);
  const [inSource, inIndices] = (["source", "indices"] as const).map((name) => {
    const offset = k.index("offset", (args) => args[name].offset);
    const strides = axisUniforms(k, "stride", rank, 0, (args) => args[name].strides);
    return (coordinates: readonly Value[]): Value => locate(offset, coordinates, strides);
  });
  const length = k.index("indexed", (args) => args.length), stride = k.index("step", (args) => args.stride);
  const start = k.index("start", (args) => args.start), count = k.index("count", (args) => args.count);
  const lastRun = k.index("lastRun", (args) => sizeOf(args.shape) - 1);
  const first = builtin("workgroupIndex").mul(WORKGROUP_SIZE * stores).add(builtin("thread"));
  const storeAt = (store: Value): Value => first.add(store.mul(WORKGROUP_SIZE));

  const values = localArray(type, RUNS_PER_THREAD * runLanes), stray = variable(constant("bool", false));
  repeat(RUNS_PER_THREAD, (run) => {
    // Past the end a thread loads the last run again, which saves it a branch between the loads.
    const own = storeAt(run.div(storeRuns)).mul(storeRuns).add(run.and(storeRuns - 1)).min(lastRun);
    const coordinates = unravel(own, shape), place = fromFront(indices.load(inIndices(coordinates)), length);
    const within = place.sub(start), isBound = within.lt(count), loaded = localArray(type, runLanes);
    const at = inSource(coordinates).add(isBound.select(within, 0).mul(stride));
    stray.set(stray.get().or(place.ge(length)));
    if (runLanes === 1) loaded.store(0, source.load(at));
    else source.loadVector(at, loaded);
    repeat(
      runLanes,
      (lane) => values.store(run.mul(runLanes).add(lane), isBound.select(loaded.load(lane), 0)),
    );
  });
  repeat(stores, (store) => {
    const at = storeAt(store), vector = localArray(type, storeLanes);
    repeat(storeLanes, (lane) => vector.store(lane, values.load(store.mul(storeLanes).add(lane))));
    when(at.mul(storeRuns).le(lastRun), () => output.storeVector(at, vector));
  });
  when(stray.get(), raise);
}

const launchGather = defineKernel<Form, Args>({ name: ({ runBytes }) => `gather_${runBytes}_bytes`, build });

/** How many elements lie together under one index, aligned, wherever it points. */
function elementsPerRun(
  { shape, walks: [, , picks] }: Iteration,
  source: Walk,
  stride: number,
  width: number,
): number {
  const last = shape.length - 1;
  if (picks.strides[last] !== 0 || source.strides[last] !== 1) return 1;
  const steps = [shape[last], source.offset, stride, ...source.strides.slice(0, last)];
  let count = VECTOR_BYTES / width;
  while (steps.some((step) => step % count !== 0)) count /= 2;
  return count;
}

/** Made apart from the kernel, so that the flag's callback holds no tensor. */
function strayIndex(length: number): () => Error {
  return () => indexError(length);
}

/** A gather, or a part of one, whose source holds the indices from `start` of an axis of `length`. */
interface Job {
  readonly result: GpuView;
  readonly view: GpuView;
  readonly picks: GpuView;
  readonly axis: number;
  readonly start: number;
  readonly length: number;
}

function launch(space: Workspace, { result, view, picks, axis, start, length }: Job): void {
  const output = space.bind(result), source = space.bind(view), indices = space.bind(picks);
  const plan = planGather(
    result,
    { ...view, offset: source.offset },
    { ...picks, offset: indices.offset },
    axis,
  );
  const [, from, by] = plan.walks, last = plan.shape.length - 1, width = DTYPES[view.dtype].bytes;
  const perRun = elementsPerRun(plan, from, view.strides[axis], width);
  const shape = plan.shape.with(last, plan.shape[last] / perRun);
  const strides = from.strides.map((stride, i) => i === last ? stride : stride / perRun);
  launchGather(space.gpu, { runBytes: perRun * width, index: picks.dtype, rank: shape.length }, {
    shape,
    output,
    source: { ...source, offset: from.offset / perRun, strides },
    indices: { ...indices, ...by },
    length,
    stride: view.strides[axis] / perRun,
    start,
    count: view.shape[axis],
    flag: space.gpu.flags.take(strayIndex(length)),
  }, Math.ceil(sizeOf(shape) / (WORKGROUP_SIZE * RUNS_PER_THREAD)));
}

/** The lower or upper half of a view along an axis, unless it is broadcast there. */
function halfOf(view: GpuView, axis: number, half: number): GpuView {
  const length = view.shape[axis], cut = length >> 1, offset = view.offset + half * cut * view.strides[axis];
  return length === 1 ? view : { ...view, offset, shape: view.shape.with(axis, half ? length - cut : cut) };
}

const merge = elementwiseKernel(bitwiseOr);

/** Halves a job until its operands fit their bindings. */
function run(gpu: Gpu, job: Job): void {
  const { result, view, picks, axis, start } = job;
  const tooLong = [view, result, picks].find((operand) =>
    accessOf(gpu, operand, operand.shape, operand).byteLength > gpu.abilities.maxBindingBytes
  );
  withWorkspace(gpu, (space) => {
    if (!tooLong) return launch(space, job);
    const reaches = tooLong.shape.map((length, i) => (length - 1) * Math.abs(tooLong.strides[i]));
    const cut = reaches.indexOf(Math.max(...reaches));
    if (tooLong === view && cut === axis) {
      const dtype = UNSIGNED_OF_WIDTH[DTYPES[view.dtype].bytes];
      const inputs = [0, 1].map((half) => {
        const part = space.allocate(dtype, result.shape), skipped = half * (view.shape[axis] >> 1);
        run(gpu, { ...job, result: part, view: halfOf(view, axis, half), start: start + skipped });
        return part;
      });
      return merge({ backend: gpu, inputs, outputs: [{ ...result, dtype }], attributes: undefined });
    }
    for (const half of [0, 1]) {
      const place = halfOf(result, cut, half), part = space.allocate(place.dtype, place.shape);
      const source = cut === axis ? view : halfOf(view, cut, half);
      run(gpu, { ...job, result: part, view: source, picks: halfOf(picks, cut, half) });
      copyInto(part, place);
    }
  });
}

export const gather: Kernel<GatherAttributes, GpuMemory> = (
  { backend, inputs, outputs: [result], attributes },
) => {
  const { axis } = attributes, [view, picks] = inputs as GpuView[];
  run(backend as Gpu, { result, view, picks, axis, start: 0, length: view.shape[axis] });
};
