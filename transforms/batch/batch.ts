// The level of a function that is being mapped. Each of its tensors hides a first axis, which holds the batch.
import { assert } from "../../dispatch/errors.ts";
import { apply, type Input } from "../../ops/core/apply.ts";
import { lowered, raise } from "../../ops/core/levels.ts";
import { commonBackend } from "../../ops/core/operands.ts";
import { alias, scoped, withTemporaries } from "../../ops/core/ownership.ts";
import type { Primitive } from "../../ops/core/primitive.ts";
import { isTensor, type Tensor, traceOf, viewOf } from "../../ops/core/tensor.ts";
import { Level } from "../../ops/core/trace.ts";
import { type CustomPrimitive, isCustom } from "../primitive_table.ts";
import { runWithin } from "../user_function.ts";
import { BATCH_RULES, type BatchedCall, elementwiseRule, loopRule } from "./rules.ts";

export class Batch extends Level {
  readonly batches = true;

  constructor(readonly size: number) {
    super();
  }

  has(input: Input): boolean {
    return isTensor(input) && traceOf(input)?.level === this;
  }

  /** Hides the first axis of a new handle. */
  enter(t: Tensor): Tensor {
    const view = viewOf(t);
    raise(this, t, { view: { ...view, shape: view.shape.slice(1), strides: view.strides.slice(1) } });
    return t;
  }

  /** A new handle with the batch as its first axis. A tensor that is the same for all entries is repeated. */
  leave(t: Tensor): Tensor {
    return this.has(t) ? scoped(lowered(this, t)) : t.broadcastTo([this.size, ...t.shape]);
  }

  apply<Attributes>(
    primitive: Primitive<Attributes>,
    given: readonly Input[],
    attributes: Attributes,
  ): Tensor[] {
    return withTemporaries(() => {
      const batched = given.map((input) => this.has(input));
      const inputs = given.map((input, i) => batched[i] ? this.leave(input as Tensor) : input);
      const call: BatchedCall<unknown> = { primitive, attributes, inputs, batched, size: this.size };
      if (isCustom(primitive)) {
        return apply(customOverBatch(primitive, call), inputs, undefined).map((t) => this.enter(t));
      }
      // A batch of 0-d CPU tensors cannot join another device, as one of them could.
      commonBackend(inputs.filter(isTensor));
      const kernel = primitive.kind === "kernel" ? primitive : undefined;
      const rule = kernel?.foreign ? loopRule : kernel?.name ? elementwiseRule : BATCH_RULES.get(primitive);
      assert(rule, "a batch rule for each primitive that takes tensors");
      return rule(call).map((t) => this.enter(t));
    });
  }
}

/** Calls `fn` on the entries of the tensors that are `batched` along their first axis, as its results then are. */
export function overBatch(
  size: number,
  tensors: readonly Tensor[],
  batched: readonly boolean[],
  fn: (entries: Tensor[]) => (Tensor | undefined)[],
): (Tensor | undefined)[] {
  const batch = new Batch(size);
  return runWithin(
    [batch],
    () => fn(tensors.map((t, i) => batched[i] ? batch.enter(alias(t)) : t)).map((t) => t && batch.leave(t)),
  );
}

/** A user's function and its rule, both over the batch, so that a tape below still finds the rule. */
function customOverBatch(
  { run, backward }: CustomPrimitive,
  { size, batched }: BatchedCall<unknown>,
): CustomPrimitive {
  return {
    kind: "composite",
    run: (inputs) => overBatch(size, inputs, batched, (entries) => run(entries, undefined)) as Tensor[],
    backward(cotangents, results, inputs) {
      const all = [...cotangents, ...results], count = results.length;
      return overBatch(
        size,
        [...all, ...inputs],
        [...all.map(() => true), ...batched],
        (entries) =>
          backward(entries.slice(0, count), entries.slice(count, 2 * count), entries.slice(2 * count)),
      );
    },
  };
}
