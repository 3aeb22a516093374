// A task's memory and its products. The lanes take a strip of the own rows, and both products multiply such a strip by
// single elements of a block of the other rows.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import {
  type AttentionPlan,
  type OperandName,
  type Role,
  ROLES,
} from "../../../../dispatch/plan_attention.ts";
import { lowestPeak } from "../../../../compiler/numerics/softmax.ts";
import type { Block } from "../../runtime/block.ts";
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
import { times, type Vector } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, rarely, when } from "../../wasm/function.ts";
import { load } from "../../wasm/memory.ts";
import type { CpuView, KernelBuilder } from "../define.ts";
import { BLOCK_BYTES, BLOCK_ROWS, loadPadded, multiplyBlock, UNROLLED } from "../matmul/block.ts";
import { locate, type Share } from "../tasks.ts";

export interface AttentionForm {
  readonly role: Role;
  readonly causal: boolean;
  readonly isOneQuery: boolean;
  /** For one query: those of the keys and the values that are large, and whose rows follow one another. */
  readonly scouted: readonly OperandName[];
  /** Of the batch. */
  readonly rank: number;
  /** How each operand moves from row to row, and from column to column. */
  readonly operands: {
    readonly [Name in OperandName]?: { readonly dtype: DType; readonly moves: readonly Movement[] };
  };
  /** A power of two that no head is wider than. */
  readonly room: number;
}

/** An item is an entry of the batch, and so many of the own rows: whole strips. */
export interface AttentionArgs extends AttentionPlan<Block> {
  readonly height: number;
  readonly share: Share;
}

/** Both matrices of a block stay in the first-level cache. Its rows are taken in whole blocks of sums and of steps. */
export const OTHER_ROWS = 48, ROW_UNIT = 12;

/** A row has room past its end for one more vector, or block of sums. */
const MARGIN = 16;

/** A strip keeps its own rows, those of the second pair, its sums, and a peak and a total. */
export function stripBytes(room: number): number {
  return 3 * (room + MARGIN) * BLOCK_BYTES;
}

interface Matrix {
  readonly rows: Expression;
  readonly columns: Expression;
  at(row: Expression, column: Expression): Expression;
  /** The elements from there on, down a column (axis 0) or along a row. */
  run(axis: number, row: Expression, column: Expression): Run;
}

/** In the thread's memory. */
export interface Strip {
  readonly top: Expression;
  readonly tail: Tail;
  readonly parts: Record<"own" | "second" | "sums" | "norms", Expression>;
}

export function roundUp(count: Expression, unit: number): Expression {
  return local(count.add(unit - 1).div(unit).mul(unit));
}

export class Strips {
  protected readonly type: DType;
  readonly #bytes: number;
  protected readonly lanes: Lanes;
  protected readonly matrices: Record<OperandName, Matrix>;
  protected readonly scale: Vector;
  protected readonly filled: Expression;
  /** Of a row of a block. */
  readonly #pitch: number;
  /** In the thread's memory: a block of the scored rows and of their partners, and a strip's scores and slopes. */
  protected readonly blocks: Expression[];
  protected readonly scores: Expression;
  protected readonly slopes: Expression;

  constructor(
    readonly k: KernelBuilder<AttentionArgs>,
    readonly form: AttentionForm,
    entry: readonly Expression[],
    readonly top: Expression,
    readonly height: Expression,
  ) {
    const type = this.type = form.operands.output!.dtype, bytes = this.#bytes = DTYPES[type].bytes;
    this.lanes = k.lanes(BLOCK_BYTES / bytes);
    this.scale = this.lanes.splat(type, k.scalar(type, ({ scale }) => scale), k.entry);
    const matrices = Object.entries(form.operands).map(([name, { dtype, moves }]): [string, Matrix] => {
      const view = ({ views }: AttentionArgs): CpuView => views[name as OperandName]!;
      const strides = times(
        form.rank + 2,
        (axis) => k.int((args) => view(args).strides[axis] * DTYPES[dtype].bytes),
      );
      const start = locate(k.address(view), entry, strides), steps = strides.slice(-2);
      const [rows, columns] = [-2, -1].map((axis) => k.int((args) => view(args).shape.at(axis)!));
      const at = (row: Expression, column: Expression): Expression => locate(start, [row, column], steps);
      const run: Matrix["run"] = (axis, row, column) => ({
        dtype,
        movement: moves[axis],
        address: at(row, column),
        stride: steps[axis],
      });
      return [name, { rows, columns, at, run }];
    });
    const { k: keys, length } = this.matrices = Object.fromEntries(matrices) as Record<OperandName, Matrix>;
    const filled = local(length ? load("int32", length.at(int(0), int(0))) : keys.rows);
    rarely(filled.gt(keys.rows), () => k.raiseFlag());
    this.filled = local(filled.min(keys.rows));
    this.#pitch = (form.room + MARGIN) * bytes;
    this.blocks = [0, 1].map((i) => local(k.scratch.add(i * OTHER_ROWS * this.#pitch)));
    this.scores = local(k.scratch.add(2 * OTHER_ROWS * this.#pitch));
    this.slopes = local(this.scores.add(OTHER_ROWS * BLOCK_BYTES));
  }

  protected get(start: Expression, row: Expression | number = 0): Vector {
    return loadVector(this.row(start, row), this.lanes.count);
  }

  protected row(start: Expression, row: Expression | number): Run {
    return typeof row === "number"
      ? { ...denseRun(this.type, start), offset: row * BLOCK_BYTES }
      : denseRun(this.type, local(start.add(row.mul(BLOCK_BYTES))));
  }

  protected get zero(): Vector {
    return this.lanes.constant(this.type, 0);
  }

  protected eachStrip(visit: (strip: Strip) => void): void {
    const { k, form: { room, role } } = this,
      { rows } = this.matrices[ROLES[role].own],
      part = stripBytes(room) / 3;
    const memory = local(this.slopes.add(OTHER_ROWS * BLOCK_BYTES));
    forRange(this.top, local(this.top.add(this.height)).min(rows), this.lanes.count, (top) => {
      const [own, second, sums] = [0, 1, 2].map((i) => local(memory.add(i * part)));
      const norms = local(own.add(part - 2 * BLOCK_BYTES));
      visit({
        top,
        tail: { left: local(rows.sub(top)), staging: k.staging },
        parts: { own, second, sums, norms },
      });
      memory.increase(3 * part);
    });
  }

  protected startStrip(strip: Strip): void {
    this.startSums(strip);
    storeVector(this.row(strip.parts.norms, 0), this.lanes.constant(this.type, lowestPeak(this.type)));
    storeVector(this.row(strip.parts.norms, 1), this.zero);
  }

  /** Loads the own rows, and clears their sums. */
  protected startSums({ top, tail, parts }: Strip): void {
    const { own, second } = ROLES[this.form.role], { output } = this.matrices;
    for (
      const [name, into] of [[own, parts.own], ...second ? [[second[0], parts.second] as const] : []] as const
    ) {
      const { columns, run } = this.matrices[name];
      forRange(
        0,
        columns,
        1,
        (column) =>
          storeVector(
            this.row(into, column),
            loadPadded(this.lanes, this.type, run(0, top, column), tail),
          ),
      );
      forRange(
        columns,
        roundUp(columns, UNROLLED),
        1,
        (column) => storeVector(this.row(into, column), this.zero),
      );
    }
    forRange(
      0,
      roundUp(output.columns, BLOCK_ROWS),
      1,
      (column) => storeVector(this.row(parts.sums, column), this.zero),
    );
  }

  /** Copies `count` rows, with zeros around them. */
  protected pack(name: OperandName, block: Expression, first: Expression, count: Expression): void {
    const { columns, run } = this.matrices[name], lanes = this.lanes, type = this.type;
    const place = (row: Expression, column: Expression): Run =>
      denseRun(type, local(block.add(row.mul(this.#pitch)).add(column.mul(this.#bytes))));
    const along = { lanes: lanes.count, count: columns, staging: this.k.staging },
      end = roundUp(columns, lanes.count);
    forRange(0, roundUp(count, ROW_UNIT), 1, (row) => {
      const blank = local(0);
      when(row.lt(count), () => {
        eachVector(
          [run(1, local(first.add(row)), int(0))],
          along,
          ([part], tail, column) => storeVector(place(row, column), loadPadded(lanes, type, part, tail)),
        );
        blank.set(end);
      });
      forRange(
        blank,
        columns.add(BLOCK_ROWS),
        lanes.count,
        (column) => storeVector(place(row, column), this.zero),
      );
    });
  }

  /** The products of a strip with the first `rows` of a block. */
  protected products(
    into: Expression,
    block: Expression,
    strip: Expression,
    rows: Expression,
    width: Expression,
  ): void {
    const steps = roundUp(width, UNROLLED);
    forRange(0, rows, BLOCK_ROWS, (row) => {
      const factors = {
        address: block.add(row.mul(this.#pitch)),
        offsetOf: (row: number, step: number) => row * this.#pitch + step * this.#bytes,
        advance: UNROLLED * this.#bytes,
      };
      const at = local(into.add(row.mul(BLOCK_BYTES)));
      multiplyBlock(this.lanes, this.type, BLOCK_ROWS, factors, strip, steps)
        .forEach((sum, i) => storeVector(this.row(at, i), sum));
    });
  }

  /** Adds the rows of a block, under the weights that stand in the place of the scores. */
  protected addRows({ parts }: Strip, block: Expression, rows: Expression, shrink?: Vector): void {
    const lanes = this.lanes;
    forRange(0, this.matrices.output.columns, BLOCK_ROWS, (column) => {
      const factors = {
        address: block.add(column.mul(this.#bytes)),
        offsetOf: (row: number, step: number) => row * this.#bytes + step * this.#pitch,
        advance: UNROLLED * this.#pitch,
      };
      const at = local(parts.sums.add(column.mul(BLOCK_BYTES)));
      multiplyBlock(lanes, this.type, BLOCK_ROWS, factors, this.scores, rows).forEach(
        (sum, i) => {
          const before = shrink ? lanes.apply("fastMul", [this.get(at, i), shrink]) : this.get(at, i);
          storeVector(this.row(at, i), lanes.apply("fastAdd", [sum, before]));
        },
      );
    });
  }

  protected storeSums({ top, tail, parts }: Strip, factor: Vector): void {
    const { columns, run } = this.matrices.output;
    forRange(
      0,
      columns,
      1,
      (column) =>
        storeVector(
          run(0, top, column),
          this.lanes.apply("mul", [this.get(parts.sums, column), factor]),
          tail,
        ),
    );
  }
}
