// The reduction kernel whose lanes take neighbouring elements of one result. It may go over a row several times,
// and then keeps the costly values that a later pass needs.
import { DTYPES } from "../../../../dispatch/dtype.ts";
import { perResultSteps } from "../../../../compiler/phases.ts";
import {
  denseRun,
  eachVector,
  loadFixed,
  loadVector,
  MAX_LANES,
  type Run,
  storeFirstLane,
  storeVector,
  type Tail,
} from "../../vector/access.ts";
import { Variable } from "../../vector/variable.ts";
import { uniformOf, type Vector } from "../../vector/vector.ts";
import type { Expression } from "../../wasm/expression.ts";
import { doWhile, forRange, local, rarely, Site } from "../../wasm/function.ts";
import { HEAVY, measureSteps } from "../cost.ts";
import { defineKernel, OWN_BYTES } from "../define.ts";
import { eachScoutedPiece } from "../scouts.ts";
import { eachItem, locate, unravel } from "../tasks.ts";
import type { ReduceArgs, ReduceForm } from "./form.ts";
import { computeSteps, type Given, type Phase, Reduction } from "./reduction.ts";
import { screenFor } from "./screen.ts";

/** The longest row that a kernel goes over more than once. It stays in the cache. */
export const MAX_REVISITED = 2 ** 16;
const HELD_PITCH = MAX_REVISITED + 64;
/** The steps of a fold between two merges, and between two rounds of scouts. */
const ROUND_STEPS = 32, PIECE_STEPS = 8;
/** The thread's memory starts with room for the fields of a state. The held values follow. */
const FIELD_BYTES = 8 * MAX_LANES;

/** One vector of a row. */
interface Place {
  readonly given: Given;
  /** Of each port. */
  readonly runs: readonly Run[];
  readonly tail: Tail;
  /** The number of the first lane's element. */
  readonly index: Expression;
}

/** The work on one split of one result. */
class Row {
  /** The steps that are the same for the whole row. */
  readonly #known: (Vector | undefined)[];
  /** Where earlier passes have left the values of some steps. */
  readonly #held = new Map<number, Expression>();
  #heldBytes: number;
  readonly #addresses: readonly Expression[];
  readonly #range: readonly Expression[];

  constructor(readonly reduction: Reduction, readonly split: Expression, readonly result: Expression) {
    const { ports, kept, steps, form, lanes } = reduction, coordinates = unravel(result, kept);
    this.#addresses = ports.map(({ address, strides }) => locate(address, coordinates, strides));
    this.#heldBytes = FIELD_BYTES * Math.max(...reduction.phases.map(({ fields }) => fields.length));
    this.#range = reduction.rangeOf(split);
    const site = new Site();
    this.#known = steps.map(({ dtype }, step) => {
      const port = reduction.portOf(step);
      return port !== undefined && form.perResult[port]
        ? loadFixed(dtype, this.#addresses[port], lanes.count, site)
        : reduction.scalars[step];
    });
  }

  /** Goes over the row in rounds. `round` must call what it is given, to visit the round's vectors. */
  #eachRound(isFirst: boolean, round: (eachPlace: (visit: (place: Place) => void) => void) => void): void {
    const { ports, reduced, lanes, form, k } = this.reduction, [start, end] = this.#range, at = local(start);
    doWhile(() => {
      const coordinates = unravel(at, reduced);
      const count = local(local(reduced.at(-1)!.sub(coordinates.at(-1)!)).min(end.sub(at)));
      const runs = ports.map(({ dtype, strides }, i): Run => ({
        dtype,
        movement: form.movements[i],
        address: locate(this.#addresses[i], coordinates, strides.slice(form.keptRank)),
        stride: strides.at(-1),
      }));
      const scouted = isFirst ? form.scouted : [], length = ROUND_STEPS * lanes.count;
      const piece = scouted.includes(true) ? PIECE_STEPS * lanes.count : length;
      forRange(
        0,
        count,
        length,
        (start) =>
          round((visit) =>
            eachScoutedPiece(
              k,
              runs,
              scouted,
              [start, local(local(start.add(length)).min(count)), piece],
              (runs, start, count) =>
                eachVector(
                  runs,
                  { lanes: lanes.count, count, staging: k.staging },
                  (runs, tail, first) => visit(this.#placeAt(runs, tail, at.add(start).add(first))),
                ),
            )
          ),
      );
      at.increase(count);
      return at.lt(end);
    });
  }

  #placeAt(runs: readonly Run[], tail: Tail, index: Expression): Place {
    const { lanes } = this.reduction, held = new Set(this.#held.keys());
    const given: Given = (step) => {
      const port = this.reduction.portOf(step);
      if (this.#known[step]) return this.#known[step];
      if (held.has(step)) return loadVector(this.#heldRun(step, index), lanes.count);
      return port === undefined ? undefined : loadVector(runs[port], lanes.count, tail);
    };
    return { given, runs, tail, index };
  }

  #heldRun(step: number, index: Expression): Run {
    const { dtype } = this.reduction.steps[step];
    return denseRun(dtype, this.#held.get(step)!.add(index.mul(DTYPES[dtype].bytes)));
  }

  /** `wanted`, and the steps of single elements that they are computed from, back to those that are at hand. */
  #needs(wanted: readonly number[]): Set<number> {
    const { steps, form } = this.reduction, needed = new Set(wanted);
    const perResult = perResultSteps(steps, (slot) => form.perResult[form.results.length + slot]);
    for (const step of needed) {
      if (perResult[step] || this.#held.has(step)) needed.delete(step);
      else steps[step].args.forEach((arg) => needed.add(arg));
    }
    return needed;
  }

  /** Of the costly steps that a pass computes, those that later passes want too, as far as there is room. */
  #worthHolding(now: readonly number[], later: readonly number[]): number[] {
    const { steps } = this.reduction, wanted = this.#needs(later);
    let bytes = this.#heldBytes;
    return [...this.#needs(now)].filter((step) =>
      wanted.has(step) && measureSteps(steps, [steps[step]]).usual >= HEAVY &&
      (bytes += HELD_PITCH * DTYPES[steps[step].dtype].bytes) <= OWN_BYTES
    );
  }

  /** The state of a phase after the row, in every lane. */
  #fold(phase: Phase, hold: readonly number[]): Vector[] {
    const { lanes, steps, k } = this.reduction, total = phase.identity(lanes).map(Variable.of);
    const read = (state: readonly Variable[]): Vector[] => state.map((field) => field.get());
    const screen = this.reduction.form.screens && hold.length === 0 ? screenFor(phase, lanes) : undefined;
    this.#eachRound(phase === this.reduction.phases[0], (eachPlace) => {
      const partial = phase.identity(lanes).map(Variable.of);
      const take = (given: Given, { tail, index }: Place): void => {
        // Lanes past the end get their state back from memory. Keeping it in registers would slow every step.
        const saved = phase.dtypes.map((dtype, i) => denseRun(dtype, k.scratch.add(i * FIELD_BYTES)));
        rarely(
          tail.left.lt(lanes.count),
          () => read(partial).forEach((field, i) => storeVector(saved[i], field)),
        );
        const after = phase.step(lanes, read(partial), given, lanes.numbers(index), hold);
        partial.forEach((field, i) => field.set(after[i]));
        rarely(tail.left.lt(lanes.count), () => {
          const exists = lanes.first(tail.left);
          partial.forEach((field, i) =>
            field.set(lanes.apply("select", [exists, after[i], loadVector(saved[i], lanes.count)]))
          );
        });
        hold.forEach((step, i) => {
          this.#held.set(step, k.scratch.add(this.#heldBytes));
          this.#heldBytes += HELD_PITCH * DTYPES[steps[step].dtype].bytes;
          storeVector(this.#heldRun(step, index), after[partial.length + i]);
        });
      };
      eachPlace((place) => screen ? screen(place, (given) => take(given, place)) : take(place.given, place));
      phase.merge(lanes, read(total), read(partial)).forEach((value, i) => total[i].set(value));
    });
    const state = lanes.join(read(total), (own, others) => phase.merge(lanes, own, others));
    return state.map(({ dtype, registers }) => uniformOf(dtype, lanes.count, registers[0]));
  }

  write(): void {
    const { reduction } = this, { form, phases, steps, lanes } = reduction;
    const outputs = form.results.map(({ step, dtype }, port) => ({ step, dtype, port }));
    const [ofResult, ofElements] = [true, false].map((kind) =>
      outputs.filter(({ port }) => form.perResult[port] === kind)
    );
    const passes = [
      ...phases.map(({ members }) => members.map((step) => steps[step].args[0])),
      ofElements.map(({ step }) => step),
    ];
    for (const phase of phases) {
      const state = this.#fold(phase, this.#worthHolding(passes.shift()!, passes.flat()));
      if (form.role === "partial") {
        return state.forEach((field, i) =>
          storeFirstLane(field.dtype, reduction.stateAt(i, this.split, this.result), field)
        );
      }
      const finished = reduction.finish(phase, state), site = new Site();
      phase.members.forEach((step, i) => this.#known[step] = { ...finished[i], site });
    }
    const valuesOf = (wanted: typeof outputs, given: Given): Vector[] =>
      computeSteps(lanes, steps, given, (valueOf) => wanted.map(({ step }) => valueOf(step)));
    valuesOf(ofResult, (step) => this.#known[step])
      .forEach((value, i) => storeFirstLane(ofResult[i].dtype, this.#addresses[ofResult[i].port], value));
    if (ofElements.length === 0) return;
    this.#eachRound(
      false,
      (eachPlace) =>
        eachPlace(({ given, runs, tail }) =>
          valuesOf(ofElements, given).forEach((value, i) =>
            storeVector(runs[ofElements[i].port], value, tail)
          )
        ),
    );
  }
}

export const launchRows = defineKernel<ReduceForm, ReduceArgs>({
  key: ({ key }) => key,
  build(k, form) {
    const reduction = new Reduction(k, form);
    eachItem(k, (item) => {
      const [split, result] = unravel(item, [reduction.splits, reduction.results]);
      new Row(reduction, split, result).write();
    });
  },
});
