// The level of a function that is being compiled: it lists every primitive that the function applies.
import { type Arithmetic, currentContext, currentOp } from "../../dispatch/context.ts";
import { typeError } from "../../dispatch/errors.ts";
import type { Recording } from "../../dispatch/graph/recording.ts";
import type { ScalarOperand } from "../../dispatch/scalar.ts";
import { apply, type Input } from "../../ops/core/apply.ts";
import { lowered, raise, withFloor } from "../../ops/core/levels.ts";
import { alias, scoped, withTemporaries } from "../../ops/core/ownership.ts";
import type { Primitive } from "../../ops/core/primitive.ts";
import { freeHandle, isTensor, type Tensor, traceOf, viewOf } from "../../ops/core/tensor.ts";
import { Level } from "../../ops/core/trace.ts";
import { type CustomPrimitive, isCustom } from "../primitive_table.ts";

/** One application of a primitive, and what was in force for it. Its results are numbered from `first` on. */
export interface Line {
  readonly primitive: Primitive<unknown>;
  readonly attributes: unknown;
  readonly inputs: readonly (number | ScalarOperand)[];
  readonly first: number;
  readonly op: string;
  readonly arithmetic: Arithmetic;
  /** The number of the inner function with `half: "wide"` that it is in, or 0. */
  readonly wide: number;
  readonly repeats: boolean;
}

export class Capture extends Level {
  readonly batches = false;
  override readonly afterwards = "a tensor from inside a compiled function has no values; return it instead";
  readonly lines: Line[] = [];
  /** By number: the tensors that the function closes over, or uploads. They are the caller's to dispose. */
  readonly constants = new Map<number, Tensor>();
  readonly #constantNumbers = new Map<Tensor, number>();
  readonly #wideNumbers = new Map<Recording, number>();
  #count = 0;

  /** Gives a new handle the next number. */
  enter(t: Tensor): Tensor {
    raise(this, t, { slot: this.#count++ });
    return t;
  }

  numberOf(t: Tensor): number {
    const view = viewOf(t), own = traceOf(t);
    if (own?.level === this) return own.slot as number;
    for (let trace = own; trace; trace = trace.below) {
      if (!trace.level.open) continue;
      const what = `a tensor that is being ${trace.level.batches ? "batched" : "differentiated"}`;
      throw typeError(`a compiled function closes over ${what}; pass it as an argument`);
    }
    if (!this.#constantNumbers.has(t)) {
      this.#constantNumbers.set(t, this.#count);
      this.constants.set(this.#count++, freeHandle(view, undefined));
    }
    return this.#constantNumbers.get(t)!;
  }

  /** Only a function with `half: "wide"` has a recording inside another. */
  #wideNumber(recording: Recording): number {
    if (!recording.outer) return 0;
    while (recording.outer!.outer) recording = recording.outer!;
    if (!this.#wideNumbers.has(recording)) this.#wideNumbers.set(recording, this.#wideNumbers.size + 1);
    return this.#wideNumbers.get(recording)!;
  }

  apply<Attributes>(
    primitive: Primitive<Attributes>,
    given: readonly Input[],
    attributes: Attributes,
  ): Tensor[] {
    return withTemporaries(() => {
      if (!isCustom(primitive)) return this.#list(primitive as Primitive<unknown>, given, attributes);
      // The user's function runs now, and never again. Its rule is then tied to what it gave.
      const results = primitive.run(given as Tensor[], undefined);
      return this.#list(ruleOnResults(primitive, given.length), [...given, ...results], undefined);
    });
  }

  #list(primitive: Primitive<unknown>, given: readonly Input[], attributes: unknown): Tensor[] {
    const inputs = given.map((input) => isTensor(input) ? this.numberOf(input) : input);
    const below = given.map((input) => isTensor(input) ? scoped(lowered(this, input)) : input);
    const results = withFloor(undefined, () => apply(primitive, below, attributes));
    const { arithmetic, recording } = currentContext();
    const context = {
      op: currentOp(),
      arithmetic,
      wide: this.#wideNumber(recording!),
      repeats: recording!.repeats === true,
    };
    this.lines.push({ primitive, attributes, inputs, first: this.#count, ...context });
    return results.map((t) => this.enter(t));
  }
}

/** Takes a function's `count` inputs and then its results, and gives the results with the function's rule. */
function ruleOnResults({ backward }: CustomPrimitive, count: number): CustomPrimitive {
  return {
    kind: "composite",
    run: (inputs) => inputs.slice(count).map(alias),
    backward: (cotangents, results, inputs) => backward(cotangents, results, inputs.slice(0, count)),
  };
}
