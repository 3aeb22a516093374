// How a kernel reaches an operand: the window that it binds, and the arithmetic that finds an element in it.
import { type DType, DTYPES } from "../../../dispatch/dtype.ts";
import type { Shape } from "../../../dispatch/layout.ts";
import type { Walk } from "../../../dispatch/plan.ts";
import type { View } from "../../../dispatch/view.ts";
import { windowOf } from "../../../dispatch/windows.ts";
import { repeat, when } from "../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../compiler/ir/memory.ts";
import type { Value } from "../../../compiler/ir/value.ts";
import type { Binding, GpuMemory } from "../runtime/buffers.ts";
import type { Gpu } from "../runtime/gpu.ts";
import type { KernelBuilder } from "./define.ts";

export type GpuView = View<GpuMemory>;

/** A binding, and a walk whose offset counts from the binding's start. */
export interface Access extends Binding, Walk {}

/** Whether all of a view's storage fits one binding. */
export function fitsWhole(gpu: Gpu, view: GpuView): boolean {
  return view.storage.memory.slab!.size <= gpu.abilities.maxBindingBytes;
}

/** Binds the whole storage if it can, since such bind groups are reused most, and else the walk's window. */
export function accessOf(gpu: Gpu, view: GpuView, shape: Shape, walk: Walk): Access {
  const { memory } = view.storage, { strides } = walk;
  if (fitsWhole(gpu, view)) {
    return { memory, byteOffset: 0, byteLength: memory.slab!.size, offset: walk.offset, strides };
  }
  const { byteOffset, byteLength, offset } = windowOf(shape, walk, DTYPES[view.dtype].bytes);
  return { memory, byteOffset, byteLength, offset, strides };
}

/** Whether the elements of a view, which is not empty, fit one binding. */
export function fitsBinding(gpu: Gpu, view: GpuView): boolean {
  return accessOf(gpu, view, view.shape, view).byteLength <= gpu.abilities.maxBindingBytes;
}

/**
 * One uniform for each of `rank` axes. A shorter list is aligned to the last axis and filled with `absent`,
 * so that one kernel serves several ranks.
 */
export function axisUniforms<Args>(
  k: Pick<KernelBuilder<Args>, "index">,
  name: string,
  rank: number,
  absent: number,
  get: (args: Args) => readonly number[],
): Value[] {
  return Array.from(
    { length: rank },
    (_, axis) => k.index(name, (args) => get(args).at(axis - rank) ?? absent),
  );
}

/** The coordinates of the `index`-th element of a shape. The first is not wrapped. */
export function unravel(index: Value, shape: readonly Value[]): Value[] {
  const coordinates: Value[] = [];
  let rest = index;
  for (let axis = shape.length - 1; axis > 0; axis--) {
    const quotient = rest.div(shape[axis]);
    coordinates[axis] = rest.sub(quotient.mul(shape[axis]));
    rest = quotient;
  }
  coordinates[0] = rest;
  return coordinates;
}

/** Negative strides work because uint32 wraps. */
export function locate(offset: Value, coordinates: readonly Value[], strides: readonly Value[]): Value {
  return coordinates.reduce((at, coordinate, axis) => at.add(coordinate.mul(strides[axis])), offset);
}

/** A position in a walk that moves to the next element without dividing. */
class Cursor {
  readonly #at: Memory;
  readonly #coordinates: Memory[];

  constructor(
    start: Value,
    coordinates: readonly Value[],
    readonly shape: readonly Value[],
    readonly strides: readonly Value[],
  ) {
    this.#at = variable(start);
    this.#coordinates = coordinates.map(variable);
  }

  get(): Value {
    return this.#at.get();
  }

  advance(axis: number = this.shape.length - 1): void {
    this.#at.set(this.#at.get().add(this.strides[axis]));
    if (axis === 0) return;
    const coordinate = this.#coordinates[axis], next = coordinate.get().add(1);
    coordinate.set(next);
    when(next.eq(this.shape[axis]), () => {
      coordinate.set(0);
      this.#at.set(this.#at.get().sub(next.mul(this.strides[axis])));
      this.advance(axis - 1);
    });
  }
}

/** Whether a walk steps by one along `axis`, and starts every such line on a multiple of `length`. */
export function hasAlignedLines(
  shape: Shape,
  { offset, strides }: Walk,
  axis: number,
  length: number,
): boolean {
  return strides[axis] === 1 && length > 0 && offset % length === 0 &&
    strides.every((stride, i) => i === axis || shape[i] === 1 || stride % length === 0);
}

/** Whether each run of `lanes` elements along the walk's last `rank` axes is one aligned vector. */
export function hasWholeVectors(
  shape: Shape,
  walk: Walk,
  lanes: number,
  rank: number = shape.length,
): boolean {
  const last = shape.length - 1;
  return (rank <= 1 || shape[last] % lanes === 0) && hasAlignedLines(shape, walk, last, lanes);
}

/** The axes along which a thread takes `lanes` neighbouring elements of one operand. */
export interface Track {
  readonly lanes: number;
  readonly shape: readonly Value[];
  readonly strides: readonly Value[];
  /** What `hasWholeVectors` says. It depends on sizes, so it is a uniform, or a constant where the form knows. */
  readonly aligned: Value;
}

/** The first of such elements. */
export interface Run {
  readonly at: Value;
  readonly coordinates: readonly Value[];
}

/** Loads `count` runs into one local array. All loads start before any value is used, so they overlap. */
export function loadRuns(buffer: Memory, track: Track, count: number, runOf: (run: Value) => Run): Memory {
  const { lanes, shape, strides, aligned } = track, values = localArray(buffer.type, count * lanes, "loaded");
  const loadVector = (run: Value): void => {
    const vector = count === 1 ? values : localArray(buffer.type, lanes);
    buffer.loadVector(runOf(run).at.div(lanes), vector);
    if (count > 1) repeat(lanes, (lane) => values.store(run.mul(lanes).add(lane), vector.load(lane)));
  };
  const gather = (run: Value): void => {
    const { at, coordinates } = runOf(run), cursor = new Cursor(at, coordinates, shape, strides);
    repeat(lanes, (lane) => {
      values.store(run.mul(lanes).add(lane), buffer.load(cursor.get()));
      cursor.advance();
    });
  };
  if (aligned.constant) repeat(count, loadVector);
  else when(aligned, () => repeat(count, loadVector), () => repeat(count, gather));
  return values;
}

/** Kernels read this much at a time, and a vector that passes the end of a buffer does not load. */
export const VECTOR_BYTES = 16;
export const WORD_BYTES = 4;

/** The most elements of `bytes` each, up to a vector of them, that divide all the distances. */
export function longestRun(distances: readonly number[], bytes: number): number {
  let count = VECTOR_BYTES / bytes;
  while (distances.some((distance) => distance % count !== 0)) count /= 2;
  return count;
}

/** The same access, counted in runs of so many elements along its last axis. */
export function inRuns(access: Access, perRun: number): Access {
  const strides = access.strides.map((stride, i, all) => i === all.length - 1 ? stride : stride / perRun);
  return { ...access, offset: access.offset / perRun, strides };
}

/** Enough elements to fill a vector with the widest of `computed`, and a word with the narrowest of `moved`. */
export function lanesFor(computed: readonly { dtype: DType }[], moved: readonly { dtype: DType }[]): number {
  let widest = 1, narrowest = WORD_BYTES;
  for (const { dtype } of computed) widest = Math.max(widest, DTYPES[dtype].bytes);
  for (const { dtype } of moved) narrowest = Math.min(narrowest, DTYPES[dtype].bytes);
  return Math.max(VECTOR_BYTES / widest, WORD_BYTES / narrowest);
}
