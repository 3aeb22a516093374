// Attention and its gradients. The lanes take a strip of the own rows, so a softmax needs nothing from other lanes,
// and both products multiply such a strip by single elements of a block of the other rows.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import {
  type AttentionPlan,
  type OperandName,
  type Role,
  ROLES,
} from "../../../../dispatch/plan_attention.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { flushedExp, inverseOf, lowestPeak } from "../../../../compiler/numerics/softmax.ts";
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
import { Variable } from "../../vector/variable.ts";
import { times, type Vector } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, rarely, when } from "../../wasm/function.ts";
import { load } from "../../wasm/memory.ts";
import { type CpuView, defineKernel, type KernelBuilder, type Launcher } from "../define.ts";
import { BLOCK_BYTES, BLOCK_ROWS, loadPadded, multiplyBlock, UNROLLED } from "../matmul/block.ts";
import { eachItem, locate, type Share, unravel } from "../tasks.ts";

export interface AttentionForm {
  readonly role: Role;
  readonly causal: boolean;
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
const OTHER_ROWS = 48, ROW_UNIT = 12;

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
interface Strip {
  readonly top: Expression;
  readonly tail: Tail;
  readonly parts: Record<"own" | "second" | "sums" | "norms", Expression>;
}

function roundUp(count: Expression, unit: number): Expression {
  return local(count.add(unit - 1).div(unit).mul(unit));
}

class Task {
  readonly #type: DType;
  readonly #bytes: number;
  readonly #lanes: Lanes;
  readonly #matrices: Record<OperandName, Matrix>;
  readonly #scale: Vector;
  readonly #filled: Expression;
  /** Of a row of a block. */
  readonly #pitch: number;
  /** In the thread's memory: a block of the scored rows and of their partners, and a strip's scores and slopes. */
  readonly #blocks: Expression[];
  readonly #scores: Expression;
  readonly #slopes: Expression;

  constructor(
    readonly k: KernelBuilder<AttentionArgs>,
    readonly form: AttentionForm,
    entry: readonly Expression[],
    readonly top: Expression,
    readonly height: Expression,
  ) {
    const type = this.#type = form.operands.output!.dtype, bytes = this.#bytes = DTYPES[type].bytes;
    this.#lanes = k.lanes(BLOCK_BYTES / bytes);
    this.#scale = this.#lanes.splat(type, k.scalar(type, ({ scale }) => scale), k.entry);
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
    const { k: keys, length } = this.#matrices = Object.fromEntries(matrices) as Record<OperandName, Matrix>;
    const filled = local(length ? load("int32", length.at(int(0), int(0))) : keys.rows);
    rarely(filled.gt(keys.rows), () => k.raiseFlag());
    this.#filled = local(filled.min(keys.rows));
    this.#pitch = (form.room + MARGIN) * bytes;
    this.#blocks = [0, 1].map((i) => local(k.scratch.add(i * OTHER_ROWS * this.#pitch)));
    this.#scores = local(k.scratch.add(2 * OTHER_ROWS * this.#pitch));
    this.#slopes = local(this.#scores.add(OTHER_ROWS * BLOCK_BYTES));
  }

  #get(start: Expression, row: Expression | number = 0): Vector {
    return loadVector(this.#row(start, row), this.#lanes.count);
  }

  #row(start: Expression, row: Expression | number): Run {
    return typeof row === "number"
      ? { ...denseRun(this.#type, start), offset: row * BLOCK_BYTES }
      : denseRun(this.#type, local(start.add(row.mul(BLOCK_BYTES))));
  }

  get #zero(): Vector {
    return this.#lanes.constant(this.#type, 0);
  }

  #eachStrip(visit: (strip: Strip) => void): void {
    const { k, form: { room, role } } = this,
      { rows } = this.#matrices[ROLES[role].own],
      part = stripBytes(room) / 3;
    const memory = local(this.#slopes.add(OTHER_ROWS * BLOCK_BYTES));
    forRange(this.top, local(this.top.add(this.height)).min(rows), this.#lanes.count, (top) => {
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

  #startStrip({ top, tail, parts }: Strip): void {
    const { own, second } = ROLES[this.form.role], { output } = this.#matrices;
    for (
      const [name, into] of [[own, parts.own], ...second ? [[second[0], parts.second] as const] : []] as const
    ) {
      const { columns, run } = this.#matrices[name];
      forRange(
        0,
        columns,
        1,
        (column) =>
          storeVector(
            this.#row(into, column),
            loadPadded(this.#lanes, this.#type, run(0, top, column), tail),
          ),
      );
      forRange(
        columns,
        roundUp(columns, UNROLLED),
        1,
        (column) => storeVector(this.#row(into, column), this.#zero),
      );
    }
    forRange(
      0,
      roundUp(output.columns, BLOCK_ROWS),
      1,
      (column) => storeVector(this.#row(parts.sums, column), this.#zero),
    );
    storeVector(this.#row(parts.norms, 0), this.#lanes.constant(this.#type, lowestPeak(this.#type)));
    storeVector(this.#row(parts.norms, 1), this.#zero);
  }

  /** Copies `count` rows, with zeros around them. */
  #pack(name: OperandName, block: Expression, first: Expression, count: Expression): void {
    const { columns, run } = this.#matrices[name], lanes = this.#lanes, type = this.#type;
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
        (column) => storeVector(place(row, column), this.#zero),
      );
    });
  }

  /** The products of a strip with the first `rows` of a block. */
  #products(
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
        row: this.#pitch,
        step: this.#bytes,
        advance: UNROLLED * this.#bytes,
      };
      const at = local(into.add(row.mul(BLOCK_BYTES)));
      multiplyBlock(this.#lanes, times(BLOCK_ROWS, () => this.#zero), factors, strip, steps)
        .forEach((sum, i) => storeVector(this.#row(at, i), sum));
    });
  }

  /** Adds the rows of a block, under the weights that stand in the place of the scores. */
  #addRows({ parts }: Strip, block: Expression, rows: Expression, shrink?: Vector): void {
    const lanes = this.#lanes;
    forRange(0, this.#matrices.output.columns, BLOCK_ROWS, (column) => {
      const factors = {
        address: block.add(column.mul(this.#bytes)),
        row: this.#bytes,
        step: this.#pitch,
        advance: UNROLLED * this.#pitch,
      };
      const at = local(parts.sums.add(column.mul(BLOCK_BYTES)));
      multiplyBlock(lanes, times(BLOCK_ROWS, () => this.#zero), factors, this.#scores, rows).forEach(
        (sum, i) => {
          const before = shrink ? lanes.apply("fastMul", [this.#get(at, i), shrink]) : this.#get(at, i);
          storeVector(this.#row(at, i), lanes.apply("fastAdd", [sum, before]));
        },
      );
    });
  }

  /** From the first to below the end of the other rows that some of `count` own rows from `top` on meet. */
  #reach(top: Expression, count: Expression | number): [Expression, Expression] {
    const { causal, role } = this.form, queries = this.#matrices.q.rows, filled = this.#filled;
    const less = (a: Expression, b: Expression): Expression => local(a.sub(local(a).min(b)));
    if (ROLES[role].own === "q") {
      return [int(0), causal ? less(filled, less(queries, local(top.add(count)))) : filled];
    }
    return [
      causal ? less(local(top.add(queries)), filled) : int(0),
      local(top.lt(filled).select(queries, 0)),
    ];
  }

  /** Visits the first `count` scores of a strip, with whether each is to be seen. The rest of `rows` get no weight. */
  #eachScore(
    { top, tail }: Strip,
    { first, count }: { first: Expression; count: Expression },
    visit: (
      row: Expression,
      given: (read: (vector: Vector) => Value) => { score: Value; isSeen: Value },
    ) => void,
  ): void {
    const lanes = this.#lanes,
      { causal, role } = this.form,
      { q, mask } = this.#matrices,
      byQuery = ROLES[role].own === "q";
    const own = lanes.numbers(top),
      [filled, queries] = [this.#filled, q.rows].map((count) => lanes.splat("uint32", count));
    forRange(0, count, 1, (row) => {
      const other = local(first.add(row)),
        product = this.#get(this.#scores, row),
        others = lanes.splat("uint32", other);
      const entry = mask &&
        loadVector(byQuery ? mask.run(0, top, other) : mask.run(1, other, top), lanes.count, tail);
      visit(row, (read) => {
        const [query, key] = (byQuery ? [own, others] : [others, own]).map(read),
          scaled = read(product).mul(read(this.#scale));
        const tests = [
          ...byQuery ? [] : [key.lt(read(filled))],
          ...causal ? [key.add(read(queries)).le(query.add(read(filled)))] : [],
          ...entry?.dtype === "bool" ? [read(entry)] : [],
        ];
        const isSeen = tests.length > 0 ? tests.reduce((a, b) => a.and(b)) : undefined;
        const score = entry && entry.dtype !== "bool" ? scaled.add(read(entry).cast(this.#type)) : scaled;
        return { score: isSeen?.select(score, -Infinity) ?? score, isSeen: isSeen ?? constant("bool", true) };
      });
    });
  }

  /** Turns scores into weights under a new peak, and gives what the sums so far shrink by. */
  #softmax(strip: Strip, span: { first: Expression; count: Expression }): Vector {
    const lanes = this.#lanes,
      { norms } = strip.parts,
      before = this.#get(norms, 0),
      running = Variable.of(before);
    this.#eachScore(strip, span, (row, given) => {
      const sofar = running.get();
      const [score, peak] = compute(lanes, (read) => {
        const { score } = given(read);
        return [score, score.gt(read(sofar)).select(score, read(sofar))];
      });
      storeVector(this.#row(this.#scores, row), score);
      running.set(peak);
    });
    const peak = running.get(), added = Variable.of(this.#zero);
    const weightOf = (score: Vector): Vector =>
      compute(lanes, (read) => [flushedExp(read(score).sub(read(peak)))])[0];
    forRange(0, span.count, 1, (row) => {
      const weight = weightOf(this.#get(this.#scores, row));
      storeVector(this.#row(this.#scores, row), weight);
      added.set(lanes.apply("add", [added.get(), weight]));
    });
    const shrink = weightOf(before);
    storeVector(this.#row(norms, 0), peak);
    storeVector(
      this.#row(norms, 1),
      lanes.apply("add", [lanes.apply("mul", [this.#get(norms, 1), shrink]), added.get()]),
    );
    return shrink;
  }

  /** Turns scores into their shares or, with slopes, into their gradients. */
  #differentiate(strip: Strip, span: { first: Expression; count: Expression }): void {
    const lanes = this.#lanes, { own, second } = ROLES[this.form.role], { norms } = this.#matrices;
    const ofQueries = (query: Expression): Vector[] =>
      times(3, (column) => {
        const down = norms.run(0, query, int(column));
        return own === "q"
          ? loadPadded(lanes, this.#type, down, strip.tail)
          : loadVector({ ...down, movement: "fixed" }, lanes.count);
      });
    const fixed = own === "q" ? ofQueries(strip.top) : undefined;
    this.#eachScore(strip, span, (row, given) => {
      const [peak, inverse, offset] = fixed ?? ofQueries(local(span.first.add(row))),
        slope = second && this.#get(this.#slopes, row);
      const [weight] = compute(lanes, (read) => {
        const { score, isSeen } = given(read), share = flushedExp(score.sub(read(peak))).mul(read(inverse));
        return [isSeen.select(slope ? share.mul(read(slope).sub(read(offset))) : share, 0)];
      });
      storeVector(this.#row(this.#scores, row), weight);
    });
  }

  #finishStrip({ top, tail, parts }: Strip): void {
    const lanes = this.#lanes, { role } = this.form, { output, norms } = this.#matrices;
    let factor = ROLES[role].second ? this.#scale : lanes.constant(this.#type, 1);
    if (role === "result") {
      const total = this.#get(parts.norms, 1);
      [factor] = compute(lanes, (read) => [inverseOf(read(total))]);
      [this.#get(parts.norms, 0), factor].forEach((value, i) =>
        storeVector(norms.run(0, top, int(i)), value, tail)
      );
    }
    forRange(
      0,
      output.columns,
      1,
      (column) =>
        storeVector(
          output.run(0, top, column),
          lanes.apply("mul", [this.#get(parts.sums, column), factor]),
          tail,
        ),
    );
  }

  run(): void {
    const { role } = this.form,
      { own, other, second, summed } = ROLES[role],
      partner = own === "q" ? "v" : "g";
    const [scored, partners] = this.#blocks, [start, end] = this.#reach(this.top, this.height);
    this.#eachStrip((strip) => this.#startStrip(strip));
    // Blocks start at the same rows in any task, so no sum's order depends on the number of threads.
    forRange(start.div(OTHER_ROWS).mul(OTHER_ROWS), end, OTHER_ROWS, (first) => {
      const packed = local(local(end.sub(first)).min(OTHER_ROWS));
      this.#pack(other, scored, first, packed);
      this.#pack(partner, partners, first, packed);
      this.#eachStrip((strip) => {
        const [from, to] = this.#reach(strip.top, this.#lanes.count);
        when(first.lt(to).and(from.lt(first.add(packed))), () => {
          const count = local(local(to.sub(first)).min(packed)), rows = roundUp(count, ROW_UNIT);
          this.#products(this.#scores, scored, strip.parts.own, rows, this.#matrices[other].columns);
          if (second) {
            this.#products(this.#slopes, partners, strip.parts.second, rows, this.#matrices[partner].columns);
          }
          const shrink = role === "result"
            ? this.#softmax(strip, { first, count })
            : void this.#differentiate(strip, { first, count });
          forRange(count, rows, 1, (row) => storeVector(this.#row(this.#scores, row), this.#zero));
          this.#addRows(strip, summed === other ? scored : partners, rows, shrink);
        });
      });
    });
    this.#eachStrip((strip) => this.#finishStrip(strip));
  }
}

export const launchAttention: Launcher<AttentionForm, AttentionArgs> = defineKernel<
  AttentionForm,
  AttentionArgs
>({
  build(k, form) {
    const batch = times(form.rank, (axis) => k.int((args) => args.batch[axis])),
      height = k.int((args) => args.height);
    const blocks = k.int(({ views, height }) => Math.ceil(views.output.shape.at(-2)! / height));
    eachItem(k, (item) => {
      const place = unravel(item, [...batch, blocks]);
      new Task(k, form, place.slice(0, -1), local(place.at(-1)!.mul(height)), height).run();
    });
  },
});
