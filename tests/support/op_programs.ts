// Random programs of all the synchronous ops, each built around one of them, for the tests of transforms.
import { type DType, DTYPE_NAMES, isFloat, isSigned, RANGES } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import { type Scalar, scope, type Shape, type Tensor, tensor } from "../../mod.ts";
import { findTensors } from "../../ops/core/ownership.ts";
import { viewOf } from "../../ops/core/tensor.ts";
import { drawArguments, type OpName, type Supply } from "./op_calls.ts";
import { callOp, OP_TABLE } from "./op_table.ts";
import { Random } from "./random.ts";
import { INTEGERS } from "./values.ts";

export interface Input {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: Shape;
  /** Those that the program was built on. */
  readonly values: readonly number[];
  /** Others that it takes. */
  readonly draw: (random: Random) => number[];
}

export interface Step {
  readonly op: OpName;
  /** A name such as "$3" stands for that value. */
  readonly args: readonly unknown[];
  readonly results: readonly string[];
}

export interface Program {
  readonly inputs: readonly Input[];
  readonly steps: readonly Step[];
  readonly outputs: readonly string[];
}

/** What a property asks of its programs. */
export interface Recipe {
  readonly dtypes: readonly DType[];
  /** The ops of the steps before and after the central one, and how many there may be on each side. */
  readonly ops: readonly OpName[];
  readonly reach: number;
  /** How the elements of a new input are drawn. */
  elements(random: Random, dtype: DType): (random: Random) => number;
  accepts?(op: OpName, args: unknown[], random: Random): boolean;
  /** Whether later steps may read a result. */
  continues(op: OpName, result: Tensor): boolean;
}

const MAX_SIZE = 200, MAX_RANK = 4, ATTEMPTS = 2000;

/** The elements of a tensor on the reference, at once. */
export function numbersOf(t: Tensor): number[] {
  const { storage, offset } = viewOf(t.astype("float64", { copy: true }).flatten());
  const bytes = t.size > 0 ? storage.backend.readNow!(storage.memory, 8 * offset, 8 * t.size) : [];
  return [...new Float64Array(Uint8Array.from(bytes).buffer)];
}

/** Floats are rounded, and integers clamped. */
export function fromNumbers(values: readonly number[], shape: Shape, dtype: DType, device: string): Tensor {
  const fitted = (value: number): Scalar => {
    if (isFloat(dtype)) return value;
    const [low, high] = RANGES[dtype];
    return dtype === "bool" ? value !== 0 : value < low ? low : value > high ? high : BigInt(value);
  };
  return tensor(values.map(fitted), { dtype, device }).reshape(shape);
}

/** A copy of nested lists and options, with the other values replaced. */
export function mapArguments(args: readonly unknown[], replace: (value: unknown) => unknown): unknown[] {
  const visit = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map(visit)
      : value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, visit(part)]))
      : replace(value);
  return args.map(visit);
}

/** Every value of the program, by name. */
export function traceProgram({ inputs, steps }: Program, given: readonly Tensor[]): Map<unknown, Tensor> {
  const values = new Map<unknown, Tensor>(inputs.map(({ name }, i) => [name, given[i]]));
  for (const { op, args, results } of steps) {
    resultsOf(op, mapArguments(args, (arg) => values.get(arg) ?? arg)).forEach((t, i) =>
      values.set(results[i], t)
    );
  }
  return values;
}

export function resultsOf(op: OpName, args: readonly unknown[]): Tensor[] {
  return findTensors(callOp(op, ...args));
}

export function outputsOf(program: Program, given: readonly Tensor[]): Tensor[] {
  const values = traceProgram(program, given);
  return program.outputs.map((name) => values.get(name)!);
}

export function inputsOf({ inputs }: Program, device: string): Tensor[] {
  return inputs.map(({ values, shape, dtype }) => fromNumbers(values, shape, dtype, device));
}

export function listProgram({ inputs, steps, outputs }: Program): string {
  const show = (arg: unknown): string => Deno.inspect(arg, { breakLength: Infinity, compact: true });
  return [
    ...inputs.map(({ name, dtype, shape, values }) => `${name} = ${dtype}[${shape}] ${values.slice(0, 12)}`),
    ...steps.map(({ op, args, results }) => `${results} = ${op}(${args.map(show).join(", ")})`),
    `return ${outputs}`,
  ].join("\n").replaceAll(/"(\$\d+)"/g, "$1");
}

class Refusal extends Error {}

/** Grows a program by running it on the reference, which tells the shapes and refuses what is not defined. */
class Builder implements Supply {
  readonly inputs: Input[] = [];
  readonly steps: Step[] = [];
  readonly #names = new Map<unknown, string>();
  /** The values that a step may read. */
  readonly #pool: Tensor[] = [];

  constructor(readonly random: Random, readonly recipe: Recipe) {}

  length(): number {
    return this.random.oneIn(30) ? 0 : this.random.pick([1, 2, 2, 3, 3, 4, 5]);
  }

  dtype(): DType {
    return this.random.pick(this.recipe.dtypes);
  }

  scalar(dtype: DType): number | boolean {
    if (dtype === "bool") return this.random.oneIn(2);
    return this.random.pick(isFloat(dtype) ? [0, 1, -1, 2, 3, 0.5, 0.75, -1.25] : [0, 1, 2, 3]);
  }

  #name(t: Tensor): string {
    if (!this.#names.has(t)) this.#names.set(t, `$${this.#names.size}`);
    return this.#names.get(t)!;
  }

  #input(shape: Shape, dtype: DType, draw: Input["draw"]): Tensor {
    if (sizeOf(shape) > MAX_SIZE) throw new Refusal();
    const t = fromNumbers(draw(this.random), shape, dtype, "reference");
    this.inputs.push({ name: this.#name(t), dtype, shape, values: numbersOf(t), draw });
    return t;
  }

  #fresh(shape: Shape, dtype: DType): Tensor {
    const element = this.recipe.elements(this.random, dtype);
    const t = this.#input(
      shape,
      dtype,
      (random) => Array.from({ length: sizeOf(shape) }, () => element(random)),
    );
    this.#pool.push(t);
    return t;
  }

  operand(shape: Shape): Tensor {
    const earlier = this.#pool.filter((t) => `${t.shape}` === `${shape}`);
    return earlier.length > 0 && this.random.oneIn(3)
      ? this.random.pick(earlier)
      : this.#fresh(shape, this.dtype());
  }

  indices(shape: Shape, low: number, end: number): Tensor {
    const dtype = this.random.pick(INTEGERS), least = isSigned(dtype) ? Math.max(low, -128) : 0;
    const index = (random: Random): number => random.between(least, Math.min(end, 128) - 1);
    if (end === 0 && sizeOf(shape) > 0) throw new Refusal();
    return this.#input(shape, dtype, (random) => Array.from({ length: sizeOf(shape) }, () => index(random)));
  }

  sorted(dtype: DType): Tensor {
    const length = this.length() + this.length(), element = this.recipe.elements(this.random, dtype);
    return this.#input([length], dtype, (random) => {
      const values = Array.from({ length }, () => element(random));
      return scope(() => numbersOf(fromNumbers(values, [length], dtype, "reference").sort()));
    });
  }

  call(op: OpName, ...args: unknown[]): Tensor {
    const results = resultsOf(op, args), { recipe } = this;
    const fits = results.length > 0 && results.every((t) => t.size <= MAX_SIZE && t.ndim <= MAX_RANK);
    if (!fits || recipe.accepts?.(op, args, this.random) === false) throw new Refusal();
    this.steps.push({
      op,
      args: mapArguments(args, (arg) => this.#names.get(arg) ?? arg),
      results: results.map((t) => this.#name(t)),
    });
    this.#pool.push(...results.filter((t) => recipe.continues(op, t)));
    return results[0];
  }

  /** Adds a step, on a new input if the earlier values do not suit it. False if nothing does. */
  grow(op: OpName, attempts: number): boolean {
    const { random } = this,
      lists = [this.inputs, this.steps, this.#pool],
      before = lists.map((list) => list.length);
    for (let attempt = 0; attempt < attempts; attempt++) {
      try {
        const x = this.#pool.length === 0 || attempt > 3
          ? this.#fresh(
            Array.from({ length: random.pick([0, 1, 1, 1, 2, 2, 2, 3, 3]) }, () => this.length()),
            this.dtype(),
          )
          : random.pick(this.#pool.slice(random.oneIn(3) ? 0 : -1));
        this.call(op, ...drawArguments(op, x, this));
        return true;
      } catch (error) {
        if (!(error instanceof Refusal || (error as Error).message.startsWith("Cannot run"))) throw error;
        lists.forEach((list, i) => list.length = before[i]);
      }
    }
    return false;
  }
}

/** A program with a step of `op`. It returns that step's first and last result, and most of those that no step reads. */
export function drawProgramAround(op: OpName, seed: number, recipe: Recipe): Program {
  return scope(() => {
    const random = new Random(seed), builder = new Builder(random, recipe), { inputs, steps } = builder;
    const wander = (): void => {
      for (let left = random.between(0, recipe.reach); left > 0; left--) {
        builder.grow(random.pick(recipe.ops), 4);
      }
    };
    wander();
    if (!builder.grow(op, ATTEMPTS)) throw new Error(`found no call of ${op} in ${recipe.dtypes}`);
    const { results: made } = steps.at(-1)!, central = [made[0], made.at(-1)];
    wander();
    const read = new Set<unknown>();
    for (const { args } of steps) mapArguments(args, (arg) => read.add(arg));
    const outputs = steps.flatMap(({ results }) => results)
      .filter((name) => central.includes(name) || !(read.has(name) || random.oneIn(8)));
    return { inputs, steps, outputs };
  });
}

/** The dtypes of which `op` takes tensors. */
export function dtypesOf(op: OpName): readonly DType[] {
  const row = OP_TABLE.find((row) => row.name === op && !row.family);
  return row?.dtypes ??
    DTYPE_NAMES.filter((dtype) => dtype !== "bool" || !["divmod", "positive"].includes(op));
}
