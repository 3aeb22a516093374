// Part of an operand in shared memory: a row of vectors along the edge for each step of the inner axis.
import type { DType } from "../../../../dispatch/dtype.ts";
import { range } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, sharedArray, sharedVectors } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import type { Abilities } from "../../runtime/abilities.ts";
import { lanesOf, type Tile } from "./tiles.ts";

export function vectorOf(values: readonly Value[]): Memory {
  const vector = localArray(values[0].type, values.length);
  values.forEach((value, lane) => vector.store(lane, value));
  return vector;
}

/** Rows of the left operand (side 0) and columns of the right one are its "edge". */
export class Slabs {
  readonly lanes: number;
  /** Vectors along the edge. */
  readonly width: number;
  readonly #shared: Memory;
  /** Whether shared memory is moved a vector at a time. */
  readonly #inVectors: boolean;

  constructor(
    readonly tile: Tile,
    readonly side: number,
    /** That of the sums. */
    readonly type: DType,
    { float64 }: Abilities,
    rows: number = tile.depth * tile.slabs,
  ) {
    const lanes = this.lanes = lanesOf(type),
      count = rows * (this.width = tile.threads[side] * tile.vectors[side]);
    this.#inVectors = lanes === 4 || (type === "float64" && float64);
    this.#shared = this.#inVectors ? sharedVectors(type, count, lanes) : sharedArray(type, count * lanes);
  }

  /** `at` counts vectors, row by row. */
  write(at: Value, values: readonly Value[]): void {
    if (this.#inVectors) this.#shared.storeVector(at, vectorOf(values));
    else values.forEach((value, lane) => this.#shared.store(at.mul(this.lanes).add(lane), value));
  }

  /** Where the vectors of the thread at `position` along the edge lie in one row. They are far apart. */
  placesOf(row: Value, position: Value): Value[] {
    const first = row.mul(this.width).add(position);
    return range(this.tile.vectors[this.side]).map((own) => first.add(own * this.tile.threads[this.side]));
  }

  /** That thread's factors. */
  read(row: Value, position: Value): Value[] {
    const { lanes } = this;
    return this.placesOf(row, position).flatMap((at) => {
      if (!this.#inVectors) return range(lanes).map((lane) => this.#shared.load(at.mul(lanes).add(lane)));
      const vector = localArray(this.type, lanes);
      this.#shared.loadVector(at, vector);
      return range(lanes).map((lane) => vector.load(lane));
    });
  }

  /**
   * The place along the edge of that thread's `own`-th factor. The lanes of a vector are neighbours, or if they are
   * `interleaved` the vectors of a lane are.
   */
  edgeOf(position: Value, own: number, interleaved = false): Value {
    const { lanes } = this,
      vector = Math.floor(own / lanes) * this.tile.threads[this.side],
      lane = own % lanes;
    return interleaved
      ? position.add(vector + lane * this.width)
      : position.mul(lanes).add(vector * lanes + lane);
  }
}
