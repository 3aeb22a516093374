import { asOp } from "../dispatch/context.ts";
import { typeError } from "../dispatch/errors.ts";
import { recordingApart } from "../dispatch/graph/recording.ts";
import { sameShape } from "../dispatch/layout.ts";
import type { Scope } from "../dispatch/scope.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { openLevels } from "../ops/core/levels.ts";
import { alias } from "../ops/core/ownership.ts";
import { freeHandle, isUsable, scopeOf, type Tensor, viewOf, watching } from "../ops/core/tensor.ts";
import type { Level } from "../ops/core/trace.ts";
import type { Cotangents, Slot } from "./gradient/cotangents.ts";
import { freeSteps, runBackward, Tape } from "./gradient/tape.ts";
import { callUser, checkFunction, runWithin, type UserFunction } from "./user_function.ts";
import { mapLeaves, mapTensors, tensorsOf } from "./walk.ts";

/** Runs `body` again. Of the tensors that it does not make, it may use only those of its first run. */
function repeat(body: () => unknown, known: ReadonlySet<Tensor>): unknown {
  const homes = new Map<Tensor, Scope | undefined>();
  const result = watching((t) => {
    if (known.has(t)) return true;
    if (!homes.has(t)) homes.set(t, scopeOf(t));
    return false;
  }, () => runWithin([], body));
  // What it made began in a scope that has now ended.
  for (const [t, home] of homes) {
    if (home?.open === false || !isUsable(t)) continue;
    throw typeError(
      "the function of a checkpoint used another tensor when it ran again; pass what changes as an argument",
    );
  }
  return result;
}

/** Runs `body` again on the tape, and takes the cotangents of its first run's `outputs` back through that. */
function pullAgain(
  levels: readonly Level[],
  body: () => unknown,
  outputs: readonly (Slot | undefined)[],
  seeds: readonly (Tensor | undefined)[],
  into: Cotangents,
): void {
  const tape = levels[0] as Tape, start = tape.steps.length;
  let steps: Tape["steps"] = [];
  try {
    let slots: (Slot | undefined)[];
    try {
      slots = recordingApart(() => runWithin(levels, () => tensorsOf(body()).map((t) => tape.slotOf(t))));
    } finally {
      steps = tape.steps.splice(start);
    }
    if (outputs.some((old, i) => old && !(slots[i] && sameShape(slots[i].shape, old.shape)))) {
      throw typeError("the function of a checkpoint gave another result when it ran again");
    }
    seeds.forEach((g, i) => g && into.add(slots[i]!, g));
    runBackward(steps, into, { consumes: true });
  } finally {
    freeSteps(steps);
  }
}

function refuseKept(): never {
  throw typeError("a tensor left a checkpoint through keep(), and so has no gradient; return it instead");
}

function callCheckpointed(fn: UserFunction, given: readonly unknown[]): unknown {
  const args = mapLeaves([given], ([leaf]) => leaf) as unknown[];
  const body = (): unknown => mapTensors([callUser(fn, args)], ([t]) => alias(t));
  // The innermost tape, and the batches within it.
  const at = openLevels.findLastIndex((level) => level instanceof Tape), levels = openLevels.slice(at);
  const [tape] = levels;
  if (!(tape instanceof Tape) || !tape.keeps) return runWithin([], body);

  const used = new Set<Tensor>(), firstSlot = tape.slotCount;
  let result: unknown;
  tape.keeps = false;
  try {
    result = runWithin([], () => watching((t) => !used.add(t), body));
  } finally {
    tape.keeps = true;
  }
  // What is still there came from outside: the arguments, and what `fn` closes over. Their scopes will have ended
  // by the backward pass, so their memory is held, and they are vouched for then.
  const outside = new Set([...used].filter(isUsable));
  const newSlotOf = (t: Tensor): Slot | undefined => {
    const slot = tape.slotOf(t);
    return slot && slot.number >= firstSlot ? slot : undefined;
  };
  const outputs = tensorsOf(result).map(newSlotOf);
  // The step for the results is passed first, so this one only sees what reaches a tensor that `fn` kept.
  tape.steps.push({ outputs: Array.from(outside, newSlotOf), saved: [], pull: refuseKept });
  tape.steps.push({
    outputs,
    saved: Array.from(outside, (t) => freeHandle(viewOf(t), undefined)),
    pull: (seeds, into) => pullAgain(levels, () => repeat(body, outside), outputs, seeds, into),
  });
  return result;
}

/**
 * `fn`, but the backward pass computes its intermediates again instead of keeping them. It must do the same work
 * each time.
 *
 * ```ts
 * const block = checkpoint((x) => x.square().square());
 * await grad(block)(tensor(2)).item(); // 32
 * ```
 */
export const checkpoint: <Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
) => (...args: Args) => Result = defineOp<(fn: unknown) => unknown>("checkpoint", (given) => {
  const fn = checkFunction(given);
  return asOp("checkpoint", (...args: unknown[]) => callCheckpointed(fn, args));
}) as typeof checkpoint;
