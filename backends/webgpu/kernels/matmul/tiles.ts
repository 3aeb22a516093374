// The shapes of the tiled product, and the choice among them.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { type Shape, sizeOf } from "../../../../dispatch/layout.ts";
import type { Abilities } from "../../runtime/abilities.ts";

/** Lengths are powers of two. Along rows and columns they count in vectors of 16 bytes. */
export interface Tile {
  /** A workgroup's threads down the rows and across the columns: at least 4 each. */
  readonly threads: readonly [number, number];
  /** One thread's results, likewise. */
  readonly vectors: readonly [number, number];
  /** How much of the inner axis is in shared memory at a time: a slab. */
  readonly depth: number;
  /** With room for two slabs, each needs one barrier instead of two. */
  readonly slabs: 1 | 2;
  /** An estimate of its speed on a full GPU, as a share of the first tile's. */
  readonly speed: number;
  /** The one dtype that it is for. */
  readonly only?: DType;
}

/** None takes more than 16 KiB of shared memory. The comments give the results in 32-bit types. */
// deno-fmt-ignore
export const TILES: readonly Tile[] = [
  { threads: [8, 16],  vectors: [2, 2], depth: 16, slabs: 1, speed: 1 },    //  64 × 128
  { threads: [8, 16],  vectors: [1, 1], depth: 16, slabs: 2, speed: 0.68 }, //  32 × 64
  { threads: [4, 32],  vectors: [1, 2], depth: 8,  slabs: 1, speed: 0.7 },  //  16 × 256
  { threads: [4, 32],  vectors: [1, 1], depth: 16, slabs: 1, speed: 0.69 }, //  16 × 128
  { threads: [32, 4],  vectors: [1, 1], depth: 16, slabs: 1, speed: 0.42 }, // 128 × 16
  { threads: [8, 8],   vectors: [1, 1], depth: 16, slabs: 1, speed: 0.58 }, //  32 × 32
  { threads: [4, 4],   vectors: [1, 1], depth: 16, slabs: 1, speed: 0.36 }, //  16 × 16
  { threads: [8, 16],  vectors: [4, 4], depth: 8,  slabs: 1, speed: 1.3, only: "float64" }, // 64 × 128 of them
];

/** The type in which products are summed. A bool counts the true ones, and fewer than 2^31 cannot wrap. */
export function sumTypeOf(dtype: DType): DType {
  return DTYPES[dtype].bytes >= 4 ? dtype : isFloat(dtype) ? "float32" : "int32";
}

/** How many sums make a vector. */
export function lanesOf(dtype: DType): number {
  return 16 / DTYPES[sumTypeOf(dtype)].bytes;
}

/** How many results a tile has down the rows (side 0) or across the columns (side 1). */
export function edgeOf({ threads, vectors }: Tile, side: number, dtype: DType): number {
  return threads[side] * vectors[side] * lanesOf(dtype);
}

/** Whether one product is so much code that a kernel should hold few of them. */
export function isBulky(dtype: DType, { float64, int64 }: Abilities): boolean {
  return dtype === "float64" ? !float64 : DTYPES[dtype].bytes === 8 && !int64;
}

export interface Schedule {
  readonly tile: Tile;
  /** How much of the inner axis one workgroup takes: whole slabs. */
  readonly share: number;
}

/** A launch takes about as long as if it had this many more threads. These costs were fitted on an H200. */
const IDLE_THREADS = 24_576;
const MIN_SHARE = 64;
/** A thread loops little more than once for each step, and llvmpipe ends it after 65,535 rounds. */
const MAX_SOFTWARE_SHARE = 2 ** 15;
/** In multiply-adds: the dispatch that sums the shares, and storing and loading one partial sum. */
const DISPATCH_COST = 2e8, PARTIAL_COST = 32;

/**
 * Takes the tile that is estimated to be fastest, and splits the inner axis if the GPU would else be idle.
 * `shape` is the batch axes, then rows, columns and the inner axis.
 */
export function chooseSchedule(
  shape: Shape,
  dtype: DType,
  abilities: Abilities,
  tiles: readonly Tile[],
): Schedule {
  const batches = sizeOf(shape.slice(0, -3)), [rows, columns, depth] = shape.slice(-3);
  let best!: Schedule, least = Infinity;
  for (const tile of tiles) {
    if (isBulky(dtype, abilities) && tile.vectors[0] * tile.vectors[1] > 1) continue;
    if (tile.only && tile.only !== dtype) continue;
    const height = edgeOf(tile, 0, dtype), width = edgeOf(tile, 1, dtype);
    const count = batches * Math.ceil(rows / height) * Math.ceil(columns / width);
    const threads = count * tile.threads[0] * tile.threads[1];
    for (let splits = 1; splits === 1 || splits * MIN_SHARE <= depth; splits *= 2) {
      const share = Math.ceil(depth / splits / tile.depth) * tile.depth;
      const work = count * height * width * share * (splits + IDLE_THREADS / threads) / tile.speed;
      const cost = splits > 1
        ? work + DISPATCH_COST + PARTIAL_COST * splits * batches * rows * columns
        : work;
      if (cost >= least) continue;
      least = cost;
      best = { tile, share: abilities.software ? Math.min(share, MAX_SOFTWARE_SHARE) : share };
    }
  }
  return best;
}
