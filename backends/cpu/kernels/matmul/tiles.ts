// Cuts a matrix product into tiles, and shares them among threads. No sum's order depends on that.
import { type DType, DTYPES, totalDType } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration } from "../../../../dispatch/plan.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import type { Job } from "../../../../compiler/target.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { movementOf } from "../../vector/access.ts";
import { nsOf } from "../cost.ts";
import type { CpuView } from "../define.ts";
import { copyInto } from "../map.ts";
import { shareOut } from "../tasks.ts";
import { withTemporaries } from "../temporaries.ts";
import { BLOCK_BYTES, BLOCK_ROWS } from "./block.ts";
import { launchTiles, MAX_TILE_BYTES, MAX_TILE_ROWS } from "./kernel.ts";

/** Smaller tiles spend too much of their time packing. */
const MIN_TILE_ROWS = 24, MIN_TILE_BYTES = 256, TILES_PER_THREAD = 3;
/** Fewer rows would not fill a block's columns, and more repay the slower packing. */
const MIN_TURNED_ROWS = 7, MAX_TURNED_ROWS = 32;
/** With fewer columns there are too few tiles to repay a copy of those rows. */
const MIN_RELAID_COLUMNS = 512;
/** A costly epilogue runs on at most so many lanes for each result. */
const MAX_PADDING = 1.125;
const NS_PER_BYTE_STEP = 0.015;

/** The length of `parts` nearly equal parts, as a multiple of `unit`. */
export function partOf(length: number, parts: number, unit: number): number {
  return Math.ceil(length / parts / unit) * unit;
}

/** As large as fits, and then cut along the longer side until every thread has a few. */
function chooseTile(
  rows: number,
  columns: number,
  blockRows: number,
  bytes: number,
  wanted: number,
): [number, number] {
  let down = Math.ceil(rows / MAX_TILE_ROWS), across = Math.ceil(columns * bytes / MAX_TILE_BYTES);
  while (down * across < wanted) {
    const mayCutRows = rows / down >= 2 * MIN_TILE_ROWS,
      mayCutColumns = columns * bytes / across >= 2 * MIN_TILE_BYTES;
    if (mayCutRows && (rows / down > columns / across || !mayCutColumns)) down *= 2;
    else if (mayCutColumns) across *= 2;
    else break;
  }
  return [partOf(rows, down, blockRows), partOf(columns, across, BLOCK_BYTES / bytes)];
}

/** A few rows by a transposed matrix, as in a linear layer: on the right, that matrix is packed element by element. */
function packsSoonerTransposed({ shape, walks: [, b] }: Iteration): boolean {
  const [rows, columns] = shape.slice(-3);
  return b.strides.at(-1) === 1 && rows >= MIN_TURNED_ROWS && rows <= MAX_TURNED_ROWS && rows < columns;
}

/** Swaps two neighbours. */
function swap<T>(list: readonly T[], first: number): T[] {
  return list.with(first, list.at(first + 1)!).with(first + 1, list.at(first)!);
}

/** The same sums, with the operands exchanged, and rows with columns. */
function transposed({ shape, walks }: Iteration): Iteration {
  return {
    shape: swap(shape, -3),
    walks: swap(walks, 0).map(({ offset, strides }) => ({ offset, strides: swap(strides, -3) })),
  };
}

/**
 * Whether an epilogue takes no longer on the tiles than in a map of its own. A map would choose its way through views
 * that lie across the rows of a tile, and would fill all of its lanes.
 */
export function paysInTiles(given: Iteration, dtype: DType, isCostly: boolean): boolean {
  const turns = packsSoonerTransposed(given), { shape, walks } = turns ? transposed(given) : given;
  const across = walks.slice(2).filter(({ strides }) => Math.abs(strides.at(-2)!) > 1).length;
  const columns = shape.at(-2)!, padded = partOf(columns, 1, BLOCK_BYTES / DTYPES[totalDType(dtype)].bytes);
  // A turned product stores across its tiles in any case.
  return across <= Number(turns) && (padded <= MAX_PADDING * columns || !isCostly);
}

/**
 * Runs the job on the sums, which are its program's first input. The iteration walks the factors, then the job's
 * outputs and inputs. With a `span` below the depth, the sums of each split lie `splitStride` after the last one's.
 */
export function multiplyInTiles(
  given: Iteration,
  factors: readonly CpuView[],
  job: Job<CpuView>,
  span: number,
  splitStride: number,
  patches?: Patches,
): void {
  if (patches || !packsSoonerTransposed(given)) {
    return launch(given, factors, job, span, splitStride, patches);
  }
  const [a, b] = factors, [walk, ...others] = given.walks, shape = given.shape.with(-2, 1);
  if (given.shape.at(-2)! < MIN_RELAID_COLUMNS) {
    return launch(transposed(given), [b, a], job, span, splitStride);
  }
  // Every tile packs the few rows again, and does that sooner from a transposed copy.
  withTemporaries(a.storage.backend, (temporary) => {
    const copy = temporary(a.dtype, shape.with(-3, shape.at(-1)!).with(-1, shape.at(-3)!));
    const strides = copy.strides.with(-3, 1).with(-2, 0).with(-1, shape.at(-3)!);
    copyInto({ ...a, shape, strides: walk.strides }, { ...copy, shape, strides });
    const iteration = { shape: given.shape, walks: [{ offset: 0, strides }, ...others] };
    launch(transposed(iteration), [b, copy], job, span, splitStride);
  });
}

function launch(
  iteration: Iteration,
  factors: readonly CpuView[],
  { program, inputs, results, outputs }: Job<CpuView>,
  span: number,
  splitStride: number,
  patches?: Patches,
): void {
  const views = [...factors, ...outputs, ...inputs];
  const { shape, walks: [a, ...rest] } = iteration, [rows, columns, depth] = shape.slice(-3);
  const [{ dtype, storage }] = factors, cpu = storage.backend as Cpu;
  const { bytes } = DTYPES[totalDType(dtype)],
    matrices = sizeOf(shape.slice(0, -3)) * Math.ceil(depth / span);
  const blockRows = rows > 8 * BLOCK_ROWS ? BLOCK_ROWS : partOf(rows, Math.ceil(rows / BLOCK_ROWS), 1);
  const wanted = cpu.maxThreads === 1 ? 1 : TILES_PER_THREAD * cpu.maxThreads / matrices;
  const [tileRows, tileColumns] = chooseTile(rows, columns, blockRows, bytes, wanted);
  const tiles = matrices * Math.ceil(rows / tileRows) * Math.ceil(columns / tileColumns);
  const productNs = (tileRows + 8) * span * bytes * NS_PER_BYTE_STEP;
  const share = shareOut(tiles, tileColumns * (productNs + tileRows * nsOf(program.steps)));
  const left = movementOf(a.strides.at(-1)!),
    [right, ...others] = rest.map(({ strides }) => movementOf(strides.at(-2)!));
  const ranks = patches && { columns: patches.columns.shape.length, steps: patches.steps.shape.length };
  const form = {
    dtype,
    program,
    results,
    rank: shape.length,
    left,
    right,
    others,
    blockRows,
    patches: ranks,
  };
  const args = {
    iteration,
    views,
    scalars: program.scalars,
    tileRows,
    tileColumns,
    span,
    splitStride,
    share,
    patches,
  };
  launchTiles(cpu, form, args, share.tasks);
}
