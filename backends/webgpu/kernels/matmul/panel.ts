// One operand's way into shared memory.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { builtin, range, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import type { Slabs } from "./slabs.ts";
import { lanesOf, type Tile } from "./tiles.ts";

/** How an operand is read. */
export interface Reading {
  /** The axis along which its elements lie closest together. */
  readonly along: "edge" | "depth";
  /** Whether the runs of `runLength` elements along that axis are aligned vectors. */
  readonly aligned: boolean;
  /** As in `Slabs.edgeOf`. Neighbouring threads then load neighbours along the edge, which is not aligned. */
  readonly interleaved?: boolean;
}

/** Where an operand lies, from the corner of a workgroup's tile. */
export interface Source {
  readonly buffer: Memory;
  readonly start: Value;
  readonly edgeStride: Value;
  readonly depthStride: Value;
}

/** This many neighbouring threads cover all banks of shared memory with a vector each. */
export const BANK_VECTORS = 8;

/** The digits of a number in powers of two, lowest first. The masks let a compiler drop its bounds checks. */
export function digitsOf(value: Value, bases: readonly number[]): Value[] {
  let shift = 0;
  return bases.map((base) => {
    const digit = value.shr(shift).and(base - 1);
    shift += Math.log2(base);
    return digit;
  });
}

/** Each thread brings in one vector along the edge for this many neighbouring steps of a slab. */
function stepsOf({ threads, vectors, depth }: Tile, side: number): number {
  return Math.max(1, vectors[side] * depth / threads[1 - side]);
}

/** How many neighbours in memory one thread loads, or 0 if they are less than a word. */
export function runLength(tile: Tile, side: number, dtype: DType, along: Reading["along"]): number {
  const length = along === "edge" ? lanesOf(dtype) : stepsOf(tile, side);
  return length * DTYPES[dtype].bytes >= 4 ? length : 0;
}

/**
 * A thread transposes its own block in registers, so slabs are the same however the operand is stored. Loads have
 * no bounds checks. What lies past the edge reaches only results that are not stored, and what lies past the last
 * step is zeroed.
 */
export class Panel {
  /** The thread's block of a slab: one vector for so many steps from this one on. */
  protected readonly vector: Value;
  protected readonly step: Value;
  protected readonly steps: number;
  /** That of the next slab, by step and then by lane. */
  readonly #block: Memory;
  readonly #corner: Value;

  constructor(readonly slabs: Slabs, readonly reading: Reading, readonly source: Source) {
    const { tile, side, type, lanes, width } = slabs, steps = this.steps = stepsOf(tile, side);
    this.#block = localArray(type, steps * lanes, "block");

    // Threads follow the memory as soon as their stores cannot meet in a bank.
    const run = reading.along === "edge" ? width : Math.min(width, BANK_VECTORS);
    const [low, group, high] = digitsOf(builtin("thread"), [run, tile.depth / steps, width / run]);
    this.vector = high.mul(run).add(low);
    this.step = group.mul(steps);
    this.#corner = source.start.add(this.vector.mul(reading.interleaved ? 1 : lanes).mul(source.edgeStride))
      .add(this.step.mul(source.depthStride));
  }

  protected hold(step: number, lane: number, value: Value): void {
    this.#block.store(step * this.slabs.lanes + lane, value.cast(this.slabs.type));
  }

  /** Starts to load the slab that begins at step `first`. */
  fetch(first: Value): void {
    const { buffer, edgeStride, depthStride } = this.source, { lanes, width } = this.slabs;
    const corner = this.#corner.add(first.mul(depthStride)), alongEdge = this.reading.along === "edge";
    const laneStride = edgeStride.mul(this.reading.interleaved ? width : 1);
    const [runs, length] = alongEdge ? [this.steps, lanes] : [lanes, this.steps];
    const [between, within] = alongEdge ? [depthStride, laneStride] : [laneStride, depthStride];
    for (const run of range(runs)) {
      const at = corner.add(between.mul(run));
      const vector = this.reading.aligned ? localArray(buffer.type, length) : undefined;
      if (vector) buffer.loadVector(at.shr(Math.log2(length)), vector);
      for (const i of range(length)) {
        const value = vector ? vector.load(i) : buffer.load(at.add(within.mul(i)));
        this.hold(alongEdge ? run : i, alongEdge ? i : run, value);
      }
    }
  }

  /** Zeroes all of the fetched slab but its first `count` steps. */
  trim(count: Value): void {
    const { lanes, type } = this.slabs;
    for (const step of range(this.steps)) {
      when(
        this.step.add(step).ge(count),
        () => range(lanes).forEach((lane) => this.hold(step, lane, constant(type, 0))),
      );
    }
  }

  /** Stores the fetched slab in shared memory, from row `firstRow` on. */
  publish(firstRow: Value): void {
    const { lanes, width, tile: { threads, depth } } = this.slabs, loaders = width * depth / this.steps;
    const corner = firstRow.add(this.step).mul(width).add(this.vector);
    const store = (): void => {
      for (const step of range(this.steps)) {
        this.slabs.write(
          corner.add(step * width),
          range(lanes).map((lane) => this.#block.load(step * lanes + lane)),
        );
      }
    };
    if (loaders < threads[0] * threads[1]) when(builtin("thread").lt(loaders), store);
    else store();
  }
}
