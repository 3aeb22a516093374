// The kernel that runs a program on each element.
import type { DType } from "../../../dispatch/dtype.ts";
import { listKey } from "../../../dispatch/keys.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import type { WalkClass } from "../../../dispatch/plan.ts";
import { repeat, returnIf } from "../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { type Access, axisUniforms, hasWholeVectors, loadRuns, locate, unravel } from "./access.ts";
import { defineKernel, type KernelBuilder, type Launcher, WORKGROUP_SIZE } from "./define.ts";
import { describeSteps, evaluator, type Step } from "../../../compiler/program.ts";

export interface MapForm {
  readonly key: string;
  readonly steps: readonly Step[];
  /** The step that each output stores. */
  readonly results: readonly number[];
  /** The outputs that lie in the binding of the one before, since no memory may be bound twice for writing. */
  readonly twins?: readonly number[];
  /** How many elements a thread takes. With more than one, they are a whole vector of each output. */
  readonly lanes: number;
  /** Whether the outputs' vectors lie in the order of the threads. */
  readonly dense: boolean;
  /** One for each input. */
  readonly classes: readonly WalkClass[];
  /** Of the iteration, or 0 if no operand is strided. */
  readonly rank: number;
}

export interface MapArgs {
  readonly shape: Shape;
  readonly threads: number;
  readonly inputs: readonly Access[];
  readonly outputs: readonly Access[];
  readonly scalars: readonly (number | bigint)[];
}

export interface MapLaunch {
  readonly form: MapForm;
  readonly args: MapArgs;
}

export function workgroupsOf({ threads }: MapArgs): number {
  return Math.ceil(threads / WORKGROUP_SIZE);
}

/** Declares the uniforms and buffers of one map, which may be one of several in a kernel. */
export interface MapParameters {
  readonly uniform: KernelBuilder<MapArgs>["uniform"];
  readonly index: KernelBuilder<MapArgs>["index"];
  input(slot: number, type: DType): Memory;
  output(slot: number, type: DType): Memory;
}

/** For the only map of a kernel. */
export function parametersOf<Args extends MapArgs>(k: KernelBuilder<Args>): MapParameters {
  return {
    uniform: k.uniform.bind(k),
    index: k.index.bind(k),
    input: (slot, type) => k.input("input", type, (args) => args.inputs[slot]),
    output: (slot, type) => k.output("output", type, (args) => args.outputs[slot]),
  };
}

/** Gives the value of an input or a scalar in a lane. Other steps have none. */
type Leaf = ((lane: Value) => Value) | undefined;

/** Where one thread stands in the iteration. */
interface Position {
  readonly k: MapParameters;
  readonly lanes: number;
  readonly thread: Value;
  readonly shape: readonly Value[];
  /** Of its first element. */
  readonly coordinates: readonly Value[];
}

type GetAccess = (args: MapArgs) => Access;

function firstElement({ k, shape, coordinates }: Position, pick: GetAccess): { at: Value; strides: Value[] } {
  const strides = axisUniforms(k, "stride", shape.length, 0, (args) => pick(args).strides);
  return { at: locate(k.index("offset", (args) => pick(args).offset), coordinates, strides), strides };
}

function ownVector({ k, lanes, thread }: Position, pick: GetAccess): Value {
  return k.index("firstVector", (args) => pick(args).offset / lanes).add(thread);
}

/** Loads the thread's elements of one input, and returns a way to get each lane's. */
function loadInput(
  position: Position,
  buffer: Memory,
  kind: WalkClass,
  pick: GetAccess,
): (lane: Value) => Value {
  const { k, lanes, shape, coordinates } = position;
  if (kind === "broadcast" || lanes === 1) {
    const at = kind === "broadcast"
      ? k.index("offset", (args) => pick(args).offset)
      : firstElement(position, pick).at;
    const value = buffer.load(at);
    return () => value;
  }
  let values: Memory;
  if (kind === "contiguous") {
    buffer.loadVector(ownVector(position, pick), values = localArray(buffer.type, lanes, "loaded"));
  } else {
    const aligned = k.uniform(
      "aligned",
      "bool",
      (args) => Number(hasWholeVectors(args.shape, pick(args), lanes)),
    );
    const { at, strides } = firstElement(position, pick);
    values = loadRuns(buffer, { lanes, shape, strides, aligned }, 1, () => ({ at, coordinates }));
  }
  return (lane) => values.load(lane);
}

/** A thread past the end returns. */
export function positionOf(k: MapParameters, { lanes, rank }: MapForm, thread: Value): Position {
  // The last thread's lanes may pass the end. Buffers are padded, so it reads and writes only padding there.
  returnIf(thread.ge(k.index("threads", (args) => args.threads)));
  const shape = axisUniforms(k, "length", rank, 1, (args: MapArgs) => args.shape);
  return { k, lanes, thread, shape, coordinates: rank ? unravel(thread.mul(lanes), shape) : [] };
}

export function loadLeaves(position: Position, { steps, classes }: MapForm): Leaf[] {
  const { k } = position;
  return steps.map((step): Leaf => {
    if (step.kind === "scalar") {
      const scalar = k.uniform("scalar", step.dtype, (args) => args.scalars[step.slot]);
      return () => scalar;
    }
    if (step.kind !== "input") return undefined;
    return loadInput(
      position,
      k.input(step.slot, step.dtype),
      classes[step.slot],
      (args) => args.inputs[step.slot],
    );
  });
}

export function compute({ steps, results, lanes }: MapForm, leaves: readonly Leaf[]): Memory[] {
  const computed = results.map((step) => localArray(steps[step].dtype, lanes, "stored"));
  repeat(lanes, (lane) => {
    const valueOf = evaluator(steps, (step) => leaves[step]?.(lane));
    results.forEach((step, i) => computed[i].store(lane, valueOf(step)));
  });
  return computed;
}

export function storeResults(
  position: Position,
  { steps, results, twins, lanes, dense }: MapForm,
  computed: readonly Memory[],
): void {
  let buffer: Memory;
  results.forEach((step, i) => {
    const pick: GetAccess = (args) => args.outputs[i];
    if (!twins?.includes(i)) buffer = position.k.output(i, steps[step].dtype);
    if (lanes === 1) return buffer.store(firstElement(position, pick).at, computed[i].load(0));
    const vector = dense ? ownVector(position, pick) : firstElement(position, pick).at.div(lanes);
    buffer.storeVector(vector, computed[i]);
  });
}

export function keyOfMap({ key, results, twins = [], lanes, dense, classes, rank }: MapForm): string {
  return `${key}${listKey(results)} ${listKey(twins)} ${lanes} ${dense} ${listKey(classes)} ${rank}`;
}

export const launchMap: Launcher<MapForm, MapArgs> = defineKernel({
  name: ({ steps }) => describeSteps(steps),
  key: keyOfMap,
  build(k, form) {
    const position = positionOf(parametersOf(k), form, k.globalThread());
    storeResults(position, form, compute(form, loadLeaves(position, form)));
  },
});
