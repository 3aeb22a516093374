// Walks an elementwise iteration in tiles over its last two axes.
import type { DType } from "../../../dispatch/dtype.ts";
import { sizeOf } from "../../../dispatch/layout.ts";
import type { Iteration } from "../../../dispatch/plan.ts";
import type { Expression } from "../wasm/expression.ts";
import { forRange, local } from "../wasm/function.ts";
import type { KernelBuilder } from "./define.ts";
import { declarePorts, declareShape, type Walked } from "./operands.ts";
import { eachItem, itemsPerTask, locate, type Share, shareOut, unravel } from "./tasks.ts";

export interface Tiling {
  readonly iteration: Iteration;
  readonly tileRows: number;
  readonly tileColumns: number;
  readonly share: Share;
}

export type Tiled = Tiling & Walked;

/** A shorter row would leave most lanes idle. */
const SHORT_ROW = 8;
/** Where rows run across memory, a tile keeps few enough lines in the cache. */
const ACROSS_ROWS = 128, ACROSS_COLUMNS = 32, SWAPPED_COLUMNS = 1024;
/** A row is cut on whole cache lines of any dtype. */
const CUT = 64;

function moveAxis({ shape, walks }: Iteration, axis: number, place: number): Iteration {
  const moved = (list: readonly number[]): number[] =>
    list.toSpliced(axis, 1).toSpliced(place, 0, list[axis]);
  return {
    shape: moved(shape),
    walks: walks.map(({ offset, strides }) => ({ offset, strides: moved(strides) })),
  };
}

/** An axis along which some walk steps by less than along the last, or -1. */
function closerAxis({ walks }: Iteration): number {
  for (const { strides } of walks) {
    const steps = strides.map(Math.abs), least = Math.min(...steps.filter((step) => step > 0));
    if (least < steps.at(-1)!) return steps.indexOf(least);
  }
  return -1;
}

function arrange(
  iteration: Iteration,
  ns: number,
  keepsAxes: boolean,
): [Iteration, rows: number, columns: number] {
  const { shape } = iteration, last = shape.length - 1, length = shape[last];
  if (last > 0 && !keepsAxes) {
    const long = length < SHORT_ROW ? shape.findLastIndex((other) => other >= SHORT_ROW) : -1;
    if (long >= 0) return [moveAxis(iteration, long, last), length, SWAPPED_COLUMNS];
    const closer = closerAxis(iteration);
    if (closer >= 0) {
      const columns = shape[closer] < SHORT_ROW ? SWAPPED_COLUMNS : ACROSS_COLUMNS;
      return [moveAxis(iteration, closer, last - 1), ACROSS_ROWS, columns];
    }
  }
  const elements = itemsPerTask(sizeOf(shape), ns);
  return [iteration, Math.ceil(elements / length), Math.min(length, Math.ceil(elements / CUT) * CUT)];
}

/** For work that takes about `ns` an element, and whose result does not depend on how it is cut. */
export function tile(
  given: Iteration,
  ns: number,
  { keepsAxes = false } = {},
): Tiling {
  const [iteration, tileRows, tileColumns] = arrange(given, ns, keepsAxes), { shape } = iteration;
  const size = sizeOf(shape), columns = shape[shape.length - 1], rows = shape.at(-2) ?? 1;
  const tiles = size / rows / columns * Math.ceil(rows / tileRows) * Math.ceil(columns / tileColumns);
  const share = shareOut(tiles, Math.min(rows, tileRows) * Math.min(columns, tileColumns) * ns);
  return { iteration, tileRows, tileColumns, share };
}

export function rankOf({ iteration }: Tiling): number {
  return Math.max(2, iteration.shape.length);
}

/** One operand's part of a row. */
export interface RowPart {
  readonly dtype: DType;
  readonly address: Expression;
  readonly stride: Expression;
}

/** Visits each row of the task's tiles. */
export function eachRow<Args extends Tiled>(
  k: KernelBuilder<Args>,
  rank: number,
  dtypes: readonly DType[],
  visit: (parts: readonly RowPart[], count: Expression) => void,
): void {
  const shape = declareShape(k, rank),
    ports = declarePorts(k, rank, dtypes),
    [rows, columns] = shape.slice(-2);
  const tileRows = k.int((args) => args.tileRows), tileColumns = k.int((args) => args.tileColumns);
  const tilesAlong = (length: Expression, step: Expression): Expression =>
    local(length.sub(1).div(step).add(1));
  const grid = [...shape.slice(0, -2), tilesAlong(rows, tileRows), tilesAlong(columns, tileColumns)];
  eachItem(k, (item) => {
    const place = unravel(item, grid);
    const row = local(place.at(-2)!.mul(tileRows)), column = local(place.at(-1)!.mul(tileColumns));
    const parts = ports.map(({ dtype, address, strides }) => ({
      dtype,
      address: locate(address, [...place.slice(0, -2), row, column], strides),
      stride: strides[rank - 1],
    }));
    const count = local(columns.sub(column).min(tileColumns));
    forRange(0, rows.sub(row).min(tileRows), 1, () => {
      visit(parts, count);
      parts.forEach(({ address }, i) => address.increase(ports[i].strides[rank - 2]));
    });
  });
}
