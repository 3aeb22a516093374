// The level of a function that is being differentiated: it lists the steps of the forward pass.
import { isInexact } from "../../dispatch/dtype.ts";
import { apply, type Input } from "../../ops/core/apply.ts";
import { lowered, raise, traceIn } from "../../ops/core/levels.ts";
import type { Primitive } from "../../ops/core/primitive.ts";
import { isTensor, type Tensor, viewOf } from "../../ops/core/tensor.ts";
import { Level } from "../../ops/core/trace.ts";
import { isCustom } from "../primitive_table.ts";
import type { Cotangents, Slot } from "./cotangents.ts";
import { type Step, stepMakerFor } from "./steps.ts";

export class Tape extends Level {
  readonly batches = false;
  readonly steps: Step[] = [];
  /** How many slots it has made. */
  slotCount = 0;
  /** False while a checkpoint's function runs for the first time. */
  keeps = true;
  /** Whether a user's rule is among the steps. */
  hasCustomRule = false;

  /** Puts a new handle on the tape. */
  watch(t: Tensor): Slot {
    const { dtype, shape, storage: { backend } } = viewOf(t);
    const slot = { backend, dtype, shape, number: this.slotCount++ };
    raise(this, t, { slot });
    return slot;
  }

  slotOf(input: Input): Slot | undefined {
    return isTensor(input) ? traceIn(this, input)?.slot as Slot | undefined : undefined;
  }

  apply<Attributes>(
    primitive: Primitive<Attributes>,
    given: readonly Input[],
    attributes: Attributes,
  ): Tensor[] {
    const slots = given.map((input) => this.slotOf(input));
    const inputs = given.map((input, i) => slots[i] ? lowered(this, input as Tensor) : input);
    try {
      const results = apply(primitive, inputs, attributes);
      // A tensor that has outlived its function is a constant.
      const makeStep = this.open && results.some(({ dtype }) => isInexact(dtype)) &&
        stepMakerFor(primitive, slots, results[0].dtype);
      if (!makeStep) return results;
      this.hasCustomRule ||= isCustom(primitive);
      const step = this.keeps && makeStep({ attributes, inputs, slots, results }),
        outputs: (Slot | undefined)[] = [];
      // The step is listed first, so that it is freed if a result is refused.
      if (step) this.steps.push({ outputs, saved: step.saved, pull: step.pull });
      for (const result of results) outputs.push(isInexact(result.dtype) ? this.watch(result) : undefined);
      return results;
    } finally {
      slots.forEach((slot, i) => slot && (inputs[i] as Tensor).dispose());
    }
  }
}

export function freeSteps(steps: Step[]): void {
  for (const { saved } of steps.splice(0)) for (const t of saved) t.dispose();
}

/** Takes the cotangents back through the steps. If it `consumes` them, each is freed as soon as it is passed. */
export function runBackward(
  steps: Step[],
  cotangents: Cotangents,
  { consumes }: { consumes: boolean },
): void {
  for (let i = steps.length - 1; i >= 0; i--) {
    const { outputs, pull } = steps[i], own = outputs.map((slot) => cotangents.take(slot));
    try {
      if (own.some(Boolean)) pull(own, cotangents);
    } finally {
      for (const g of own) g?.dispose();
    }
    if (consumes) { for (const t of steps.pop()!.saved) t.dispose(); }
  }
}
