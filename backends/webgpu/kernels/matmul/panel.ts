// One operand's way through shared memory. Rows of the left operand and columns of the right are its "edge".
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import { range, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, sharedVectors } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { lanesOf, sumTypeOf, type Tile } from "./tiles.ts";

/** How an operand is read. */
export interface Reading {
  /** The axis along which its elements lie closest together. */
  readonly along: "edge" | "depth";
  /** Whether the runs of `runLength` elements along that axis are aligned vectors. */
  readonly aligned: boolean;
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
 * In shared memory a slab is a row of vectors along the edge for each step, however the operand is stored: a
 * thread transposes its own block in registers. Loads have no bounds checks. What lies past the edge reaches
 * only results that are not stored, and what lies past the last step is zeroed.
 */
export class Panel {
  readonly #type: DType;
  readonly #lanes: number;
  /** Vectors along the edge. */
  readonly #width: number;
  readonly #steps: number;
  readonly #shared: Memory;
  /** The thread's block of the next slab, by step and then by lane, and where in the slab it belongs. */
  readonly #block: Memory;
  readonly #vector: Value;
  readonly #step: Value;
  readonly #corner: Value;

  constructor(
    readonly tile: Tile,
    readonly side: number,
    readonly reading: Reading,
    readonly source: Source,
    readonly thread: Value,
    /** Whether shared memory is moved a vector at a time. */
    readonly inVectors: boolean,
  ) {
    const dtype = source.buffer.type as DType;
    const type = this.#type = sumTypeOf(dtype), lanes = this.#lanes = lanesOf(dtype);
    const width = this.#width = tile.threads[side] * tile.vectors[side];
    const steps = this.#steps = stepsOf(tile, side), count = width * tile.depth * tile.slabs;
    this.#shared = inVectors ? sharedVectors(type, count, lanes) : sharedArray(type, count * lanes);
    this.#block = localArray(type, steps * lanes, "block");

    // Threads follow the memory as soon as their stores cannot meet in a bank.
    const run = reading.along === "edge" ? width : Math.min(width, BANK_VECTORS);
    const [low, group, high] = digitsOf(thread, [run, tile.depth / steps, width / run]);
    this.#vector = high.mul(run).add(low);
    this.#step = group.mul(steps);
    this.#corner = source.start.add(this.#vector.mul(lanes).mul(source.edgeStride))
      .add(this.#step.mul(source.depthStride));
  }

  /** Starts to load the slab that begins at step `first`. */
  fetch(first: Value): void {
    const { buffer, edgeStride, depthStride } = this.source, lanes = this.#lanes, steps = this.#steps;
    const corner = this.#corner.add(first.mul(depthStride)), alongEdge = this.reading.along === "edge";
    const [runs, length] = alongEdge ? [steps, lanes] : [lanes, steps];
    const [between, within] = alongEdge ? [depthStride, edgeStride] : [edgeStride, depthStride];
    for (const run of range(runs)) {
      const at = corner.add(between.mul(run));
      const vector = this.reading.aligned ? localArray(buffer.type, length) : undefined;
      if (vector) buffer.loadVector(at.shr(Math.log2(length)), vector);
      for (const i of range(length)) {
        const value = vector ? vector.load(i) : buffer.load(at.add(within.mul(i)));
        this.#block.store(alongEdge ? run * lanes + i : i * lanes + run, value.cast(this.#type));
      }
    }
  }

  /** Zeroes all of the fetched slab but its first `count` steps. */
  trim(count: Value): void {
    for (const step of range(this.#steps)) {
      when(this.#step.add(step).ge(count), () => {
        for (const lane of range(this.#lanes)) {
          this.#block.store(step * this.#lanes + lane, constant(this.#type, 0));
        }
      });
    }
  }

  /** Stores the fetched slab in shared memory, from row `firstRow` on. */
  publish(firstRow: Value): void {
    const lanes = this.#lanes, { threads, depth } = this.tile, loaders = this.#width * depth / this.#steps;
    const corner = firstRow.add(this.#step).mul(this.#width).add(this.#vector);
    const store = (): void => {
      for (const step of range(this.#steps)) {
        const at = corner.add(step * this.#width);
        const values = range(lanes).map((lane) => this.#block.load(step * lanes + lane));
        if (this.inVectors) this.#shared.storeVector(at, vectorOf(values));
        else values.forEach((value, lane) => this.#shared.store(at.mul(lanes).add(lane), value));
      }
    };
    if (loaders < threads[0] * threads[1]) when(this.thread.lt(loaders), store);
    else store();
  }

  /** The factors in one row for the thread at `position` along the edge. Its vectors lie far apart. */
  read(row: Value, position: Value): Value[] {
    const lanes = this.#lanes, first = row.mul(this.#width).add(position);
    return range(this.tile.vectors[this.side]).flatMap((own) => {
      const at = first.add(own * this.tile.threads[this.side]);
      if (!this.inVectors) return range(lanes).map((lane) => this.#shared.load(at.mul(lanes).add(lane)));
      const vector = localArray(this.#type, lanes);
      this.#shared.loadVector(at, vector);
      return range(lanes).map((lane) => vector.load(lane));
    });
  }
}

export function vectorOf(values: readonly Value[]): Memory {
  const vector = localArray(values[0].type, values.length);
  values.forEach((value, lane) => vector.store(lane, value));
  return vector;
}
