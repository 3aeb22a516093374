// The reduction kernel whose lanes take neighbouring results. It keeps the states of a band of them in the cache,
// so that it reads long runs of memory. It also merges the states that splits have left.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import {
  denseRun,
  eachVector,
  loadVector,
  MAX_LANES,
  type Run,
  storeVector,
  type Tail,
} from "../../vector/access.ts";
import { Variable } from "../../vector/variable.ts";
import type { Vector } from "../../vector/vector.ts";
import { type Expression, int } from "../../wasm/expression.ts";
import { doWhile, forRange, local } from "../../wasm/function.ts";
import { defineKernel, OWN_BYTES } from "../define.ts";
import { eachItem, locate, unravel } from "../tasks.ts";
import type { ReduceArgs, ReduceForm } from "./form.ts";
import { computeSteps, type Given, type Phase, Reduction } from "./reduction.ts";

/** So many rows are read side by side. More could evict one another from the cache. */
const ROUND_ROWS = 8;

/** How many results a band has, where a state has so many fields. */
export function bandFor(fields: number): number {
  return Math.min(2048, Math.floor(OWN_BYTES / 8 / fields / MAX_LANES) * MAX_LANES);
}

/** The work on one split of one band. */
class Band {
  readonly #phase: Phase;
  readonly #width: number;
  readonly #split: Expression;
  /** The number of its first result, and how many it has. */
  readonly #first: Expression;
  readonly #count: Expression;
  /** Each port's run along the band, at the first of the reduced elements. */
  readonly #runs: readonly Run[];

  constructor(readonly reduction: Reduction, item: Expression) {
    const { kept, ports, form, results, splits, phases: [phase] } = reduction, length = kept.at(-1)!;
    const width = this.#width = bandFor(phase.fields.length);
    const [split, line, band] = unravel(item, [
      splits,
      local(results.div(length)),
      local(length.sub(1).div(width).add(1)),
    ]);
    const column = local(band.mul(width)), coordinates = [...unravel(line, kept.slice(0, -1)), column];
    this.#phase = phase;
    this.#split = split;
    this.#first = local(line.mul(length).add(column));
    this.#count = local(length.sub(column).min(width));
    this.#runs = ports.map(({ dtype, address, strides }, i) => ({
      dtype,
      movement: form.movements[i],
      address: locate(address, coordinates, strides),
      stride: strides[kept.length - 1],
    }));
  }

  /** Goes along the band. `visit` gets the runs of the totals' fields, and the others as they then stand. */
  #eachVector(
    runs: readonly Run[],
    visit: (totals: readonly Run[], runs: readonly Run[], tail: Tail) => void,
  ): void {
    const { k, lanes } = this.reduction;
    eachVector(
      runs,
      { lanes: lanes.count, count: this.#count, staging: k.staging },
      (moving, tail, first) => {
        const totals = this.#phase.dtypes.map((dtype, i) =>
          denseRun(dtype, local(k.scratch.add(8 * this.#width * i).add(first.mul(DTYPES[dtype].bytes))))
        );
        visit(totals, moving, tail);
      },
    );
  }

  #load(runs: readonly Run[]): Vector[] {
    return runs.map((run) => loadVector(run, this.reduction.lanes.count));
  }

  #given(runs: readonly Run[], tail: Tail): Given {
    const { reduction } = this;
    return (step) => {
      const port = reduction.portOf(step);
      return port === undefined
        ? reduction.scalars[step]
        : loadVector(runs[port], reduction.lanes.count, tail);
    };
  }

  #statesOf(split: Expression): Run[] {
    return this.#phase.dtypes.map((dtype, i) =>
      denseRun(dtype, this.reduction.stateAt(i, split, this.#first))
    );
  }

  #foldElements(): void {
    const { reduced, ports, lanes, form } = this.reduction, phase = this.#phase;
    const [start, end] = this.reduction.rangeOf(this.#split), at = local(start), [{ inOrder }] = phase.folds;
    doWhile(() => {
      const coordinates = unravel(at, reduced);
      const rows = local(local(reduced.at(-1)!.sub(coordinates.at(-1)!).min(end.sub(at))).min(ROUND_ROWS));
      const runs = this.#runs.map((run, i) => ({
        ...run,
        address: locate(run.address, coordinates, ports[i].strides.slice(form.keptRank)),
      }));
      this.#eachVector(runs, (totals, runs, tail) => {
        const partial = (inOrder ? this.#load(totals) : phase.identity(lanes)).map(Variable.of);
        const read = (): Vector[] => partial.map((field) => field.get());
        const moving = runs.map((run) => ({ ...run, address: local(run.address) }));
        forRange(at, at.add(rows), 1, (index) => {
          phase.step(lanes, read(), this.#given(moving, tail), lanes.splat("uint32", index)).forEach((
            value,
            i,
          ) => partial[i].set(value));
          moving.forEach(({ address }, i) => form.perResult[i] || address.increase(ports[i].strides.at(-1)!));
        });
        (inOrder ? read() : phase.merge(lanes, this.#load(totals), read())).forEach((value, i) =>
          storeVector(totals[i], value)
        );
      });
      at.increase(rows);
      return at.lt(end);
    });
  }

  #mergeSplits(): void {
    const { lanes, splits } = this.reduction;
    forRange(
      int(0),
      splits,
      1,
      (split) =>
        this.#eachVector(
          this.#statesOf(split),
          (totals, states) =>
            this.#phase.merge(lanes, this.#load(totals), this.#load(states)).forEach((value, i) =>
              storeVector(totals[i], value)
            ),
        ),
    );
  }

  #storeResults(): void {
    const { reduction } = this, { lanes, steps, form } = reduction;
    this.#eachVector(this.#runs, (totals, runs, tail) => {
      const finished = reduction.finish(this.#phase, this.#load(totals), tail),
        given = this.#given(runs, tail);
      const known: Given = (step) => finished[this.#phase.members.indexOf(step)] ?? given(step);
      computeSteps(lanes, steps, known, (valueOf) => form.results.map(({ step }) => valueOf(step)))
        .forEach((value, i) => storeVector(runs[i], value, tail));
    });
  }

  write(): void {
    const { lanes, form: { role } } = this.reduction;
    this.#eachVector(
      [],
      (totals) => this.#phase.identity(lanes).forEach((value, i) => storeVector(totals[i], value)),
    );
    if (role === "final") this.#mergeSplits();
    else this.#foldElements();
    if (role !== "partial") return this.#storeResults();
    this.#eachVector(
      this.#statesOf(this.#split),
      (totals, states, tail) => this.#load(totals).forEach((value, i) => storeVector(states[i], value, tail)),
    );
  }
}

export const launchColumns = defineKernel<ReduceForm, ReduceArgs>({
  key: ({ key }) => key,
  build(k, form) {
    const reduction = new Reduction(k, form);
    eachItem(k, (item) => new Band(reduction, item).write());
  },
});
