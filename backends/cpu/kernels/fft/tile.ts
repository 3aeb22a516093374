// The columns that a task works on at once, in its scratch memory: a few groups, each with a column for every lane.
import type { PassForm } from "../../../../compiler/fft/columns.ts";
import type { PassCall } from "../../../../compiler/fft/transform.ts";
import type { Block } from "../../runtime/block.ts";
import { times } from "../../vector/vector.ts";
import type { Expression } from "../../wasm/expression.ts";
import { local } from "../../wasm/function.ts";
import { load, loadRegister, store, storeRegister } from "../../wasm/memory.ts";
import type { CpuView, KernelBuilder } from "../define.ts";
import type { Share } from "../tasks.ts";
import type { Packing, Points } from "./lanes.ts";

export interface Form extends PassForm {
  readonly packing: { readonly source: Packing; readonly target: Packing; readonly twiddles: Packing };
}

export interface Args extends PassCall<Block> {
  readonly share: Share;
  readonly groups: number;
}

/** A point of each lane takes a cell: two registers. */
export const CELL = 32;

/** What is noted of each lane's column. */
const NOTES = ["source", "sourcePoint", "target", "targetPoint", "fine", "coarse"] as const;
type Note = typeof NOTES[number];
const LANE_BYTES = 32;

/** In the scratch memory: zeros to read past a source's end, a place to write past a target's, notes, and cells. */
export const ZEROS = 0, DUMP = 16;
const LANES = 64, CELLS = 2048;

export class Tile {
  readonly groups: Expression;

  constructor(readonly k: KernelBuilder<Args>, readonly points: number, readonly lanes: number) {
    this.groups = k.int((args) => args.groups);
  }

  /** The padding keeps the groups in different sets of the cache. */
  cellsOf(group: Expression): Expression {
    return local(this.k.scratch.add(CELLS).add(group.mul(this.points * CELL + 320)));
  }

  /** `lane` counts through all groups. */
  note(lane: Expression, notes: Record<Note, Expression>): void {
    const own = local(this.k.scratch.add(lane.mul(LANE_BYTES)));
    NOTES.forEach((note, i) => store("int32", own, notes[note], LANES + 4 * i));
  }

  /** For each lane of a group. */
  noted(group: Expression, note: Note): Expression[] {
    const own = local(this.k.scratch.add(group.mul(this.lanes * LANE_BYTES)));
    return times(
      this.lanes,
      (lane) => local(load("int32", own, LANES + lane * LANE_BYTES + 4 * NOTES.indexOf(note))),
    );
  }
}

export function tableAddress(k: KernelBuilder<Args>, get: (args: Args) => Block): Expression {
  return k.address((args) => ({ storage: { memory: get(args) }, offset: 0, dtype: "uint8" }) as CpuView);
}

export function loadCell(at: Expression, offset = 0): Points {
  return [local(loadRegister(at, offset)), local(loadRegister(at, offset + CELL / 2))];
}

export function storeCell(at: Expression, x: Points, offset = 0): void {
  x.forEach((part, i) => storeRegister(at, part, offset + i * CELL / 2));
}
