// The tiled product. A workgroup makes one tile of results from one share of the inner axis.
import type { DType } from "../../../../dispatch/dtype.ts";
import type { Shape } from "../../../../dispatch/layout.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import { builtin } from "../../../../compiler/ir/control.ts";
import type { Memory } from "../../../../compiler/ir/memory.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import { describeSteps } from "../../../../compiler/program.ts";
import { type Access, axisUniforms, locate, unravel } from "../access.ts";
import { defineKernel, type KernelBuilder, type Launcher } from "../define.ts";
import { accumulate, newSums, placeThread, unrollsSlabs } from "./accumulate.ts";
import { type Block, type Ending, type Sheet, storeBlock } from "./ending.ts";
import { Panel, type Reading } from "./panel.ts";
import { PatchPanel, type PatchRanks } from "./patches.ts";
import { Slabs } from "./slabs.ts";
import { edgeOf, lanesOf, sumTypeOf, type Tile } from "./tiles.ts";

export interface TiledForm {
  readonly dtype: DType;
  readonly tile: Tile;
  /** Of `TiledArgs.shape`. */
  readonly rank: number;
  readonly readings: readonly Reading[];
  readonly ending: Ending;
  /** Whether the rows of the outputs are made of aligned vectors. */
  readonly wholeVectors: boolean;
  /** Of a convolution. */
  readonly patches?: PatchRanks;
  /** For the operands and then the ending's inputs: whether it has the first output's binding. */
  readonly inOutput?: readonly boolean[];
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
  readonly patches?: Patches;
}

function build(k: KernelBuilder<TiledArgs>, form: TiledForm): void {
  const { dtype, tile, rank } = form, lanes = lanesOf(dtype), type = sumTypeOf(dtype);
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
  const { steps, results } = form.ending;
  const targets = results.map((step, i) => k.output("output", steps[step].dtype, (args) => args.outputs[i]));
  const panels = form.readings.map((reading, side) => {
    const get = (args: TiledArgs): Access => args.operands[side], { start, strides } = reach(get, firstStep);
    const buffer = form.inOutput?.[side] ? targets[0] : k.input("operand", dtype, get);
    const source = { buffer, start, edgeStride: strides[side], depthStride: strides[2] };
    const slabs = new Slabs(tile, side, type, k.abilities);
    return side === 1 && form.patches
      ? new PatchPanel(k, form.patches, slabs, reading, source, [left, firstStep])
      : new Panel(slabs, reading, source);
  });
  const position = placeThread(builtin("thread"), tile), sums = newSums(type, tile);
  const unrolls = unrollsSlabs(dtype, k.abilities);
  accumulate(panels, depth.sub(firstStep).min(share), { position, sums, unrolls });

  const sheet = (buffer: Memory, get: (args: TiledArgs) => Access): Sheet => {
    const { start, strides } = reach(get, split);
    return { buffer, at: (row, column) => locate(start, [row, column], strides) };
  };
  const inputs = steps.filter((step) => step.kind === "input").slice(1).map(({ dtype }, i) => {
    const get = (args: TiledArgs): Access => args.inputs[i];
    return sheet(form.inOutput?.[2 + i] ? targets[0] : k.input("input", dtype, get), get);
  });
  const outputs = targets.map((buffer, i) => sheet(buffer, (args) => args.outputs[i]));
  const scalars = steps.filter((step) => step.kind === "scalar").map(({ dtype }, i) =>
    k.uniform("scalar", dtype, (args) => args.scalars[i])
  );
  const block: Block = {
    sums,
    width: tile.vectors[1] * lanes,
    run: form.wholeVectors ? lanes : 1,
    placeOf: (side, own) => panels[side].slabs.edgeOf(position[side], own, form.readings[side].interleaved),
    isInside: (row, column) => top.add(row).lt(rows).and(left.add(column).lt(columns)),
  };
  storeBlock(block, form.ending, { inputs, outputs, scalars });
}

export const launchTiled: Launcher<TiledForm, TiledArgs> = defineKernel({
  name: ({ dtype, ending: { steps }, patches }) =>
    `${patches ? "convolve" : "matmul"}_${steps.length > 1 ? describeSteps(steps) : dtype}`,
  key: (form) => JSON.stringify({ ...form, ending: `${form.ending.key}${form.ending.results}` }),
  build,
});
