// Lets `argmax` and `argmin` pass over a vector with one comparison. Few hold an element that is the best so far.
import type { Value } from "../../../../compiler/ir/value.ts";
import type { Tail } from "../../vector/access.ts";
import type { Lanes } from "../../vector/lanes.ts";
import { uniformOf, type Vector } from "../../vector/vector.ts";
import { compute } from "../../vector/vectorize.ts";
import type { Expression } from "../../wasm/expression.ts";
import { local, rarely, when } from "../../wasm/function.ts";
import { computeSteps, type Given, type Phase } from "./reduction.ts";

/** In a shorter row too many vectors do. */
export const MIN_SCREENED = 2048;

/** Calls `take` if a vector may change the result. */
type Screen = (place: { given: Given; tail: Tail }, take: (given: Given) => void) => void;

/** The screen of one row, if its fold has a way to tell. */
export function screenFor(phase: Phase, lanes: Lanes): Screen | undefined {
  const { steps, members, folds: [{ loses }], dtypes: [type] } = phase;
  if (members.length > 1 || !loses) return undefined;
  const [source] = steps[members[0]].args, best = local(phase.identity(lanes)[0].registers[0]);
  const bar = (): Vector => uniformOf(type, lanes.count, best);
  const better = (a: Vector, b: Vector): Vector =>
    compute(lanes, (read) => [loses(read(a), read(b)).select(read(b), read(a))])[0];
  const anyLane = (vector: Vector, test: (element: Value, bar: Value) => Value): Expression =>
    lanes.any(compute(lanes, (read) => [test(read(vector), read(bar()))])[0]);
  const raise = (elements: Vector): void => {
    const [{ registers: [register] }] = lanes.join([elements], ([a], [b]) => [better(a, b)]);
    const top = uniformOf(type, lanes.count, register);
    when(anyLane(top, loses).eq(0), () => best.set(register));
  };
  return ({ given, tail }, take) => {
    const [element, cast] = computeSteps(
      lanes,
      steps,
      given,
      (valueOf) => [valueOf(source), valueOf(source).cast(type)],
    );
    // Of equals the first wins. Only a vector that the quick test lets through is tested for them.
    rarely(
      anyLane(cast, (x, bar) => loses(x, bar).not()),
      () =>
        when(anyLane(cast, (x, bar) => loses(x, bar).or(x.eq(bar)).not()), () => {
          take((step) => step === source ? element : given(step));
          when(tail.left.ge(lanes.count), () => raise(cast));
        }),
    );
  };
}
