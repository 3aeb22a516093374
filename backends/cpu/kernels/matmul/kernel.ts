// Multiplies matrices a tile of results at a time. Panels of the operands are packed, so that the innermost loop
// reads neighbouring memory whatever the layouts and dtypes, and keeps a small block of sums in registers.
import { type DType, DTYPES, totalDType } from "../../../../dispatch/dtype.ts";
import type { Patches } from "../../../../dispatch/plan_convolution.ts";
import type { Program, Term } from "../../../../compiler/program.ts";
import {
  denseRun,
  eachVector,
  loadVector,
  type Movement,
  type Run,
  storeVector,
  type Tail,
} from "../../vector/access.ts";
import type { Lanes } from "../../vector/lanes.ts";
import { shuffle, times, type Vector } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, Site, when } from "../../wasm/function.ts";
import { storeRegister } from "../../wasm/memory.ts";
import { defineKernel, type KernelBuilder } from "../define.ts";
import { declareLoop, type WithScalars } from "../map.ts";
import { declarePorts, declareShape, operandDTypes, type Port, type Walked } from "../operands.ts";
import { eachItem, locate, type Share, unravel } from "../tasks.ts";
import {
  BLOCK_BYTES,
  BLOCK_ROWS,
  castVector,
  type Factors,
  loadPadded,
  multiplyBlock,
  UNROLLED,
} from "./block.ts";
import { type PatchRanks, PatchTables, TABLES_BYTES } from "./patches.ts";

/** A row of a panel. Six of them stay in the first-level cache, beside the other panel's passing strips. */
const DEPTH_BYTES = 1024;
export const MAX_TILE_ROWS = 480, MAX_TILE_BYTES = 1024;
/** Rows a power of two apart would share their sets of the cache. */
const SUMS_PITCH = MAX_TILE_BYTES + 64;

export interface MatmulForm {
  readonly dtype: DType;
  /** Runs on each sum, which is cast to be its first input. */
  readonly program: Program;
  readonly results: readonly Term[];
  readonly rank: number;
  /** How the left operand moves along the inner axis, and the right one and the other views along the columns. */
  readonly left: Movement;
  readonly right: Movement;
  readonly others: readonly Movement[];
  /** Fewer than `BLOCK_ROWS`, if the matrix has no more or they divide it better. */
  readonly blockRows: number;
  /** Of a convolution. */
  readonly patches?: PatchRanks;
}

/**
 * The iteration has the axes of `planProduct`, and walks the operands, the outputs and the program's other inputs.
 * An item is a batch, a split of the inner axis, and a tile.
 */
export interface MatmulArgs extends Walked, WithScalars {
  readonly tileRows: number;
  readonly tileColumns: number;
  /** A split has this many steps, and its sums lie `splitStride` after the last one's. */
  readonly span: number;
  readonly splitStride: number;
  readonly share: Share;
  readonly patches?: Patches;
}

class Tile {
  readonly #type: DType;
  readonly #bytes: number;
  readonly #lanes: Lanes;
  /** In the thread's memory: one strip of rows of the left operand, a panel of the right one, and the tile's sums. */
  readonly #left: Expression;
  readonly #right: Expression;
  readonly #sums: Expression;
  /** Of a strip of the right panel, which has `BLOCK_BYTES` for each step. */
  readonly #stripPitch: number;
  readonly #tables?: PatchTables<MatmulArgs>;

  constructor(
    readonly k: KernelBuilder<MatmulArgs>,
    readonly form: MatmulForm,
    readonly rows: Expression,
    readonly columns: Expression,
    firstColumn: Expression,
  ) {
    this.#type = totalDType(form.dtype);
    this.#bytes = DTYPES[this.#type].bytes;
    this.#lanes = k.lanes(BLOCK_BYTES / this.#bytes);
    this.#stripPitch = DEPTH_BYTES / this.#bytes * BLOCK_BYTES + 64;
    this.#tables = form.patches && new PatchTables(k, form.patches, form.dtype, k.scratch);
    this.#tables?.fill("columns", firstColumn, columns);
    this.#left = local(k.scratch.add(TABLES_BYTES));
    this.#right = local(this.#left.add(BLOCK_ROWS * DEPTH_BYTES));
    this.#sums = local(this.#right.add(MAX_TILE_BYTES / BLOCK_BYTES * this.#stripPitch));
  }

  #load(run: Run, tail: Tail): Vector {
    return loadPadded(this.#lanes, this.#type, run, tail);
  }

  #packRight({ strides }: Port, address: Expression, steps: Expression, padded: Expression): void {
    const { k, form, columns } = this, lanes = this.#lanes, [across, down] = strides.slice(-2);
    const run = (at: Expression): Run => ({
      dtype: form.dtype,
      movement: form.right,
      address: at,
      stride: across,
    });
    const packed = (step: Expression, column: Expression): Run =>
      denseRun(
        this.#type,
        local(this.#right.add(column.div(lanes.count).mul(this.#stripPitch)).add(step.mul(BLOCK_BYTES))),
      );
    const along = { lanes: lanes.count, count: columns, staging: k.staging };
    // The outer loop goes the way in which the operand's elements lie further apart.
    if (this.#tables) {
      const tables = this.#tables, last = local(columns.sub(1));
      forRange(0, columns, lanes.count, (column) =>
        tables.eachStep(
          address,
          { column, last, lanes: lanes.count, steps },
          (step, vector) => storeVector(packed(step, column), castVector(lanes, vector, this.#type)),
        ));
    } else if (form.right === "strided") {
      eachVector(
        [run(address)],
        along,
        ([strip], tail, column) =>
          forRange(0, steps, 1, (step) =>
            storeVector(
              packed(step, column),
              this.#load(run(local(strip.address.add(step.mul(down)))), tail),
            )),
      );
    } else {
      // Each row may start a page, and rows that are read side by side share the wait for it.
      forRange(0, steps, UNROLLED, (step) => {
        const rows = times(UNROLLED, (i) => run(address.add(local(step.add(i)).min(steps.sub(1)).mul(down))));
        eachVector(rows, along, (parts, tail, column) => {
          const to = packed(step, column);
          parts.forEach((part, i) => storeVector({ ...to, offset: i * BLOCK_BYTES }, this.#load(part, tail)));
        });
      });
    }
    forRange(
      steps,
      padded,
      1,
      (step) =>
        forRange(
          0,
          columns,
          lanes.count,
          (column) => storeVector(packed(step, column), lanes.constant(this.#type, 0)),
        ),
    );
  }

  /** In the left strip, pairs of rows take turns, each with `UNROLLED` steps. A row's own steps are two apart. */
  #leftOffset(row: number, step: number): number {
    const turn = Math.floor(step / UNROLLED) * Math.ceil(this.form.blockRows / 2) + (row >> 1);
    return (2 * (turn * UNROLLED + step % UNROLLED) + row % 2) * this.#bytes;
  }

  /** Rows past the end repeat the last. */
  #packLeft({ strides }: Port, address: Expression, first: Expression, steps: Expression): void {
    const { k, form, rows } = this, { count } = this.#lanes, bits = 8 * this.#bytes, each = 128 / bits;
    forRange(0, form.blockRows, 2, (row) => {
      const pair = times(2, (i): Run => ({
        dtype: form.dtype,
        movement: form.left,
        address: address.add(local(first.add(row).add(i)).min(rows.sub(1)).mul(strides.at(-3)!)),
        stride: strides.at(-1),
      }));
      const to = local(this.#left.add(row.mul(this.#leftOffset(2, 0) / 2)));
      eachVector(pair, { lanes: count, count: steps, staging: k.staging }, (runs, tail) => {
        const [a, b] = runs.map((run) => this.#load(run, tail).registers);
        for (let step = 0; step < count; step += each / 2) {
          const i = Math.floor(step / each);
          const zipped = shuffle(a[i], b[i], bits, (lane) => step % each + (lane >> 1) + lane % 2 * each);
          storeRegister(to, zipped, this.#leftOffset(0, step));
        }
        to.increase(this.#leftOffset(0, count));
      });
    });
  }

  #multiplyBlock(strip: Expression, sums: Expression, steps: Expression, isFirst: Expression): void {
    const lanes = this.#lanes, type = this.#type;
    const factors: Factors = {
      address: this.#left,
      offsetOf: (row, step) => this.#leftOffset(row, step),
      advance: this.#leftOffset(0, UNROLLED),
    };
    const totals = multiplyBlock(lanes, type, this.form.blockRows, factors, strip, steps);
    const runs = totals.map((_, i): Run => ({ ...denseRun(type, sums), offset: i * SUMS_PITCH }));
    when(
      isFirst,
      () => runs.forEach((run, i) => storeVector(run, totals[i])),
      () =>
        runs.forEach((run, i) =>
          storeVector(run, lanes.apply("add", [loadVector(run, lanes.count), totals[i]]))
        ),
    );
  }

  /** Sums over the steps from `start` to below `end`. `addresses` are the tile's, at step 0. */
  accumulate(
    [a, b]: readonly Port[],
    [ofA, ofB]: readonly Expression[],
    start: Expression,
    end: Expression,
  ): void {
    const { rows, columns, form } = this, depth = DEPTH_BYTES / this.#bytes;
    forRange(start, end, depth, (first) => {
      const steps = local(end.sub(first).min(depth)), padded = local(steps.add(UNROLLED - 1).and(-UNROLLED));
      this.#tables?.fill("steps", first, steps);
      this.#packRight(b, local(ofB.add(first.mul(b.strides.at(-1)!))), steps, padded);
      forRange(0, rows, form.blockRows, (row) => {
        this.#packLeft(a, local(ofA.add(first.mul(a.strides.at(-1)!))), row, steps);
        const strip = local(this.#right), sums = local(this.#sums.add(row.mul(SUMS_PITCH)));
        forRange(0, columns, this.#lanes.count, () => {
          this.#multiplyBlock(strip, sums, padded, first.eq(start));
          strip.increase(this.#stripPitch);
          sums.increase(BLOCK_BYTES);
        });
      });
    });
  }

  /** Runs the program on the sums, which are still in the cache. The ports are those after the operands'. */
  finish(ports: readonly Port[], addresses: readonly Expression[]): void {
    const { program, results, others } = this.form;
    const loop = declareLoop(this.k, this.#lanes, program.steps, results);
    forRange(0, this.rows, 1, (row) => {
      const runs = ports.map(({ dtype, strides }, i): Run => ({
        dtype,
        movement: others[i],
        address: addresses[i].add(row.mul(strides.at(-3)!)),
        stride: strides.at(-2),
      }));
      const sums = denseRun(this.#type, this.#sums.add(row.mul(SUMS_PITCH)));
      loop(runs.toSpliced(results.length, 0, sums), this.columns, new Site());
    });
  }
}

export const launchTiles = defineKernel<MatmulForm, MatmulArgs>({
  key: ({ dtype, program, results, rank, left, right, others, blockRows, patches }) =>
    [
      dtype,
      program.key,
      results.map(({ step }) => step),
      rank,
      left,
      right,
      others,
      blockRows,
      patches?.columns,
      patches?.steps,
    ].join(" "),
  build(k, form) {
    const { dtype, program, results, rank } = form, shape = declareShape(k, rank);
    const others = operandDTypes(program.steps.slice(1), results);
    const ports = declarePorts(k, rank, [dtype, dtype, ...others]);
    const [rows, columns, depth] = shape.slice(-3), batch = shape.slice(0, -3);
    const steps = [
      k.int((args) => args.span),
      k.int((args) => args.tileRows),
      k.int((args) => args.tileColumns),
    ];
    const grid = [depth, rows, columns].map((length, i) => local(length.sub(1).div(steps[i]).add(1)));
    const splitStride = k.int((args) => args.splitStride * DTYPES[results[0].dtype].bytes);
    eachItem(k, (item) => {
      const place = unravel(item, [...batch, ...grid]),
        [start, row, column] = place.slice(-3).map((at, i) => local(at.mul(steps[i])));
      const addresses = ports.map(({ address, strides }) =>
        locate(address, [...place.slice(0, -3), row, column, int(0)], strides)
      );
      const tile = new Tile(
        k,
        form,
        local(rows.sub(row).min(steps[1])),
        local(columns.sub(column).min(steps[2])),
        column,
      );
      tile.accumulate(ports, addresses, start, local(start.add(steps[0]).min(depth)));
      addresses[2].increase(place.at(-3)!.mul(splitStride));
      tile.finish(ports.slice(2), addresses.slice(2));
    });
  },
});
