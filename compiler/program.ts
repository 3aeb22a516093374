// A program is the arithmetic that a kernel does for one element. An eager op is a program of one formula.
import type { DType } from "../dispatch/dtype.ts";
import type { ScalarOperand } from "../dispatch/scalar.ts";
import { assert } from "../dispatch/errors.ts";
import { listKey } from "../dispatch/keys.ts";
import type { Operand, View } from "../dispatch/view.ts";
import type { Value } from "./ir/value.ts";
import type { Reducer } from "./folds.ts";

/** The IR expression of one op. */
export interface Formula {
  /** It stands for `build` in cache keys, so each formula has its own. */
  readonly name: string;
  build(args: Value[], result: DType): Value;
}

/** A value of a program, by its place among the steps. */
export interface Term {
  readonly kind: "term";
  readonly dtype: DType;
  readonly step: number;
}

export type Argument = Term | ScalarOperand;

/** A step's arguments are earlier steps. */
export type Step =
  & { readonly dtype: DType; readonly args: readonly number[] }
  & (
    | { readonly kind: "input" | "scalar"; readonly slot: number }
    | { readonly kind: "formula"; readonly formula: Formula }
    | { readonly kind: "reduce"; readonly reducer: Reducer }
  );

/** Adds an op to a program. It may prepare scalars on the host, but their values must not choose its formula. */
export type Rule = (program: Program, args: readonly Argument[], result: DType) => Term;

export class Program {
  readonly steps: Step[] = [];
  /** The values of the scalar slots. They are bound at launch, and are no part of the key. */
  readonly scalars: (number | bigint)[] = [];
  /** Equal for programs that differ only in their scalars' values. */
  key = "";
  #inputs = 0;

  #add(step: Step, text: string): Term {
    this.key += `${text}:${step.dtype} `;
    return { kind: "term", dtype: step.dtype, step: this.steps.push(step) - 1 };
  }

  /** The element of the next tensor that the kernel loads. */
  input(dtype: DType): Term {
    return this.#add({ kind: "input", dtype, args: [], slot: this.#inputs++ }, "in");
  }

  /** The arguments that stand for a call's operands, and the views that the kernel then loads. */
  operands<Memory>(operands: readonly Operand<Memory>[]): { args: Argument[]; views: View<Memory>[] } {
    const views: View<Memory>[] = [];
    const args = operands.map((operand) =>
      operand.kind === "scalar" ? operand : (views.push(operand), this.input(operand.dtype))
    );
    return { args, views };
  }

  /** Turns a scalar operand into a uniform. This is how any op gets its forms with a scalar on either side. */
  bind(argument: Argument): Term {
    if (argument.kind === "term") return argument;
    return this.#add(
      { kind: "scalar", dtype: argument.dtype, args: [], slot: this.scalars.push(argument.value) - 1 },
      "bound",
    );
  }

  apply(formula: Formula, operands: readonly Argument[], dtype: DType): Term {
    const args = operands.map((operand) => this.bind(operand).step);
    return this.#add({ kind: "formula", dtype, formula, args }, `${formula.name}(${listKey(args)})`);
  }

  /** The result of folding a term over the kernel's reduced axes. */
  reduce(reducer: Reducer, { step }: Term, dtype: DType): Term {
    return this.#add({ kind: "reduce", dtype, reducer, args: [step] }, `${reducer.name}[${step}]`);
  }

  /** The same program with the sure twin of each reducer that has one. */
  madeSure(): Program {
    const twin = Object.assign(new Program(), { key: `${this.key}sure` });
    twin.scalars.push(...this.scalars);
    for (const step of this.steps) {
      twin.steps.push(
        step.kind === "reduce" ? { ...step, reducer: step.reducer.sure ?? step.reducer } : step,
      );
    }
    return twin;
  }
}

/** Emits each step's formula when its value is first asked for. `given` supplies the values of other steps. */
export function evaluator(
  steps: readonly Step[],
  given: (step: number) => Value | undefined,
): (step: number) => Value {
  const values: Value[] = [];
  function compute(step: Step): Value {
    assert(step.kind === "formula", "a value for each step that is not a formula");
    return step.formula.build(step.args.map(valueOf), step.dtype);
  }
  const valueOf = (step: number): Value => values[step] ??= given(step) ?? compute(steps[step]);
  return valueOf;
}

/** Names a kernel after the ops in it. */
export function describeSteps(steps: readonly Step[]): string {
  const names = steps.flatMap((step) =>
    "formula" in step ? step.formula.name : "reducer" in step ? step.reducer.name : []
  );
  return `${[...new Set(names)].slice(0, 6).join("_") || "copy"}_${steps[0].dtype}`;
}

/** The rule of an op that needs nothing but its formula. */
export function formula(name: string, build: (...args: Value[]) => Value): Rule {
  const own: Formula = { name, build: (args) => build(...args) };
  return (program, args, result) => program.apply(own, args, result);
}
