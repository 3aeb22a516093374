// Attention of a single query, as for each token of a model. The lanes go along its width, and read the keys and values
// where they lie. Of the scores and the norms, only the first lane counts.
import type { OperandName } from "../../../../dispatch/plan_attention.ts";
import { denseRun, eachVector, loadVector, type Run, storeVector, type Tail } from "../../vector/access.ts";
import { Variable } from "../../vector/variable.ts";
import type { Vector } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { forRange, local } from "../../wasm/function.ts";
import { loadPadded } from "../matmul/block.ts";
import { scout } from "../scouts.ts";
import type { Strip } from "./strips.ts";
import { Task } from "./task.ts";

export class OneQuery extends Task {
  /** The rows of the block at hand. */
  #first!: Expression;
  #count!: Expression;

  /** Goes along a row of an operand, and as far along some of the thread's memory. */
  #along(
    name: OperandName,
    row: Expression,
    own: Expression[],
    visit: (runs: readonly Run[], tail: Tail) => void,
  ): void {
    const { columns, run } = this.matrices[name];
    const runs = [run(1, local(row), int(0)), ...own.map((address) => denseRun(this.type, address))];
    if (this.form.scouted.includes(name)) scout(this.k, [runs[0]], this.form.room);
    eachVector(runs, { lanes: this.lanes.count, count: columns, staging: this.k.staging }, visit);
  }

  #load(run: Run): Vector {
    return loadVector(run, this.lanes.count);
  }

  /** The first lane of the `row`-th vector, in all. */
  #firstOf(start: Expression, row: Expression): Vector {
    return this.#load({ ...this.row(start, row), movement: "fixed" });
  }

  #spread(vector: Vector): Vector {
    storeVector(this.row(this.slopes, 0), vector);
    return this.#firstOf(this.slopes, int(0));
  }

  protected override startSums({ top, parts }: Strip): void {
    this.#along(
      "q",
      top,
      [parts.own],
      ([q, own], tail) => storeVector(own, loadPadded(this.lanes, this.type, q, tail)),
    );
    this.#along(
      "output",
      top,
      [parts.sums, parts.second],
      ([, ...own]) => own.forEach((run) => storeVector(run, this.zero)),
    );
  }

  protected override pack(_: OperandName, __: Expression, first: Expression, count: Expression): void {
    this.#first = first;
    this.#count = count;
  }

  protected override products(into: Expression, _: Expression, query: Expression): void {
    const { lanes, type } = this;
    forRange(0, this.#count, 1, (row) => {
      const sum = Variable.of(this.zero);
      this.#along("k", this.#first.add(row), [query], ([key, own], tail) => {
        const product = lanes.apply("fastMul", [loadPadded(lanes, type, key, tail), this.#load(own)]);
        sum.set(lanes.apply("fastAdd", [sum.get(), product]));
      });
      const [total] = lanes.join([sum.get()], ([a], [b]) => [lanes.apply("fastAdd", [a, b])]);
      storeVector(this.row(into, row), total);
    });
  }

  /** A block is summed by itself first, in the room of the second pair, so that errors grow as slowly as in strips. */
  protected override addRows({ top, parts }: Strip, _: Expression, __: Expression, shrink: Vector): void {
    const { lanes, type } = this;
    const plus = (sum: Run, factor: Vector, term: Vector): Vector =>
      lanes.apply("fastAdd", [this.#load(sum), lanes.apply("fastMul", [factor, term])]);
    forRange(0, this.#count, 1, (row) => {
      const weight = this.#firstOf(this.scores, row);
      this.#along(
        "v",
        this.#first.add(row),
        [parts.second],
        ([value, sum], tail) => storeVector(sum, plus(sum, weight, loadPadded(lanes, type, value, tail))),
      );
    });
    const factor = this.#spread(shrink);
    this.#along("output", top, [parts.sums, parts.second], ([, sum, added]) => {
      storeVector(sum, plus(added, factor, this.#load(sum)));
      storeVector(added, this.zero);
    });
  }

  protected override storeSums({ top, parts }: Strip, inverse: Vector): void {
    const factor = this.#spread(inverse);
    this.#along(
      "output",
      top,
      [parts.sums],
      ([output, sum], tail) => storeVector(output, this.lanes.apply("mul", [this.#load(sum), factor]), tail),
    );
  }
}
