// What the two reduction kernels share: their parameters, and their work on states.
import { type DType, DTYPES } from "../../../../dispatch/dtype.ts";
import type { Fold } from "../../../../compiler/folds.ts";
import type { Value } from "../../../../compiler/ir/value.ts";
import { foldOf, phasesOf } from "../../../../compiler/phases.ts";
import { evaluator, type Step } from "../../../../compiler/program.ts";
import { MAX_LANES, type Tail } from "../../vector/access.ts";
import type { Lanes } from "../../vector/lanes.ts";
import type { Vector } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import type { Expression } from "../../wasm/expression.ts";
import { local, rarely } from "../../wasm/function.ts";
import { HEAVY, measureSteps } from "../cost.ts";
import type { KernelBuilder } from "../define.ts";
import { declareScalars } from "../map.ts";
import { declarePorts, declareShape, operandDTypes, type Port } from "../operands.ts";
import type { ReduceArgs, ReduceForm } from "./form.ts";

/** Gives the vector of a step that is at hand, or that is loaded. Other steps are computed. */
export type Given = (step: number) => Vector | undefined;

/** The reductions that run together, as one fold whose state has the fields of all. */
export class Phase {
  readonly folds: readonly Fold[];
  readonly fields: readonly Value[];

  constructor(readonly steps: readonly Step[], readonly members: readonly number[]) {
    this.folds = members.map((step) => foldOf(steps, step));
    this.fields = this.folds.flatMap(({ identity }) => identity);
  }

  get dtypes(): DType[] {
    return this.fields.map(({ type }) => type as DType);
  }

  /** The fields of each fold. */
  #apart(state: readonly Value[]): Value[][] {
    const rest = [...state];
    return this.folds.map(({ identity }) => rest.splice(0, identity.length));
  }

  identity(lanes: Lanes): Vector[] {
    return this.fields.map(({ type, constant }) => lanes.constant(type as DType, constant!));
  }

  /** The state after one element, and then the values of the steps in `also`. */
  step(
    lanes: Lanes,
    state: readonly Vector[],
    given: Given,
    index: Vector,
    also: readonly number[] = [],
  ): Vector[] {
    return computeSteps(lanes, this.steps, given, (valueOf, read) => {
      const states = this.#apart(state.map(read)), place = read(index);
      const next = this.folds.flatMap((fold, i) =>
        fold.step(states[i], valueOf(this.steps[this.members[i]].args[0]), place)
      );
      return [...next, ...also.map(valueOf)];
    });
  }

  merge(lanes: Lanes, a: readonly Vector[], b: readonly Vector[]): Vector[] {
    return compute(lanes, (read) => {
      const [first, second] = [a, b].map((state) => this.#apart(state.map(read)));
      return this.folds.flatMap((fold, i) => fold.merge(first[i], second[i]));
    });
  }

  /** Whether any member has doubts, if one can. */
  doubts(lanes: Lanes, state: readonly Vector[]): Vector | undefined {
    if (!this.folds.some(({ doubts }) => doubts)) return undefined;
    return compute(lanes, (read) => [
      this.#apart(state.map(read)).flatMap((own, i) => this.folds[i].doubts?.(own) ?? []).reduce((a, b) =>
        a.or(b)
      ),
    ])[0];
  }

  /** The result of each member. */
  finish(lanes: Lanes, state: readonly Vector[], count: Vector): Vector[] {
    return compute(
      lanes,
      (read) =>
        this.#apart(state.map(read)).map((own, i) =>
          this.folds[i].finish(own, read(count)).cast(this.steps[this.members[i]].dtype)
        ),
    );
  }
}

export function computeSteps(
  lanes: Lanes,
  steps: readonly Step[],
  given: Given,
  build: (valueOf: (step: number) => Value, read: (vector: Vector) => Value) => readonly Value[],
): Vector[] {
  return compute(lanes, (read) =>
    build(
      evaluator(steps, (step) => {
        const vector = given(step);
        return vector && read(vector);
      }),
      read,
    ));
}

/** States in several registers hide the latency of each step, and must leave some for the rest. */
export function lanesFor({ program, results, movements, perResult }: ReduceForm): number {
  const phases = phasesOf(program.steps).map((members) => new Phase(program.steps, members));
  // Work that follows the last fold, once for each result, takes no registers from it.
  const endsPerResult = results.every((_, i) => perResult[i]);
  const steps = endsPerResult
    ? program.steps.slice(0, program.steps.findLastIndex(({ kind }) => kind === "reduce") + 1)
    : program.steps;
  if (phases[0].folds.some(({ inOrder }) => inOrder) && movements.includes("strided")) return 4;
  const stateBytes = Math.max(
    ...phases.map(({ dtypes }) => dtypes.reduce((sum, dtype) => sum + DTYPES[dtype].bytes, 0)),
  );
  if (stateBytes > 12 || measureSteps(steps).usual >= HEAVY || movements.includes("strided")) return 8;
  return stateBytes <= 2 && steps.every(({ dtype }) => DTYPES[dtype].bytes <= 2) ? MAX_LANES : 16;
}

export class Reduction {
  readonly steps: readonly Step[];
  readonly phases: readonly Phase[];
  readonly lanes: Lanes;
  readonly scalars: readonly (Vector | undefined)[];
  readonly kept: readonly Expression[];
  readonly reduced: readonly Expression[];
  /** The outputs, then the inputs. */
  readonly ports: readonly Port[];
  readonly results: Expression;
  readonly count: Expression;
  readonly splits: Expression;
  readonly #span: Expression;
  readonly #states: Expression | undefined;

  constructor(readonly k: KernelBuilder<ReduceArgs>, readonly form: ReduceForm) {
    const { program: { steps }, keptRank, reducedRank } = form,
      shape = declareShape(k, keptRank + reducedRank);
    this.steps = steps;
    this.phases = phasesOf(steps).map((members) => new Phase(steps, members));
    this.lanes = k.lanes(lanesFor(form));
    this.scalars = declareScalars(k, this.lanes, steps);
    this.kept = shape.slice(0, keptRank);
    this.reduced = shape.slice(keptRank);
    this.ports = declarePorts(k, shape.length, operandDTypes(steps, form.results));
    this.results = k.int((args) => args.results);
    this.count = k.int((args) => args.count);
    this.splits = k.int((args) => args.splits);
    this.#span = k.int((args) => args.span);
    this.#states = form.role === "whole" ? undefined : k.address((args) => args.states!);
  }

  /** The number of the port that a step loads, if it is an input. */
  portOf(step: number): number | undefined {
    const own = this.steps[step];
    return own.kind === "input" ? this.form.results.length + own.slot : undefined;
  }

  /** The numbers of a split's first element, and of the one after its last. */
  rangeOf(split: Expression): [start: Expression, end: Expression] {
    const start = local(split.mul(this.#span));
    return [start, local(start.add(this.#span).min(this.count))];
  }

  /** Where a split leaves one field of a result's state. Those of the next results follow it. */
  stateAt(field: number, split: Expression, result: Expression): Expression {
    const line = this.splits.mul(field).add(split), { bytes } = DTYPES[this.phases[0].dtypes[field]];
    return this.#states!.add(line.mul(this.results).mul(8)).add(result.mul(bytes));
  }

  /** Doubts raise the flag. With a `tail`, only the lanes before it hold a state. */
  finish(phase: Phase, state: readonly Vector[], tail?: Tail): Vector[] {
    const { lanes, k } = this, doubts = phase.doubts(lanes, state);
    if (doubts) {
      const counted = tail ? lanes.apply("and", [doubts, lanes.first(tail.left)]) : doubts;
      rarely(lanes.any(counted), () => k.raiseFlag());
    }
    return phase.finish(this.lanes, state, this.lanes.splat("uint32", this.count, this.k.entry));
  }
}
