// How a kernel finds the elements that indices pick, in runs as wide as the layouts allow, and checks the indices.
import { type DType, DTYPES } from "../../../dispatch/dtype.ts";
import { rowMajor, type Shape, sizeOf } from "../../../dispatch/layout.ts";
import { planGather } from "../../../dispatch/plan_moves.ts";
import type { Iteration } from "../../../dispatch/plan.ts";
import { when } from "../../../compiler/ir/control.ts";
import { variable } from "../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../compiler/ir/value.ts";
import type { Take } from "../../../compiler/target.ts";
import type { Flag } from "../runtime/flags.ts";
import type { Gpu } from "../runtime/gpu.ts";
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
import type { KernelBuilder } from "./define.ts";
import { fromFront, outOfRange } from "./indices.ts";
import { declareFlag } from "./workspace.ts";

export interface PickForm {
  /** How many neighbouring bytes one load takes. */
  readonly runBytes: number;
  readonly index: DType;
  readonly rank: number;
}

/** The shape and the source's walk count runs. */
export interface PickArgs {
  readonly shape: Shape;
  readonly source: Access;
  readonly indices: Access;
  /** Of the axis that is indexed. */
  readonly length: number;
  readonly stride: number;
  readonly flag: Flag;
}

/** Runs are numbered in the row-major order of the result. */
export interface Picker {
  readonly length: Value;
  readonly lastRun: Value;
  /** A run's index, which is `length` or more if it is out of range, and where the run lies under any index. */
  pick(run: Value): { place: Value; at(place: Value): Value };
  /** Raises the flag if an index was out of range. */
  report(): void;
}

export function declarePicker<Args extends { readonly picks: PickArgs }>(
  k: KernelBuilder<Args>,
  { index, rank }: PickForm,
): Picker {
  const indices = k.input("indices", index, ({ picks }) => picks.indices);
  const raise = declareFlag(k, ({ picks }) => picks.flag);
  const shape = axisUniforms(k, "length", rank, 1, ({ picks }: Args) => picks.shape);
  const [inSource, inIndices] = (["source", "indices"] as const).map((name) => {
    const offset = k.index("offset", ({ picks }) => picks[name].offset);
    const strides = axisUniforms(k, "stride", rank, 0, ({ picks }: Args) => picks[name].strides);
    return (coordinates: readonly Value[]): Value => locate(offset, coordinates, strides);
  });
  const length = k.index("indexed", ({ picks }) => picks.length);
  const stride = k.index("step", ({ picks }) => picks.stride);
  const lastRun = k.index("lastRun", ({ picks }) => sizeOf(picks.shape) - 1);
  const stray = variable(constant("bool", false));
  return {
    length,
    lastRun,
    pick(run) {
      // Past the end a thread loads the last run again, which saves it a branch between the loads.
      const coordinates = unravel(run.min(lastRun), shape);
      const place = fromFront(indices.load(inIndices(coordinates)), length);
      stray.set(stray.get().or(place.ge(length)));
      return { place, at: (own) => inSource(coordinates).add(own.mul(stride)) };
    },
    report: () => when(stray.get(), raise),
  };
}

/** How many elements lie together under one index, aligned, wherever it points. */
function elementsPerRun(
  { shape, walks: [, source, picks] }: Iteration,
  stride: number,
  bytes: number,
): number {
  const last = shape.length - 1;
  if (picks.strides[last] !== 0 || source.strides[last] !== 1) return 1;
  return longestRun([shape[last], source.offset, stride, ...source.strides.slice(0, last)], bytes);
}

/**
 * For operands that fit their bindings. The source may be a part of an axis of `length`. `widthOf` may narrow the
 * widest run that there is, in bytes. The launch must follow at once, since it has a flag.
 */
export function planPicks(
  gpu: Gpu,
  take: Take<GpuView>,
  length: number,
  widthOf: (widest: number) => number = (widest) => widest,
): { form: PickForm; args: PickArgs } {
  const { axis } = take, { bytes } = DTYPES[take.source.dtype], stride = take.source.strides[axis];
  const [source, indices] = [take.source, take.indices].map((view) => accessOf(gpu, view, view.shape, view));
  const plan = planGather(
    rowMajor(take.shape),
    { ...take.source, offset: source.offset },
    { ...take.indices, offset: indices.offset },
    axis,
  );
  const [, from, by] = plan.walks, last = plan.shape.length - 1;
  const runBytes = widthOf(bytes * elementsPerRun(plan, stride, bytes)),
    perRun = runBytes / bytes;
  const shape = plan.shape.with(last, plan.shape[last] / perRun);
  return {
    form: { runBytes, index: take.indices.dtype, rank: shape.length },
    args: {
      shape,
      source: inRuns({ ...source, ...from }, perRun),
      indices: { ...indices, ...by },
      length,
      stride: stride / perRun,
      flag: gpu.flags.take(outOfRange(length)),
    },
  };
}
