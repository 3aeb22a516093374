// What a reduction is made of: identity, step, merge and finish.
import type { DType } from "../dispatch/dtype.ts";
import type { Value } from "./ir/value.ts";

/** A reduction of one dtype. A state is a list of values. */
export interface Fold {
  /** Constants. */
  readonly identity: readonly Value[];
  /** A thread takes at most 32 steps from the identity, in order of rising index. */
  step(state: Value[], element: Value, index: Value): Value[];
  /** It must give the same bits with its arguments swapped. */
  merge(a: Value[], b: Value[]): Value[];
  /** `count` is a uint32. The caller casts the value to the result's dtype. */
  finish(state: Value[], count: Value): Value;
  /** A cheaper twin, as accurate if no element goes through more than 32 steps and merges in all. */
  readonly shallow?: Fold;
  /** Whether an element need not be folded if the other one is. Both are cast to the type of the state's first field. */
  loses?(element: Value, other: Value): Value;
  /** Whether the steps must be taken one after another, with no merge. */
  readonly inOrder?: boolean;
  /** Whether the result may be wrong, for a sum that left the range. The work is then done again, with `sure`. */
  doubts?(state: Value[]): Value;
}

export interface Reducer {
  readonly name: string;
  over(dtype: DType): Fold;
  /** The slower twin of a reducer whose folds may have doubts. */
  readonly sure?: Reducer;
}

/** A fold whose state is one value, and whose step is its merge. */
export function simpleFold(
  identity: Value,
  combine: (a: Value, b: Value) => Value,
  enter = (x: Value) => x.cast(identity.type),
): Fold {
  return {
    identity: [identity],
    step: ([state], element) => [combine(state, enter(element))],
    merge: ([a], [b]) => [combine(a, b)],
    finish: ([state]) => state,
  };
}
