// The kernel that runs a program on each element.
import { listKey } from "../../../dispatch/keys.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import type { WalkClass } from "../../../dispatch/plan.ts";
import { repeat, returnIf } from "../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import { type Access, axisUniforms, hasWholeVectors, loadRuns, locate, unravel } from "./access.ts";
import { defineKernel, type KernelBuilder, type Launcher } from "./define.ts";
import { describeSteps, evaluator, type Step } from "../../../compiler/program.ts";

export interface MapForm {
  readonly key: string;
  readonly steps: readonly Step[];
  /** The step that each output stores. */
  readonly results: readonly number[];
  /** How many elements a thread takes. With one, the outputs may be strided; else they are whole vectors. */
  readonly lanes: number;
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

/** Where one thread stands in the iteration. */
interface Position {
  readonly k: KernelBuilder<MapArgs>;
  readonly lanes: number;
  readonly thread: Value;
  readonly shape: readonly Value[];
  /** Of its first element. */
  readonly coordinates: readonly Value[];
}

type Pick = (args: MapArgs) => Access;

function firstElement({ k, shape, coordinates }: Position, pick: Pick): { at: Value; strides: Value[] } {
  const strides = axisUniforms(k, "stride", shape.length, 0, (args) => pick(args).strides);
  return { at: locate(k.index("offset", (args) => pick(args).offset), coordinates, strides), strides };
}

function ownVector({ k, lanes, thread }: Position, pick: Pick): Value {
  return k.index("firstVector", (args) => pick(args).offset / lanes).add(thread);
}

/** Loads the thread's elements of one input, and returns a way to get each lane's. */
function loadInput(position: Position, buffer: Memory, kind: WalkClass, pick: Pick): (lane: Value) => Value {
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

function build(k: KernelBuilder<MapArgs>, { steps, results, lanes, classes, rank }: MapForm): void {
  const thread = k.globalThread();
  // The last thread's lanes may pass the end. Buffers are padded, so it reads and writes only padding there.
  returnIf(thread.ge(k.index("threads", (args) => args.threads)));
  const shape = axisUniforms(k, "length", rank, 1, (args) => args.shape);
  const position = { k, lanes, thread, shape, coordinates: rank ? unravel(thread.mul(lanes), shape) : [] };

  const leaves = steps.map((step): ((lane: Value) => Value) | undefined => {
    if (step.kind === "scalar") {
      const scalar = k.uniform("scalar", step.dtype, (args) => args.scalars[step.slot]);
      return () => scalar;
    }
    if (step.kind !== "input") return undefined;
    const pick: Pick = (args) => args.inputs[step.slot];
    return loadInput(position, k.input("input", step.dtype, pick), classes[step.slot], pick);
  });

  const computed = results.map((step) => localArray(steps[step].dtype, lanes, "stored"));
  repeat(lanes, (lane) => {
    const valueOf = evaluator(steps, (step) => leaves[step]?.(lane));
    results.forEach((step, i) => computed[i].store(lane, valueOf(step)));
  });

  results.forEach((step, i) => {
    const pick: Pick = (args) => args.outputs[i], buffer = k.output("output", steps[step].dtype, pick);
    if (lanes === 1) buffer.store(firstElement(position, pick).at, computed[i].load(0));
    else buffer.storeVector(ownVector(position, pick), computed[i]);
  });
}

export const launchMap: Launcher<MapForm, MapArgs> = defineKernel({
  name: ({ steps }) => describeSteps(steps),
  key: ({ key, results, lanes, classes, rank }) =>
    `${key}${listKey(results)} ${lanes} ${listKey(classes)} ${rank}`,
  build,
});
