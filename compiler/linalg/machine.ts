// What the algorithms of linear algebra need from a backend. Each is written once, as matrix products and routines:
// kernels in the IR, whose work a team of threads shares on a GPU and the lanes of one thread on a CPU.
import type { DType } from "../../dispatch/dtype.ts";
import type { Shape } from "../../dispatch/layout.ts";
import { mapValues } from "../../dispatch/tables.ts";
import type { View } from "../../dispatch/view.ts";
import type { Type } from "../ir/nodes.ts";
import type { Arg, Value } from "../ir/value.ts";
import type { Sheet } from "./sheet.ts";

/**
 * Of shape [batch, rows, columns, parts], with one part if it is real and two if complex. A further axis after the
 * batch gives each group of a launch a matrix of its own.
 */
export type Matrix = View;

/** A routine stores only inside `along` and `once`. Elsewhere every thread computes the same, idle ones too. */
export interface Team {
  /** Which of its matrix's groups this is. */
  readonly group: Value;
  /** How many rounds of a thread's loop are worth writing out, so that their loads overlap. A power of two. */
  readonly unrolled: number;
  /** Fast memory, of the size that the launch asks for. */
  readonly tile: Sheet;
  /** Visits indices in any order. Each index always goes to the same thread, which needs no `sync` to see its own stores. */
  along(start: Arg, end: Arg, visit: (index: Value) => void): void;
  /**
   * Shares indices among parts of the team, each of which is the team within `visit`. With a `span` it takes only
   * this group's stretch of that length. If `visit` folds, the range must be the same for all groups.
   */
  across(start: Arg, end: Arg, visit: (index: Value) => void, span?: Value): void;
  once(work: () => void): void;
  /** Merges the terms of a range, and tells every thread. `merge` must give the same bits either way round. */
  fold(start: Arg, end: Arg, identity: Value[], term: (index: Value) => Value[], merge: Merge): Value[];
  /** Tells every thread the first index with the largest size, an unsigned integer. The range is not empty. */
  largest(start: Value, end: Value, type: Type, size: (index: Value) => Value): Value;
  /** Makes the launch's `error` happen. */
  fail(): void;
}

export type Merge = (a: Value[], b: Value[]) => Value[];

/** The first is a matrix, which gives the batch, the dtype and the tile's parts. */
export type Operands = Readonly<Record<string, Matrix | number | undefined>>;

export type Ports<Args> = {
  readonly [Name in keyof Args]: Args[Name] extends number ? Value
    : Args[Name] extends Matrix ? Sheet
    : Sheet | undefined;
};

export interface Routine<Args extends Operands, Form = undefined> {
  readonly name: string;
  readonly writes: readonly (keyof Args)[];
  build(team: Team, ports: Ports<Args>, form: Form): void;
}

export interface Launch {
  /** How many teams work on each matrix. */
  readonly groups?: number;
  /** On a GPU, the threads `along` and `across`: powers of two. Their product is at least 256, or the second is 1. */
  readonly threads: readonly [number, number];
  readonly tile?: readonly [rows: number, columns: number];
  /** About how many multiply-adds a team does. */
  readonly work: number;
  readonly error?: () => Error;
}

/** What a product does to the matrix that takes it. */
export type Update = "set" | "add" | "subtract";

export interface Machine {
  /** The most that a team's tile may take. */
  readonly tileBytes: number;
  /** How many columns are worth eliminating by themselves, so that the rest is gone over less often. */
  readonly blockWidth?: number;
  /** The most that one operand should span. */
  readonly maxBytes: number;
  /** A row-major temporary with any contents. */
  allocate(dtype: DType, shape: Shape): View;
  copy(from: View, to: View): void;
  /** Of real views of shape [...batch, rows, columns], which may be different parts of one storage. */
  multiply(a: View, b: View, into: View, update: Update): void;
  run<Args extends Operands, Form>(
    routine: Routine<Args, Form>,
    form: Form,
    args: Args,
    launch: Launch,
  ): void;
}

export function isMatrix(operand: Operands[string] | string): operand is Matrix {
  return typeof operand === "object";
}

/** For a kernel to be built from: it is cached, and must keep no storage alive. */
export function samplesOf(operands: Operands): Operands {
  return mapValues(operands, (operand) => isMatrix(operand) ? { ...operand, storage: undefined! } : operand);
}

/** Whether neighbours in memory share a row rather than a column. */
export function runsAlongRows({ strides }: Matrix): boolean {
  return Math.abs(strides.at(-2)!) < Math.abs(strides.at(-3)!);
}

/** Differs between launches that need different kernels. `describe` adds what a backend knows of a matrix. */
export function keyOfLaunch(
  { name }: { name: string },
  form: unknown,
  args: Operands,
  { tile }: Launch,
  describe: (matrix: Matrix) => unknown,
): string {
  let key = `${name} ${form} ${tile}`;
  for (const name in args) {
    const operand = args[name];
    if (!isMatrix(operand)) continue;
    key += ` ${name} ${operand.dtype} ${operand.shape.at(-1)} ${runsAlongRows(operand)} ${describe(operand)}`;
  }
  return key;
}
