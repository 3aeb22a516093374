// One pass of a transform. Each lane takes a column, so its bits depend on no other. A task gathers a few groups of
// lanes into its scratch memory, runs their stages there, and scatters the results.
import { sizeOf } from "../../../../dispatch/layout.ts";
import { declareColumns, formKey, formOf, type PassForm } from "../../../../compiler/fft/columns.ts";
import { type Stage, stagesOf } from "../../../../compiler/fft/plan.ts";
import type { PassCall } from "../../../../compiler/fft/transform.ts";
import type { Block } from "../../runtime/block.ts";
import type { Cpu } from "../../runtime/cpu.ts";
import { bitsOf, filledRegister, fromLanes, splatRegister, times } from "../../vector/vector.ts";
import { type Expression, int, simd } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { load, loadRegister, store, storeRegister } from "../../wasm/memory.ts";
import { type CpuView, defineKernel, type KernelBuilder } from "../define.ts";
import { eachItem, type Share, shareOut } from "../tasks.ts";
import { ComplexLanes, type Points } from "./lanes.ts";

/** A point of each lane takes a cell: two registers. */
const CELL = 32;
/** Columns that lie apart are moved in tiles: enough groups for two cache lines, and rows that stay in the cache. */
const TILE_GROUPS = 4, TILE_ROWS = 32, FETCHED_ROWS = 64;

/** What is noted of each lane's column. */
const NOTES = ["source", "sourcePoint", "target", "targetPoint", "fine", "coarse"] as const;
type Note = typeof NOTES[number];
const LANE_BYTES = 32;

/** In the scratch memory: zeros to read past a source's end, a place to write past a target's, notes, and cells. */
const ZEROS = 0, DUMP = 16, LANES = 64, CELLS = 1024;

interface Args extends PassCall<Block> {
  readonly share: Share;
  readonly groups: number;
}

function tableAddress(k: KernelBuilder<Args>, get: (args: Args) => Block): Expression {
  return k.address((args) => ({ storage: { memory: get(args) }, offset: 0, dtype: "uint8" }) as CpuView);
}

const loadCell = (at: Expression, offset = 0): Points => [
  local(loadRegister(at, offset)),
  local(loadRegister(at, offset + CELL / 2)),
];

function storeCell(at: Expression, x: Points, offset = 0): void {
  x.forEach((part, i) => storeRegister(at, part, offset + i * CELL / 2));
}

function runStage(
  math: ComplexLanes,
  { radix, before, twiddles }: Stage,
  points: number,
  [table, from, to]: readonly Expression[],
): void {
  const span = points / radix, pair = math.bits / 4;
  forRange(0, span * CELL, before * CELL, (run) => {
    const source = local(from.add(run)), target = local(to.add(run.mul(radix)));
    forRange(table, table.add(before * pair), pair, (own) => {
      const x = times(radix, (r) => {
        const point = loadCell(source, r * span * CELL);
        return before > 1 && r > 0
          ? math.times(point, math.splat(own, (twiddles + (r - 1) * before) * pair))
          : point;
      });
      math.transform(x).forEach((result, r) => storeCell(target, result, r * before * CELL));
      source.increase(CELL);
      target.increase(CELL);
    });
  });
}

/** The first and the middle point of half a spectrum lose their imaginary parts, and half of their real ones. */
function halveEdges(math: ComplexLanes, [re, im]: Points, points: Expression[], middle: Expression): Points {
  const [numbers] = fromLanes("int32", 4, (word) => points[Math.floor(word * math.count / 4)]).registers;
  const own = local(numbers),
    is = (point: Expression) => simd("i32x4.eq", own, splatRegister("int32", point));
  const isEdge = local(simd("v128.or", is(int(0)), is(middle))), { mul, constant } = math.reals;
  return [
    local(simd("v128.bitselect", mul(re, constant(0.5)), re, isEdge)),
    local(simd("v128.andnot", im, isEdge)),
  ];
}

function build(k: KernelBuilder<Args>, form: PassForm): void {
  const { dtype, radices } = form, points = sizeOf(radices), math = new ComplexLanes(dtype, k.relaxed);
  const pair = math.bits / 4, { scratch } = k;
  const { steps, locate } = declareColumns<Expression>((get) => k.int(get), local, points);
  const table = tableAddress(k, (args) => args.twiddles), groups = k.int((args) => args.groups);
  const rows = k.int((args) => args.groups > 1 ? TILE_ROWS : points),
    last = k.int((args) => args.columns - 1);
  const middle = k.int(({ source }) => source.middle ?? 0);
  const scale = local(splatRegister(dtype, k.scalar(dtype, ({ target }) => target.scale ?? 1)));
  // The padding keeps the groups in different sets of the cache.
  const cellsOf = (group: Expression): Expression =>
    local(scratch.add(CELLS).add(group.mul(points * CELL + 320)));
  const noted = (group: Expression, note: Note): Expression[] =>
    times(math.count, (lane) => {
      const notes = scratch.add(group.mul(math.count * LANE_BYTES));
      return local(load("int32", notes, LANES + lane * LANE_BYTES + 4 * NOTES.indexOf(note)));
    });

  /** `each` visits the points at one end: their addresses, their numbers, and the places of their two parts. */
  function declareEnd(name: "source" | "target") {
    const { real, short, factors, halves } = form[name], bytes = real ? pair / 2 : pair;
    const address = k.address((args) => args[name].view), count = k.int((args) => args[name].view.shape[1]);
    const weights = factors && tableAddress(k, (args) => args[name].factors!);
    const [re, im] = [0, 1].map((part) => k.int((args) => (part ^ Number(args[name].swaps ?? 0)) * CELL / 2));
    const step = local(steps[name].at.mul(bytes)), elsewhere = scratch.add(name === "source" ? ZEROS : DUMP);
    const within = (at: Expression, point: Expression): Expression =>
      short ? point.lt(count).select(at, elsewhere) : at;
    /** Wasm cannot ask for a cache line ahead, but a loop that does nothing else waits for many at once. */
    const fetch = (first: Expression): void => {
      const corners = [int(0), groups.sub(1)].map((
        group,
      ) => [noted(group, name)[0], noted(group, `${name}Point`)[0]]);
      const seen = local(0);
      forRange(first, first.add(FETCHED_ROWS).min(points), 1, (r) => {
        for (const [start, point] of corners) {
          seen.set(
            seen.or(load("int32", within(start.add(r.mul(step)), point.add(r.mul(steps[name].point))))),
          );
        }
      });
      store("int32", scratch, seen, DUMP);
    };
    return {
      start: (at: Expression): Expression => address.add(at.mul(bytes)),
      weigh: (x: Points, numbers: Expression[]): Points =>
        weights
          ? math.times(x, math.gather(numbers.map((n) => weights.add(n.lt(count).select(n, 0).mul(pair)))))
          : x,
      each(
        shift: number,
        visit: (addresses: Expression[], numbers: Expression[], parts: Expression[]) => void,
      ) {
        forRange(0, points, rows, (first) => {
          when(
            groups.gt(1).and(first.and(FETCHED_ROWS - 1).eq(0)),
            () => fetch(first),
          );
          forRange(0, groups, 1, (group) => {
            const starts = noted(group, name), cells = cellsOf(group.add(shift));
            const firsts = short || factors || halves ? noted(group, `${name}Point`) : [];
            forRange(first, first.add(rows).min(points), 1, (r) => {
              const ahead = local(r.mul(step)), cell = local(cells.add(r.mul(CELL)));
              const numbers = firsts.map((point) => local(point.add(r.mul(steps[name].point))));
              const addresses = starts.map((start, lane) => within(start.add(ahead), numbers[lane]));
              visit(addresses, numbers, [cell.add(re), cell.add(im)]);
            });
          });
        });
      },
    };
  }

  const source = declareEnd("source"), target = declareEnd("target");
  storeRegister(scratch, filledRegister(8, 0n), ZEROS);
  eachItem(k, (tile) => {
    const width = local(groups.mul(math.count));
    forRange(0, width, 1, (lane) => {
      // Lanes past the last column repeat it.
      const column = locate(local(tile.mul(width).add(lane).min(last)));
      const notes: Record<Note, Expression> = {
        source: source.start(column.source.at),
        sourcePoint: column.source.point,
        target: target.start(column.target.at),
        targetPoint: column.target.point,
        fine: table.add(column.fine.mul(pair)),
        coarse: table.add(column.coarse.mul(pair)),
      };
      NOTES.forEach((note, i) =>
        store("int32", scratch.add(lane.mul(LANE_BYTES)), notes[note], LANES + 4 * i)
      );
    });
    source.each(1, (addresses, numbers, parts) => {
      const x = math.gather(addresses, form.source.real);
      source.weigh(form.source.halves ? halveEdges(math, x, numbers, middle) : x, numbers)
        .forEach((part, i) => storeRegister(parts[i], part));
    });
    // A group's stages go to and fro between its cells and spare ones. After an odd number of them it has moved one
    // place down, and left its own cells to the next group.
    const moves = radices.length % 2;
    forRange(0, groups, 1, (group) => {
      const places = [cellsOf(group.add(1)), cellsOf(moves ? group : int(0))];
      if (form.isLater) {
        const coarse = noted(group, "coarse"), fine = noted(group, "fine");
        forRange(1, points, 1, (r) => {
          const cell = local(places[0].add(r.mul(CELL))), ahead = local(r.mul(pair));
          const rough = math.gather(coarse.map((at) => at.add(ahead)));
          const twiddle = math.times(rough, math.gather(fine.map((at) => at.add(ahead.mul(steps.fine)))));
          storeCell(cell, math.times(loadCell(cell), twiddle));
        });
      }
      stagesOf(radices).forEach((stage, i) =>
        runStage(math, stage, points, [table, places[i % 2], places[1 - i % 2]])
      );
    });
    target.each(1 - moves, (addresses, numbers, parts) => {
      const [re, im] = parts.map((at) => math.reals.mul(loadRegister(at), scale));
      math.scatter(addresses, target.weigh([re, im], numbers), form.target.real);
    });
  });
}

const launch = defineKernel<PassForm, Args>({ key: formKey, build });

export function runPass(cpu: Cpu, call: PassCall<Block>): void {
  const { pass: { points }, length, columns, source: { view } } = call, lanes = 128 / bitsOf(view.dtype);
  const isApart = points < length || view.shape[2] > 1 || points <= TILE_ROWS;
  const groups = isApart ? Math.min(TILE_GROUPS, Math.ceil(columns / lanes)) : 1;
  const share = shareOut(Math.ceil(columns / (groups * lanes)), groups * points * (4 + Math.log2(points)));
  launch(cpu, formOf(call), { ...call, share, groups }, share.tasks);
}
