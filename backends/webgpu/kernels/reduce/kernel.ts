// The kernel that runs a program with reductions in it. Formulas before a reduction join its loads, and
// those after it run under its predicate or, in a resident kernel, on a further pass over the row.
// A resident kernel has one round, and keeps the values that later passes need in registers.
import { forRange, repeat, when } from "../../../../compiler/ir/control.ts";
import { localArray, type Memory } from "../../../../compiler/ir/memory.ts";
import type { Grid } from "../../../../compiler/ir/nodes.ts";
import { collect, constant, emit, Value } from "../../../../compiler/ir/value.ts";
import { defineKernel, type KernelBuilder, type Launcher } from "../define.ts";
import { describeSteps, evaluator } from "../../../../compiler/program.ts";
import { foldOf, perResultSteps, phasesOf } from "../../../../compiler/phases.ts";
import type { ReduceArgs, ReduceForm } from "./form.ts";
import { Frame, type Port, type Slot, type Stretch } from "./frame.ts";

/** Gives the value of a step. */
type ValueOf = (step: number) => Value;

type EachElement = (visit: (slot: Slot, valueOf: ValueOf) => void) => void;

type Round = (round: Value, visit: (stretch: Stretch, eachElement: EachElement) => void) => void;

class ReduceBuilder {
  readonly #frame: Frame;
  readonly #perResult: boolean[];
  readonly #ports = new Map<number, Port>();
  /** How to get a step that has been computed for each of the thread's results. */
  readonly #known = new Map<number, (own: Value) => Value>();
  /** The steps that an earlier pass computed for each of the thread's elements. */
  readonly #held = new Map<number, Memory>();
  /** For each pass still to come, the steps that it wants for each element. */
  readonly #passes: number[][];
  readonly #count: Value;
  readonly #firstIndex: Value;

  constructor(readonly k: KernelBuilder<ReduceArgs>, readonly form: ReduceForm) {
    const frame = this.#frame = new Frame(k, form);
    this.#perResult = perResultSteps(form.steps, (input) => form.inputs[input] === "perResult");
    const reduced = phasesOf(form.steps).map((phase) => phase.map((step) => form.steps[step].args[0]));
    this.#passes = [...reduced, form.results.filter((_, i) => form.outputs[i] !== "perResult")];
    this.#count = k.index("count", (args) => args.count);
    this.#firstIndex = k.index("firstIndex", (args) => args.firstIndex);
    form.steps.forEach((step, i) => {
      if (step.kind === "scalar") {
        const scalar = k.uniform("scalar", step.dtype, (args) => args.scalars[step.slot]);
        this.#known.set(i, () => scalar);
      } else if (step.kind === "input") {
        const port = frame.port("input", step.slot, step.dtype);
        if (this.#perResult[i]) this.#known.set(i, (own) => port.buffer.load(frame.atResult(port, own)));
        else this.#ports.set(i, port);
      }
    });
  }

  build(): void {
    const frame = this.#frame, { steps, results, resident, alone } = this.form;
    const outputs = results.map((step, i) => ({ step, port: frame.port("output", i, steps[step].dtype) }));
    const predicate = phasesOf(steps).map((phase) =>
      this.#reduce(phase, resident || alone ? undefined : this.#grid())
    )
      .at(-1)!;

    const perResult = outputs.filter(({ port }) => port.movement === "perResult");
    when(
      predicate,
      () =>
        this.#eachResult((own, valueOf) =>
          when(frame.result.add(own).lt(frame.results), () => {
            for (const { step, port } of perResult) {
              port.buffer.store(frame.atResult(port, own), valueOf(step));
            }
          })
        ),
    );
    const perElement = outputs.filter(({ port }) => port.movement !== "perResult");
    if (perElement.length > 0) this.#storeElements(perElement);
  }

  #grid(): Grid {
    const { k } = this, { result, results, split } = this.#frame;
    const work = k.output("work", "uint32", (args) => args.work!).place;
    return {
      work,
      result,
      results,
      split,
      role: k.index("role", (a) => a.role),
      splits: k.index("splits", (a) => a.partials),
    };
  }

  #eachResult(visit: (own: Value, valueOf: ValueOf) => void): void {
    repeat(
      this.#frame.ownResults,
      (own) => visit(own, evaluator(this.form.steps, (step) => this.#known.get(step)?.(own))),
      { compact: this.form.alone === undefined },
    );
  }

  /** `wanted`, and the steps that they are computed from, back to those that are at hand or per result. */
  #needs(wanted: readonly number[], isAtHand: (step: number) => boolean): Set<number> {
    const needed = new Set(wanted);
    for (const step of needed) {
      if (!this.#perResult[step] && !isAtHand(step)) {
        this.form.steps[step].args.forEach((arg) => needed.add(arg));
      }
    }
    return needed;
  }

  /** Computes whatever the next pass needs that is the same for a whole result, and returns the code of one round. */
  #nextPass(): Round {
    const frame = this.#frame, { steps, runs, lanes } = this.form, held = new Map(this.#held);
    const needed = this.#needs(this.#passes.shift()!, (step) => held.has(step));

    const hoisted = [...needed].filter((step) => this.#perResult[step] && steps[step].kind !== "scalar");
    const arrays = hoisted.map((step) => localArray(steps[step].dtype, frame.ownResults, "perResult"));
    if (hoisted.length > 0) {
      this.#eachResult((own, valueOf) => hoisted.forEach((step, i) => arrays[i].store(own, valueOf(step))));
    }
    hoisted.forEach((step, i) => this.#known.set(step, (own) => arrays[i].load(own)));

    const isNew = (step: number): boolean => needed.has(step) && !held.has(step) && !this.#perResult[step];
    const kept = [...this.#needs(this.#passes.flat(), (step) => needed.has(step) || held.has(step))].filter(
      isNew,
    );
    for (const step of kept) this.#held.set(step, localArray(steps[step].dtype, runs * lanes, "held"));

    const inputs = [...this.#ports].filter(([step]) => isNew(step));
    return (round, visitRun) =>
      when(frame.result.lt(frame.results), () => {
        const loaded = new Map(inputs.map(([step, port]) => [step, frame.load(port, round)]));
        const visitSlot = (slot: Slot, visit: (slot: Slot, valueOf: ValueOf) => void): void => {
          const at = slot.run.mul(lanes).add(slot.lane);
          const valueOf = evaluator(
            steps,
            (step) =>
              loaded.get(step)?.(slot) ?? held.get(step)?.load(at) ?? this.#known.get(step)?.(slot.own),
          );
          visit(slot, valueOf);
          for (const step of kept) this.#held.get(step)!.store(at, valueOf(step));
        };
        frame.eachRun(
          round,
          (stretch) => visitRun(stretch, (visit) => stretch.eachSlot((slot) => visitSlot(slot, visit))),
        );
      });
  }

  /** Runs the reduce steps of one phase together, and returns the predicate. */
  #reduce(phase: readonly number[], grid: Grid | undefined): Value {
    const frame = this.#frame,
      { steps, resident, small, alone } = this.form,
      isShallow = resident || alone === "once";
    const folds = phase.map((step) => foldOf(steps, step)).map((fold) => isShallow && fold.shallow || fold);
    const elements = phase.map((step) => steps[step].args[0]);
    const runRound = this.#nextPass();
    const newStates = (name: string): Memory[][] =>
      folds.map(({ identity }) => identity.map(({ type }) => localArray(type, frame.ownResults, name)));
    const [total, partial] = ["total", "partial"].map(newStates);
    const read = (state: Memory[], own: Value): Value[] => state.map((field) => field.load(own));
    const write = (state: Memory[], own: Value, values: readonly Value[]): void =>
      state.forEach((field, i) => field.store(own, values[i]));
    const update = (state: Memory[], own: Value, next: (now: Value[]) => Value[], only?: Value): void => {
      const before = read(state, own), after = next(before);
      write(
        state,
        own,
        after.map((field, i) => !only || field === before[i] ? field : only.select(field, before[i])),
      );
    };

    const foldInto = (states: Memory[][], eachElement: EachElement): void =>
      eachElement(({ own, index, exists }, valueOf) =>
        folds.forEach((fold, i) =>
          update(
            states[i],
            own,
            (now) => fold.step(now, valueOf(elements[i]), index.add(this.#firstIndex)),
            exists,
          )
        )
      );
    // Folding each run apart keeps a resident kernel's folds shallow, and drops a run past the end in one select.
    const foldApart = ({ exists }: Stretch, eachElement: EachElement): void => {
      const states = newStates("run"), own = constant("uint32", 0);
      folds.forEach(({ identity }, i) => write(states[i], own, identity));
      foldInto(states, eachElement);
      folds.forEach((fold, i) =>
        update(partial[i], own, (now) => fold.merge(now, read(states[i], own)), exists)
      );
    };

    const foldRound = (round: Value, states: Memory[][]): void =>
      runRound(round, resident ? foldApart : (_, eachElement) => foldInto(states, eachElement));
    const merge = (own: Value): void =>
      folds.forEach((fold, i) =>
        write(total[i], own, fold.merge(read(total[i], own), read(partial[i], own)))
      );
    const clear = (states: Memory[][]): void =>
      repeat(frame.ownResults, (own) => folds.forEach(({ identity }, i) => write(states[i], own, identity)));
    phase.forEach((step, i) =>
      this.#known.set(
        step,
        (own) => folds[i].finish(read(total[i], own), this.#count).cast(steps[step].dtype),
      )
    );

    if (alone) {
      clear(total);
      if (alone === "once") foldRound(constant("uint32", 0), total);
      else {
        forRange(0, frame.rounds, 1, (round) => {
          clear(partial);
          foldRound(round, partial);
          repeat(frame.ownResults, merge);
        });
      }
      return constant("bool", true);
    }
    const index = new Value("uint32"), lane = new Value("uint32"), result = new Value("bool");
    emit({
      kind: "reduce",
      args: [frame.rounds, frame.firstMask, frame.endMask],
      identity: folds.flatMap(({ identity }) => identity),
      total: total.flat().map(({ place }) => place),
      partial: partial.flat().map(({ place }) => place),
      index,
      body: collect(() => foldRound(index, partial)),
      lane,
      merge: collect(() => merge(lane)),
      grid,
      // The other kernels spend their time in the rounds.
      compact: !resident || small,
      result,
    });
    return result;
  }

  #storeElements(outputs: readonly { step: number; port: Port }[]): void {
    const frame = this.#frame, { lanes } = this.form, runRound = this.#nextPass();
    const vectors = outputs.map(({ port }) =>
      port.movement === "vectors" ? localArray(port.buffer.type, lanes, "stored") : undefined
    );
    runRound(constant("uint32", 0), (stretch, eachElement) => {
      eachElement(({ lane, index, exists = stretch.exists }, valueOf) =>
        outputs.forEach(({ step, port }, i) => {
          const value = valueOf(step);
          if (vectors[i]) vectors[i].store(lane, value);
          else when(exists, () => port.buffer.store(frame.atElement(port, index), value));
        })
      );
      when(
        stretch.exists,
        () =>
          outputs.forEach(({ port }, i) =>
            vectors[i] && port.buffer.storeVector(frame.atElement(port, stretch.first).div(lanes), vectors[i])
          ),
      );
    });
  }
}

export const launchReduce: Launcher<ReduceForm, ReduceArgs> = defineKernel({
  name: ({ steps, columns }) => `${describeSteps(steps)}_${columns ? "columns" : "rows"}`,
  key: (f) =>
    `${f.key}${f.results} ${f.columns} ${f.small} ${f.wholeRuns} ${f.alone} ${f.runs} ${f.threads} ` +
    `${f.keptRank} ${f.reducedRank} ${f.inputs} ${f.outputs}`,
  build: (k, form) => new ReduceBuilder(k, form).build(),
});
