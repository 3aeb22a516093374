// One pass of a transform. Each lane takes a column, so its bits depend on no other. A task gathers a tile of columns
// into its scratch memory, runs their stages there, and scatters the results.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { declareColumns, formKey, formOf } from "../../../../compiler/fft/columns.ts";
import type { End, PassCall } from "../../../../compiler/fft/transform.ts";
import type { Block } from "../../runtime/block.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { bitsOf, filledRegister } from "../../vector/vector.ts";
import type { Expression } from "../../wasm/expression.ts";
import { forRange, local } from "../../wasm/function.ts";
import { storeRegister } from "../../wasm/memory.ts";
import { defineKernel, type KernelBuilder } from "../define.ts";
import { eachItem, shareOut } from "../tasks.ts";
import { declareSource, declareTarget, TILE_ROWS } from "./ends.ts";
import { ComplexLanes, type Packing } from "./lanes.ts";
import { runStages } from "./stages.ts";
import { type Args, type Form, tableAddress, Tile, ZEROS } from "./tile.ts";

/** Enough for two cache lines of columns that lie apart. */
const TILE_GROUPS = 4;
/** Shorter columns were no faster in whole registers, and some slower. */
const MIN_PACKED_POINTS = 256;

function build(k: KernelBuilder<Args>, form: Form): void {
  const { dtype, radices } = form, points = sizeOf(radices), math = new ComplexLanes(dtype, k.relaxed);
  const tile = new Tile(k, points, math.count), pair = math.bits / 4;
  const { steps, locate } = declareColumns<Expression>((get) => k.int(get), local, points);
  const table = tableAddress(k, (args) => args.twiddles), last = k.int((args) => args.columns - 1);
  const source = declareSource(tile, math, form, steps), target = declareTarget(tile, math, form, steps);
  const width = local(tile.groups.mul(math.count));
  storeRegister(k.scratch, filledRegister(8, 0n), ZEROS);
  eachItem(k, (item) => {
    forRange(0, width, 1, (lane) => {
      // Lanes past the last column repeat it, or the last group if they are moved together.
      const isPacked = Object.values(form.packing).includes("lanes"), own = local(item.mul(width).add(lane));
      const column = locate(
        local(isPacked ? own.min(last.sub(math.count - 1).add(lane.and(math.count - 1))) : own.min(last)),
      );
      tile.note(lane, {
        source: source.start(column.source.at),
        sourcePoint: column.source.point,
        target: target.start(column.target.at),
        targetPoint: column.target.point,
        fine: table.add(column.fine.mul(pair)),
        coarse: table.add(column.coarse.mul(pair)),
      });
    });
    source.move();
    forRange(0, tile.groups, 1, (group) => runStages(math, radices, table, tile.cellsOf(group)));
    target.move();
  });
}

const launch = defineKernel<Form, Args>({
  key: (form) => `${formKey(form)} ${Object.values(form.packing)}`,
  build,
});

/** At this end, `apart` columns lie between a column's points. */
function packingOf(
  { pass, length }: PassCall<Block>,
  { view, factors, middle }: End<Block>,
  apart: number,
): Packing {
  const { shape: [, count, inner, parts], strides } = view, lanes = 128 / bitsOf(view.dtype);
  if (count < length || factors || middle !== undefined) return "none";
  if (strides[inner > 1 ? 2 : 1] === parts && (inner > 1 ? inner : apart) % lanes === 0) return "lanes";
  const isRun = apart === 1 && strides[1] === parts && pass.points >= MIN_PACKED_POINTS;
  return isRun && pass.radices[0] % (lanes / parts) === 0 ? "points" : "none";
}

export function runPass(cpu: Cpu, call: PassCall<Block>): void {
  const { pass: { points, before }, length, columns, source, target } = call;
  const lanes = 128 / bitsOf(source.view.dtype), inner = source.view.shape[2];
  const isApart = points < length || inner > 1 || points <= TILE_ROWS;
  const groups = isApart ? Math.min(TILE_GROUPS, Math.ceil(columns / lanes)) : 1;
  const packing: Form["packing"] = {
    source: packingOf(call, source, length / points),
    target: packingOf(call, target, before),
    twiddles: inner === 1 && before % lanes === 0 ? "lanes" : "none",
  };
  const share = shareOut(Math.ceil(columns / (groups * lanes)), groups * points * (4 + Math.log2(points)));
  launch(cpu, { ...formOf(call), packing }, { ...call, share, groups }, share.tasks);
}
