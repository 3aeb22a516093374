// The tiled product. A workgroup makes one tile of results from one share of the inner axis.
import { type DType, DTYPES, isFloat } from "../../../../dispatch/dtype.ts";
import type { Shape } from "../../../../dispatch/layout.ts";
import { barrier, builtin, forRange, range, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory, variable } from "../../../../compiler/ir/memory.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { describeSteps } from "../../../../compiler/program.ts";
import { type Access, axisUniforms, locate, unravel } from "../access.ts";
import { defineKernel, type KernelBuilder, type Launcher } from "../define.ts";
import { type Block, type Ending, type Sheet, storeBlock, type Sum } from "./ending.ts";
import { BANK_VECTORS, digitsOf, Panel, type Reading } from "./panel.ts";
import { edgeOf, isBulky, lanesOf, sumTypeOf, type Tile } from "./tiles.ts";

export interface TiledForm {
  readonly dtype: DType;
  readonly tile: Tile;
  /** Of `TiledArgs.shape`. */
  readonly rank: number;
  readonly readings: readonly Reading[];
  readonly ending: Ending;
  /** Whether the rows of the outputs are made of aligned vectors. */
  readonly wholeVectors: boolean;
}

export interface TiledArgs {
  /** The batch axes, then rows, columns and the inner axis. Each access has a stride for each. */
  readonly shape: Shape;
  readonly operands: readonly Access[];
  /** Of the ending. Their last stride leads from one share to the next. */
  readonly inputs: readonly Access[];
  readonly outputs: readonly Access[];
  readonly scalars: readonly (number | bigint)[];
  readonly share: number;
  /** How many workgroups there are along each axis. */
  readonly grid: Shape;
}

/** Floats are not pinned, so that the compiler fuses the product with its sum. */
export function times(x: Value, y: Value): Value {
  return isFloat(x.type) ? x.fastMul(y) : x.mul(y);
}

/** Neighbours zigzag between two rows, so that pairs of them read the same vector of either operand. */
function placeThread(thread: Value, { threads: [rows, columns] }: Tile): Value[] {
  const run = Math.min(columns, BANK_VECTORS);
  const [odd, near, pair, far, band] = digitsOf(thread, [2, run, 2, columns / run, rows / 4]);
  return [band.mul(4).add(pair.mul(2)).add(odd), far.mul(run).add(near)];
}

/** On NVIDIA, 32-bit sums are 2% faster in an array, and 64-bit ones up to 20% faster in variables. */
function newSums(type: DType, count: number): Sum[] {
  if (DTYPES[type].bytes === 8) return range(count).map(() => variable(constant(type, 0)));
  const array = localArray(type, count, "sums");
  return range(count).map((i) => {
    array.store(i, 0);
    return { get: () => array.load(i), set: (value) => array.store(i, value) };
  });
}

/** The thread's sums over `length` steps, row by row. */
function accumulate(
  k: KernelBuilder<TiledArgs>,
  { dtype, tile }: TiledForm,
  panels: readonly Panel[],
  position: readonly Value[],
  length: Value,
): Sum[] {
  const count = tile.vectors[0] * tile.vectors[1] * lanesOf(dtype) ** 2, zero = constant("uint32", 0);
  const sums = newSums(sumTypeOf(dtype), count);

  const multiply = (rows: readonly Value[]): void => {
    let values = sums.map((sum) => sum.get());
    for (const row of rows) {
      const [left, right] = panels.map((panel, side) => panel.read(row, position[side]));
      values = values.map((sum, i) => {
        const product = times(left[Math.floor(i / right.length)], right[i % right.length]);
        return isFloat(dtype) ? product.fastAdd(sum) : product.add(sum);
      });
    }
    values.forEach((value, i) => sums[i].set(value));
  };

  for (const panel of panels) panel.fetch(zero);
  forRange(0, length, tile.depth, (first) => {
    const left = length.sub(first), firstRow = tile.slabs === 2 ? first.and(tile.depth) : zero;
    when(left.lt(tile.depth), () => panels.forEach((panel) => panel.trim(left)));
    for (const panel of panels) panel.publish(firstRow);
    barrier();
    // The next slab is on its way while this one is multiplied.
    for (const panel of panels) panel.fetch(first.add(tile.depth));
    if (k.abilities.unroll && !isBulky(dtype, k.abilities)) {
      multiply(range(tile.depth).map((step) => firstRow.add(step)));
    } else forRange(0, tile.depth, 1, (step) => multiply([firstRow.add(step)]));
    if (tile.slabs === 1) barrier();
  });
  return sums;
}

function build(k: KernelBuilder<TiledArgs>, form: TiledForm): void {
  const { dtype, tile, rank } = form, lanes = lanesOf(dtype), thread = builtin("thread");
  k.workgroupSize = tile.threads[0] * tile.threads[1];
  const [rows, columns, depth] = axisUniforms(k, "length", 3, 1, (args) => args.shape);
  const share = k.index("share", (args) => args.share);
  const cell = unravel(builtin("workgroupIndex"), axisUniforms(k, "grid", rank, 1, (args) => args.grid));
  const [top, left] = [0, 1].map((side) => cell[rank - 3 + side].mul(edgeOf(tile, side, dtype)));
  const split = cell[rank - 1], firstStep = split.mul(share);

  const reach = (get: (args: TiledArgs) => Access, last: Value): { start: Value; strides: Value[] } => {
    const strides = axisUniforms(k, "stride", rank, 0, (args) => get(args).strides);
    const offset = k.index("offset", (args) => get(args).offset);
    return {
      start: locate(offset, [...cell.slice(0, -3), top, left, last], strides),
      strides: strides.slice(-3),
    };
  };
  const panels = form.readings.map((reading, side) => {
    const get = (args: TiledArgs): Access => args.operands[side], { start, strides } = reach(get, firstStep);
    const buffer = k.input("operand", dtype, get);
    const source = { buffer, start, edgeStride: strides[side], depthStride: strides[2] };
    return new Panel(
      tile,
      side,
      reading,
      source,
      thread,
      lanes === 4 || (dtype === "float64" && k.abilities.float64),
    );
  });
  const position = placeThread(thread, tile);
  const sums = accumulate(k, form, panels, position, depth.sub(firstStep).min(share));

  const sheet = (buffer: Memory, get: (args: TiledArgs) => Access): Sheet => {
    const { start, strides } = reach(get, split);
    return { buffer, at: (row, column) => locate(start, [row, column], strides) };
  };
  const { steps, results } = form.ending;
  const inputs = steps.filter((step) => step.kind === "input").slice(1).map(({ dtype }, i) =>
    sheet(k.input("input", dtype, (args) => args.inputs[i]), (args) => args.inputs[i])
  );
  const outputs = results.map((step, i) =>
    sheet(k.output("output", steps[step].dtype, (args) => args.outputs[i]), (args) => args.outputs[i])
  );
  const scalars = steps.filter((step) => step.kind === "scalar").map(({ dtype }, i) =>
    k.uniform("scalar", dtype, (args) => args.scalars[i])
  );
  const block: Block = {
    sums,
    width: tile.vectors[1] * lanes,
    run: form.wholeVectors ? lanes : 1,
    placeOf: (side, own) =>
      position[side].mul(lanes).add(Math.floor(own / lanes) * tile.threads[side] * lanes + own % lanes),
    isInside: (row, column) => top.add(row).lt(rows).and(left.add(column).lt(columns)),
  };
  storeBlock(block, form.ending, { inputs, outputs, scalars });
}

export const launchTiled: Launcher<TiledForm, TiledArgs> = defineKernel({
  name: ({ dtype, ending: { steps } }) => `matmul_${steps.length > 1 ? describeSteps(steps) : dtype}`,
  key: (form) => JSON.stringify({ ...form, ending: `${form.ending.key}${form.ending.results}` }),
  build,
});
