// What a tape keeps of one primitive, to take its results' cotangents back to its inputs.
import { type DType, isComplex } from "../../dispatch/dtype.ts";
import { assert, typeError } from "../../dispatch/errors.ts";
import { isRecording } from "../../dispatch/graph/recording.ts";
import type { Input } from "../../ops/core/apply.ts";
import { composite } from "../../ops/core/composite.ts";
import { scalarOf } from "../../ops/core/operands.ts";
import { hold, withTemporaries } from "../../ops/core/ownership.ts";
import type { Primitive } from "../../ops/core/primitive.ts";
import { isTensor, type Tensor } from "../../ops/core/tensor.ts";
import { zerosLike } from "../../ops/create/like.ts";
import type { TensorLike } from "../../ops/types/result_types.ts";
import { type CustomPrimitive, isCustom } from "../primitive_table.ts";
import type { Cotangents, Slot } from "./cotangents.ts";
import { COMPLEX_RULES, ELEMENTWISE_RULES } from "./elementwise_rules.ts";
import type { Need, Partial, Rule } from "./partials.ts";
import { GRADIENT_RULES } from "./rules.ts";

export interface Step {
  /** A result that is no float has no slot. */
  readonly outputs: readonly (Slot | undefined)[];
  /** The step's own handles to what it needs. */
  readonly saved: readonly Tensor[];
  /** At least one output has a cotangent. */
  pull(cotangents: readonly (Tensor | undefined)[], into: Cotangents): void;
}

/** One application of a primitive, as the level below the tape saw it. */
export interface Application {
  readonly attributes: unknown;
  readonly inputs: readonly Input[];
  /** Of the inputs that are on the tape. */
  readonly slots: readonly (Slot | undefined)[];
  readonly results: readonly Tensor[];
}

type StepMaker = (call: Application) => Omit<Step, "outputs">;

const INPUT_OF: Readonly<Record<Need, number>> = { x: 0, y: 1, z: 2, result: -1, second: -2, third: -3 };

function stepOfPartials(
  partials: readonly (Partial<unknown> | undefined)[],
  { attributes, inputs, slots, results }: Application,
): ReturnType<StepMaker> {
  const saved: Tensor[] = [], values: { [N in Need]?: TensorLike } = {};
  for (const partial of partials) {
    for (const need of partial?.needs ?? []) {
      if (need in values) continue;
      const at = INPUT_OF[need], value = at < 0 ? results[~at] : inputs[at];
      values[need] = isTensor(value) ? saved[saved.push(hold(value)) - 1] : scalarOf(value) as TensorLike;
    }
  }
  const from = partials.find(Boolean)!.needsFrom ?? inputs.length;
  const rest = (inputs.slice(from) as Tensor[]).map(hold);
  saved.push(...rest);
  function pull(cotangents: readonly (Tensor | undefined)[], into: Cotangents): void {
    partials.forEach((partial, index) => {
      if (!partial) return;
      const slot = slots[index]!;
      const wanted = { attributes, index, shape: slot.shape, device: slot.backend.device, cotangents };
      const needed = partial.needs.map((need) => values[need]!);
      into.add(slot, partial.pull(cotangents[0]!, wanted, ...needed, ...rest));
    });
  }
  // Eagerly, each step is one graph. Within a recording the backward pass's own scope frees what it makes.
  const run = partials[0]?.reads ? withTemporaries : composite;
  return { saved, pull: (...args) => isRecording() ? pull(...args) : run(() => pull(...args)) };
}

function customStep(primitive: CustomPrimitive, { slots, ...call }: Application): ReturnType<StepMaker> {
  const inputs = (call.inputs as Tensor[]).map(hold), results = call.results.map(hold);
  return {
    saved: [...inputs, ...results],
    pull: (cotangents, into) =>
      withTemporaries(() =>
        primitive.backward(cotangents.map((g, i) => g ?? zerosLike(results[i])), results, inputs)
          .forEach((g, i) => g && slots[i] && into.add(slots[i], g))
      ),
  };
}

/** It fails only if a gradient is asked for, so a stub may serve an aside or stand behind `stopGradient`. */
function stepWithoutRule(name: string): ReturnType<StepMaker> {
  return {
    saved: [],
    pull() {
      throw typeError(`the stub ${name} has no gradient; give it one with customVjp`);
    },
  };
}

/** How to keep a primitive whose inputs have these slots, and whose first result this dtype. Without a way, its results are constants. */
export function stepMakerFor(
  primitive: Primitive<never>,
  slots: Application["slots"],
  result: DType,
): StepMaker | undefined {
  if (isCustom(primitive)) return (call) => customStep(primitive, call);
  const kernel = primitive.kind === "kernel" ? primitive : undefined;
  if (kernel?.foreign) return () => stepWithoutRule(kernel.stub.name);
  const isOfComplex = slots.some((slot) => slot && isComplex(slot.dtype)) || isComplex(result);
  const rule: Rule<unknown> | undefined = kernel?.name
    ? isOfComplex && COMPLEX_RULES[kernel.name] ||
      ELEMENTWISE_RULES[kernel.name as keyof typeof ELEMENTWISE_RULES]
    : GRADIENT_RULES.get(primitive);
  assert(rule, "a gradient rule for each primitive");
  const partials = slots.map((slot, i) => slot && ("pull" in rule ? rule : rule[i]));
  return partials.some(Boolean) ? (call) => stepOfPartials(partials, call) : undefined;
}
