// Plans a matrix product. Each sum takes its terms in an order that the shapes decide, however the results are
// shared among threads.
import { DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import { sizeOf } from "../../../../dispatch/layout.ts";
import type { Iteration } from "../../../../dispatch/plan.ts";
import { planProduct } from "../../../../dispatch/plan_product.ts";
import { viewOver } from "../../../../dispatch/view.ts";
import { type Formula, Program } from "../../../../compiler/program.ts";
import { total } from "../../reducers.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { movementOf } from "../../vector/access.ts";
import type { CpuKernel, CpuView } from "../define.ts";
import { reduceInto, runReduceProgram } from "../reduce/mod.ts";
import { shareOut } from "../tasks.ts";
import { withTemporaries } from "../temporaries.ts";
import { BLOCK_BYTES, BLOCK_ROWS, launchTiles, MAX_TILE_BYTES, MAX_TILE_ROWS, sumDTypeOf } from "./kernel.ts";

/** A matrix of at most this many results would leave most of a block idle. */
const TINY_RESULTS = 16;
/** With fewer results than this there are too few tiles, so a long inner axis is split. */
const FEW_RESULTS = 2 ** 16, MIN_SPAN = 2048, MAX_SPLITS = 64;
/** Smaller tiles spend too much of their time packing. */
const MIN_TILE_ROWS = 48, MIN_TILE_BYTES = 256, TILES_PER_THREAD = 3;
/** Fewer rows would not fill a block's columns, and more repay the slower packing. */
const MIN_TURNED_ROWS = 7, MAX_TURNED_ROWS = 32;
const NS_PER_BYTE_STEP = 0.015;

const PRODUCT: Formula = {
  name: "matmul",
  build: ([x, y], type) =>
    isFloat(type) ? x.cast(type).fastMul(y.cast(type)) : x.cast(type).mul(y.cast(type)),
};

/** With a vector no element of the matrix is used twice, and a reduction reads it at the speed of memory. */
function multiplyAsSums({ shape, walks }: Iteration, views: readonly CpuView[]): void {
  const [output, ...inputs] = views.map(({ storage, dtype }, i) =>
    viewOver(storage, dtype, { shape, ...walks[i] })
  );
  const program = new Program(), { dtype } = output;
  const product = program.apply(PRODUCT, inputs.map(() => program.input(dtype)), sumDTypeOf(dtype));
  runReduceProgram(program, { shape, axes: [shape.length - 1] }, inputs, [
    program.reduce(total, product, dtype),
  ], [output]);
}

/** The length of `parts` nearly equal parts, as a multiple of `unit`. */
function partOf(length: number, parts: number, unit: number): number {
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
function packsSoonerTransposed({ shape, walks: [, , b] }: Iteration): boolean {
  const [rows, columns] = shape.slice(-3);
  return b.strides.at(-1) === 1 && rows >= MIN_TURNED_ROWS && rows <= MAX_TURNED_ROWS && rows < columns;
}

/** Swaps two neighbours, by default the last. */
function swap<T>(list: readonly T[], first = -2): T[] {
  return list.with(first, list.at(first + 1)!).with(first + 1, list.at(first)!);
}

/** The same sums, with the operands exchanged, and rows with columns. */
function transposed({ shape, walks }: Iteration): Iteration {
  return {
    shape: swap(shape, -3),
    walks: swap(walks).map(({ offset, strides }) => ({ offset, strides: swap(strides, -3) })),
  };
}

function multiplyInTiles(
  cpu: Cpu,
  given: Iteration,
  operands: readonly CpuView[],
  span: number,
  splitStride: number,
): void {
  const [iteration, views] = packsSoonerTransposed(given)
    ? [transposed(given), swap(operands)]
    : [given, operands];
  const { shape, walks: [output, a, b] } = iteration,
    [rows, columns, depth] = shape.slice(-3),
    { dtype } = views[1];
  const { bytes } = DTYPES[sumDTypeOf(dtype)],
    matrices = sizeOf(shape.slice(0, -3)) * Math.ceil(depth / span);
  const blockRows = rows > 8 * BLOCK_ROWS ? BLOCK_ROWS : partOf(rows, Math.ceil(rows / BLOCK_ROWS), 1);
  const wanted = cpu.maxThreads === 1 ? 1 : TILES_PER_THREAD * cpu.maxThreads / matrices;
  const [tileRows, tileColumns] = chooseTile(rows, columns, blockRows, bytes, wanted);
  const tiles = matrices * Math.ceil(rows / tileRows) * Math.ceil(columns / tileColumns);
  const share = shareOut(tiles, (tileRows + 8) * tileColumns * span * bytes * NS_PER_BYTE_STEP);
  const [left, right, stores] = [a.strides.at(-1)!, b.strides.at(-2)!, output.strides.at(-2)!].map(
    movementOf,
  );
  const form = { dtype, output: views[0].dtype, rank: shape.length, left, right, stores, blockRows };
  launchTiles(cpu, form, { iteration, views, tileRows, tileColumns, span, splitStride, share }, share.tasks);
}

export const matmul: CpuKernel = ({ backend, inputs, outputs: [output] }) => {
  const cpu = backend as Cpu, [a, b] = inputs as CpuView[], iteration = planProduct(output, a, b);
  const [rows, columns, depth] = iteration.shape.slice(-3), results = sizeOf(output.shape);
  if (rows === 1 || columns === 1 || rows * columns <= TINY_RESULTS) {
    return multiplyAsSums(iteration, [output, a, b]);
  }
  const splits = results < FEW_RESULTS ? Math.min(MAX_SPLITS, Math.floor(depth / MIN_SPAN)) : 1;
  if (splits < 2) return multiplyInTiles(cpu, iteration, [output, a, b], depth, 0);
  withTemporaries(cpu, (temporary) => {
    const span = partOf(depth, splits, 256),
      sums = temporary(sumDTypeOf(output.dtype), [Math.ceil(depth / span), results]);
    multiplyInTiles(cpu, iteration, [sums, a, b], span, results);
    reduceInto(total, sums, [0], { ...output, shape: [1, results], strides: [0, 1] });
  });
};
