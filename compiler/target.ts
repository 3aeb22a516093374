// What fusion needs to know of a backend: what fuses, what fits one kernel, what it costs, and how to run it.
import type { Layout, Shape } from "../dispatch/layout.ts";
import type { View } from "../dispatch/view.ts";
import type { Reducer } from "./folds.ts";
import type { Cost } from "./ir/measure.ts";
import type { Program, Rule, Step, Term } from "./program.ts";

/** The elements that a kernel goes over, and the axes along which it reduces them. */
export interface Domain {
  readonly shape: Shape;
  readonly axes: readonly number[];
}

/** `usual` for about an exponential: work that is worth a kernel of its own. */
export const COSTLY_WORK = 32;

/** What a kernel in the making would ask of the target. Its cost is that of all its ops. */
export interface Demand extends Cost {
  readonly shape: Shape;
  /** A kernel without reductions has none. */
  readonly axes: readonly number[] | undefined;
  /** How often it goes over its elements. */
  readonly passes: number;
  /** How many loads and ops it has. */
  readonly items: number;
  /** What it loads and stores, and the width of each one's elements. */
  readonly operands: readonly { readonly layout: Layout; readonly bytes: number }[];
}

/** Stores each of `results` in its output. The outputs have one shape, and the program has no reduction. */
export interface Job<Own extends View = View> {
  readonly program: Program;
  readonly inputs: readonly Own[];
  readonly results: readonly Term[];
  readonly outputs: readonly Own[];
}

/** Elementwise work on an op's results, which in row-major order are the elements of its views' shape. */
export interface Epilogue<Own extends View = View> {
  readonly inputs: readonly Own[];
  readonly outputs: readonly Own[];
  /** Adds the work to a program, whose next inputs are `inputs`. It gives what each output stores. */
  append(program: Program, result: Term): Term[];
}

/** A call of the stub `gather`, and the shape of its result. */
export interface Take<Own extends View = View> {
  readonly source: Own;
  readonly indices: Own;
  readonly axis: number;
  readonly shape: Shape;
}

export interface Target {
  /** The rule of each elementwise stub: the compiler's, or one that suits the target better. */
  readonly rules: Readonly<Record<string, Rule>>;
  /** The same for each reduction stub. */
  readonly reducers: Readonly<Record<string, Reducer>>;
  /** Quicker ways to do the nodes whose arithmetic is `guarding`. */
  readonly guards?: { readonly mean: Reducer; readonly mul: Rule };
  /** Whether a kernel can go over the rows of a reduction's input more than once, and do well by it. */
  canRevisit(input: Layout, domain: Domain): boolean;
  /** Of the lowered code for one element. */
  costOf(steps: readonly Step[]): Cost;
  fits(demand: Demand): boolean;
  /**
   * Stores each of `results` in its output. All views have one shape, which is the domain's if the program has
   * reductions. An output with one value for each of their results has no stride on the reduced axes.
   */
  run(
    program: Program,
    inputs: readonly View[],
    results: readonly Term[],
    outputs: readonly View[],
    domain: Domain | undefined,
  ): void;
  /** A smaller kernel is not cut into a job for each part of an assembly. */
  readonly minPieced: number;
  /** Runs jobs that write no element twice and read nothing that they write, in fewer launches. */
  runTogether?(jobs: readonly Job[]): void;
  /**
   * For a target whose kernels can pick the elements of a take as they load them. `fits` may refuse what would not
   * pay. Where `run` gives false, the take and the kernel run one after the other.
   */
  readonly takes?: {
    fits(demand: Demand, taken: Shape): boolean;
    run(take: Take, epilogue: Epilogue): boolean;
  };
  /**
   * For a target that can run a kernel within the matrix product before it. The product keeps its bits, and the
   * epilogue's views have its shape.
   */
  readonly products?: { fits(demand: Demand): boolean; run(a: View, b: View, epilogue: Epilogue): void };
}
