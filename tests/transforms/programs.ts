// Random tensor programs, as data that can be run on any device, fused or not.
import { type DType, DTYPE_NAMES, DTYPES, isFloat, isHalf } from "../../dispatch/dtype.ts";
import { sizeOf } from "../../dispatch/layout.ts";
import * as tenon from "../../mod.ts";
import type { Scalar, Tensor } from "../../mod.ts";
import { viewOf } from "../../ops/core/tensor.ts";
import { hostBeside } from "../support/backends.ts";
import { Random } from "../support/random.ts";

interface Input {
  readonly dtype: DType;
  readonly shape: number[];
  readonly bytes: Uint8Array;
  /** A 0-d CPU tensor, whatever the device. */
  readonly guest: boolean;
}

/** An earlier value, by its number. The inputs come first. */
interface Earlier {
  readonly value: number;
}

interface Step {
  readonly op: string;
  readonly operands: readonly (Earlier | Scalar)[];
  readonly rest: readonly unknown[];
}

export interface Program {
  readonly inputs: readonly Input[];
  readonly steps: readonly Step[];
  readonly outputs: readonly number[];
  /** For each output, whether its bits are the same on every device. */
  readonly exact: readonly boolean[];
}

const words = (text: string): string[] => text.split(/\s+/);
const UNARY = words("neg abs square sign floor round isNaN sqrt reciprocal bitwiseNot logicalNot");
const BINARY = words(`add add sub sub mul mul div floorDivide remainder maximum minimum copysign lt ge eq ne
  bitwiseXor leftShift logicalAnd`);
const MATH = words("exp log tanh sigmoid");
const REDUCTIONS = words("sum sum mean max max min argmax argmin any countNonzero prod");
const SPECS = [":", ":", "::-1", "1:", ":-1", "::2", "-2::-2", 0, -1, null, "1:2"];
/** Each is the same in every float dtype that a tensor beside it may have. */
const SCALARS = [0, -0, 1, -1, 2, 3, 7, 100, 0.5, -2.25, 5n, true, NaN, Infinity];
const MAX_SIZE = 4096;

function apply({ op, operands, rest }: Step, values: readonly Tensor[]): Tensor {
  const call = (tenon as unknown as Record<string, (...args: unknown[]) => Tensor>)[op];
  return call(...operands.map((arg) => typeof arg === "object" ? values[arg.value] : arg), ...rest);
}

export function makeInputs({ inputs }: Pick<Program, "inputs">, device: string): Tensor[] {
  return inputs.map(({ bytes, dtype, shape, guest }) =>
    tenon.fromBytes(bytes, { dtype, shape, device: guest ? hostBeside(device) : device })
  );
}

export function runProgram({ steps, outputs }: Program, inputs: readonly Tensor[]): Tensor[] {
  const values = [...inputs];
  for (const step of steps) values.push(apply(step, values));
  return outputs.map((value) => values[value]);
}

/** What `half: "wide"` stands for: the program in float32, with its outputs rounded once. */
export function runInFloat32(
  program: Program,
  inputs: readonly Tensor[],
  dtypes: readonly DType[],
): Tensor[] {
  const wide = (dtype: DType): DType => isHalf(dtype) ? "float32" : dtype;
  const steps = program.steps.map((step) =>
    step.op === "astype" ? { ...step, rest: [wide(step.rest[0] as DType)] } : step
  );
  return runProgram({ ...program, steps }, inputs.map((t) => t.astype(wide(t.dtype))))
    .map((t, i) => t.astype(dtypes[i]));
}

export function showProgram({ inputs, steps, outputs }: Program): string {
  const lines = inputs.map(({ dtype, shape, guest }) => `${dtype}[${shape}]${guest ? " on cpu" : ""}`);
  for (const { op, operands, rest } of steps) {
    const args = operands.map((arg) => typeof arg === "object" ? `v${arg.value}` : `${arg}`);
    lines.push(`${op}(${[...args, ...rest.map((arg) => JSON.stringify(arg))].join(", ")})`);
  }
  return [...lines.map((line, i) => `v${i} = ${line}`), `return ${outputs.map((i) => `v${i}`)}`].join("\n");
}

/** Small values, so that results stay telling after many ops, and now and then any bits at all. */
function drawBytes(random: Random, dtype: DType, size: number): Uint8Array {
  const width = DTYPES[dtype].bytes;
  const small = Float64Array.from({ length: size }, () => (random.fraction() - 0.4) * 20);
  const { storage } = viewOf(tenon.tensor(small, { device: "reference" }).astype(dtype));
  const bytes = storage.backend.readNow!(storage.memory, 0, size * width);
  for (let at = 0; at < bytes.length; at += width) {
    if (!random.oneIn(dtype === "bool" ? 2 : 24)) continue;
    for (let i = 0; i < width; i++) bytes[at + i] = dtype === "bool" ? 0 : random.word();
  }
  return bytes;
}

/** Grows a program by running it on the reference, which tells the shapes and refuses what is not defined. */
class Builder {
  readonly inputs: Input[] = [];
  readonly steps: Step[] = [];
  readonly values: Tensor[];
  readonly exact: boolean[];

  constructor(readonly random: Random, readonly dtypes: readonly DType[]) {
    const draw = (): number => random.oneIn(40) ? 0 : random.pick([1, 2, 3, 4, 4, 6, 8, 13, 16]);
    const full = Array.from({ length: random.pick([1, 2, 2, 2, 3, 3]) }, draw);
    if (full.length < 3 && random.oneIn(6)) full[full.length - 1] = random.pick([96, 250]);
    for (let i = 0, count = random.between(1, 6); i < count; i++) {
      const guest = i > 0 && random.oneIn(6), dtype = random.pick(dtypes);
      const partial = full.slice(random.between(0, full.length)).map((n) => random.oneIn(3) ? 1 : n);
      const shape = guest ? [] : i === 0 || random.oneIn(2) ? full : partial;
      this.inputs.push({ dtype, shape, guest, bytes: drawBytes(random, dtype, sizeOf(shape)) });
    }
    this.values = makeInputs(this, "reference");
    this.exact = this.values.map(() => true);
    this.#onHost = this.inputs.map(({ guest }) => guest);
  }

  readonly #onHost: boolean[];

  #add(op: string, operands: Step["operands"], ...rest: unknown[]): Earlier {
    const step = { op, operands, rest }, result = apply(step, this.values);
    const sources = operands.filter((arg) => typeof arg === "object").map(({ value }) => value);
    const onHost = sources.every((value) => this.#onHost[value]);
    if (result.size > MAX_SIZE || (onHost && result.ndim > 0)) throw new RangeError("Cannot run that step");
    this.steps.push(step);
    this.#onHost.push(onHost);
    this.exact.push(!MATH.includes(op) && op !== "mean" && sources.every((value) => this.exact[value]));
    return { value: this.values.push(result) - 1 };
  }

  #earlier(): Earlier {
    const { random } = this, last = this.values.length - 1;
    return { value: random.between(random.oneIn(2) ? 0 : Math.max(0, last - 1), last) };
  }

  #operand(): Earlier | Scalar {
    return this.random.oneIn(4) ? this.random.pick(SCALARS) : this.#earlier();
  }

  #shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.random.between(0, left.length - 1), 1)[0]);
  }

  #view(x: Earlier): Earlier {
    const { random } = this, { shape } = this.values[x.value], cut = random.between(0, shape.length);
    return random.pick([
      () => this.#add("transpose", [x], this.#shuffled([...shape.keys()])),
      () => this.#add("slice", [x], ...shape.map(() => random.pick(SPECS))),
      () => this.#add("slice", [x], ...shape.map(() => random.pick([":", "::-1"]))),
      () => this.#add("reshape", [x], this.#shuffled(shape)),
      () => this.#add("reshape", [x], [sizeOf(shape.slice(0, cut)), sizeOf(shape.slice(cut))]),
      () => this.#add("reshape", [this.#add("transpose", [x])], shape),
      () => this.#add("reshape", [x], random.pick([[-1], [2, -1], [-1, 3], [-1, 2, 2]])),
      () => this.#add("broadcastTo", [x], [random.between(1, 3), ...shape.map((n) => n === 1 ? 4 : n)]),
    ])();
  }

  #reduce(x: Earlier, keepdims: boolean): Earlier {
    const { random } = this, op = random.pick(REDUCTIONS), { ndim, dtype } = this.values[x.value];
    const some = [...Array(ndim).keys()].filter(() => random.oneIn(2));
    const axis = random.pick([-1, -1, -1, 0, undefined, op.startsWith("arg") ? 1 : some]);
    // Small whole numbers have one sum in any order. A float product has no such case.
    if (op === "mean" || (isFloat(dtype) && (op === "sum" || op === "prod"))) {
      x = this.#add("astype", [x], "int8");
      if (op !== "prod" && isFloat(dtype)) x = this.#add("astype", [x], dtype);
    }
    return this.#add(op, [x], { axis, keepdims });
  }

  grow(): void {
    const { random } = this, x = this.#earlier();
    const binary = (other: Earlier | Scalar): Earlier =>
      this.#add(random.pick(BINARY), this.#shuffled([x, other]));
    try {
      random.pick([
        () => this.#add(random.pick(random.oneIn(4) ? MATH : UNARY), [x]),
        () => binary(this.#operand()),
        () => binary(this.#operand()),
        () => binary(this.#operand()),
        () => this.#add("where", [this.#add("gt", [x, 1]), this.#earlier(), this.#operand()]),
        () => this.#add("astype", [x], random.pick(this.dtypes)),
        () => this.#view(x),
        () => binary(this.#view(x)),
        () => this.#reduce(x, random.oneIn(2)),
        () => binary(this.#reduce(x, !random.oneIn(5))),
      ])();
    } catch (error) {
      if (!(error as Error).message.startsWith("Cannot run")) throw error;
    }
  }
}

/** A program of at least `length` steps, whose inputs and casts have some of `dtypes`. */
export function drawProgram(seed: number, length: number, dtypes: readonly DType[] = DTYPE_NAMES): Program {
  return tenon.scope(() => {
    const random = new Random(seed), builder = new Builder(random, [1, 2, 3].map(() => random.pick(dtypes)));
    while (builder.steps.length < length) builder.grow();
    const { inputs, steps, values } = builder, read = new Set<number>();
    for (const { operands } of steps) {
      for (const arg of operands) if (typeof arg === "object") read.add(arg.value);
    }
    const outputs = [...values.keys()].filter((i) =>
      i === values.length - 1 || (read.has(i) || i < inputs.length ? random.oneIn(10) : !random.oneIn(4))
    );
    return { inputs, steps, outputs, exact: outputs.map((i) => builder.exact[i]) };
  });
}
