// Attention and its gradients. Each lane has a row of its own, so a softmax needs nothing from other lanes.
import { ROLES } from "../../../../dispatch/plan_attention.ts";
import { constant, type Value } from "../../../../compiler/ir/value.ts";
import { flushedExp, inverseOf } from "../../../../compiler/numerics/softmax.ts";
import { loadVector, storeVector } from "../../vector/access.ts";
import { Variable } from "../../vector/variable.ts";
import { times, type Vector } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local, when } from "../../wasm/function.ts";
import { loadPadded } from "../matmul/block.ts";
import { OTHER_ROWS, roundUp, ROW_UNIT, type Strip, Strips } from "./strips.ts";

export class Task extends Strips {
  /** From the first to below the end of the other rows that some of `count` own rows from `top` on meet. */
  #reach(top: Expression, count: Expression | number): [Expression, Expression] {
    const { causal, role } = this.form, queries = this.matrices.q.rows, filled = this.filled;
    const less = (a: Expression, b: Expression): Expression => local(a.sub(local(a).min(b)));
    if (ROLES[role].own === "q") {
      return [int(0), causal ? less(filled, less(queries, local(top.add(count)))) : filled];
    }
    return [
      causal ? less(local(top.add(queries)), filled) : int(0),
      local(top.lt(filled).select(queries, 0)),
    ];
  }

  /** Visits the first `count` scores of a strip, with whether each is to be seen. */
  #eachScore(
    { top, tail }: Strip,
    { first, count }: { first: Expression; count: Expression },
    visit: (
      row: Expression,
      given: (read: (vector: Vector) => Value) => { score: Value; isSeen: Value },
    ) => void,
  ): void {
    const lanes = this.lanes,
      { causal, role } = this.form,
      { q, mask } = this.matrices,
      byQuery = ROLES[role].own === "q";
    const own = lanes.numbers(top),
      [filled, queries] = [this.filled, q.rows].map((count) => lanes.splat("uint32", count));
    forRange(0, count, 1, (row) => {
      const other = local(first.add(row)),
        product = this.get(this.scores, row),
        others = lanes.splat("uint32", other);
      const entry = mask &&
        loadVector(byQuery ? mask.run(0, top, other) : mask.run(1, other, top), lanes.count, tail);
      visit(row, (read) => {
        const [query, key] = (byQuery ? [own, others] : [others, own]).map(read),
          scaled = read(product).mul(read(this.scale));
        const tests = [
          ...byQuery ? [] : [key.lt(read(filled))],
          ...causal ? [key.add(read(queries)).le(query.add(read(filled)))] : [],
          ...entry?.dtype === "bool" ? [read(entry)] : [],
        ];
        const isSeen = tests.length > 0 ? tests.reduce((a, b) => a.and(b)) : undefined;
        const score = entry && entry.dtype !== "bool" ? scaled.add(read(entry).cast(this.type)) : scaled;
        return { score: isSeen?.select(score, -Infinity) ?? score, isSeen: isSeen ?? constant("bool", true) };
      });
    });
  }

  /** Turns scores into weights under a new peak, and gives what the sums so far shrink by. */
  #softmax(strip: Strip, span: { first: Expression; count: Expression }): Vector {
    const lanes = this.lanes,
      { norms } = strip.parts,
      before = this.get(norms, 0),
      running = Variable.of(before);
    this.#eachScore(strip, span, (row, given) => {
      const sofar = running.get();
      const [score, peak] = compute(lanes, (read) => {
        const { score } = given(read);
        return [score, score.gt(read(sofar)).select(score, read(sofar))];
      });
      storeVector(this.row(this.scores, row), score);
      running.set(peak);
    });
    const peak = running.get(), added = Variable.of(this.zero);
    const weightOf = (score: Vector): Vector =>
      compute(lanes, (read) => [flushedExp(read(score).sub(read(peak)))])[0];
    forRange(0, span.count, 1, (row) => {
      const weight = weightOf(this.get(this.scores, row));
      storeVector(this.row(this.scores, row), weight);
      added.set(lanes.apply("add", [added.get(), weight]));
    });
    const shrink = weightOf(before);
    storeVector(this.row(norms, 0), peak);
    storeVector(
      this.row(norms, 1),
      lanes.apply("add", [lanes.apply("mul", [this.get(norms, 1), shrink]), added.get()]),
    );
    return shrink;
  }

  /** Turns scores into their shares or, with slopes, into their gradients. */
  #differentiate(strip: Strip, span: { first: Expression; count: Expression }): void {
    const lanes = this.lanes, { own, second } = ROLES[this.form.role], { norms } = this.matrices;
    const ofQueries = (query: Expression): Vector[] =>
      times(3, (column) => {
        const down = norms.run(0, query, int(column));
        return own === "q"
          ? loadPadded(lanes, this.type, down, strip.tail)
          : loadVector({ ...down, movement: "fixed" }, lanes.count);
      });
    const fixed = own === "q" ? ofQueries(strip.top) : undefined;
    this.#eachScore(strip, span, (row, given) => {
      const [peak, inverse, offset] = fixed ?? ofQueries(local(span.first.add(row))),
        slope = second && this.get(this.slopes, row);
      const [weight] = compute(lanes, (read) => {
        const { score, isSeen } = given(read), share = flushedExp(score.sub(read(peak))).mul(read(inverse));
        return [isSeen.select(slope ? share.mul(read(slope).sub(read(offset))) : share, 0)];
      });
      storeVector(this.row(this.scores, row), weight);
    });
  }

  #finishStrip(strip: Strip): void {
    const lanes = this.lanes, { top, tail, parts } = strip, { role } = this.form, { norms } = this.matrices;
    let factor = ROLES[role].second ? this.scale : lanes.constant(this.type, 1);
    if (role === "result") {
      const total = this.get(parts.norms, 1);
      [factor] = compute(lanes, (read) => [inverseOf(read(total))]);
      [this.get(parts.norms, 0), factor].forEach((value, i) =>
        storeVector(norms.run(0, top, int(i)), value, tail)
      );
    }
    this.storeSums(strip, factor);
  }

  run(): void {
    const { role } = this.form,
      { own, other, second, summed } = ROLES[role],
      partner = own === "q" ? "v" : "g";
    const [scored, partners] = this.blocks, [start, end] = this.#reach(this.top, this.height);
    this.eachStrip((strip) => this.startStrip(strip));
    // Blocks start at the same rows in any task, so no sum's order depends on the number of threads.
    forRange(start.div(OTHER_ROWS).mul(OTHER_ROWS), end, OTHER_ROWS, (first) => {
      const packed = local(local(end.sub(first)).min(OTHER_ROWS));
      this.pack(other, scored, first, packed);
      this.pack(partner, partners, first, packed);
      this.eachStrip((strip) => {
        const [from, to] = this.#reach(strip.top, this.lanes.count);
        when(first.lt(to).and(from.lt(first.add(packed))), () => {
          const count = local(local(to.sub(first)).min(packed)), rows = roundUp(count, ROW_UNIT);
          this.products(this.scores, scored, strip.parts.own, rows, this.matrices[other].columns);
          if (second) {
            this.products(this.slopes, partners, strip.parts.second, rows, this.matrices[partner].columns);
          }
          const shrink = role === "result"
            ? this.#softmax(strip, { first, count })
            : void this.#differentiate(strip, { first, count });
          forRange(count, rows, 1, (row) => storeVector(this.row(this.scores, row), this.zero));
          this.addRows(strip, summed === other ? scored : partners, rows, shrink);
        });
      });
    });
    this.eachStrip((strip) => this.#finishStrip(strip));
  }
}
