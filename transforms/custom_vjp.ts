import { asOp, runAs } from "../dispatch/context.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { apply } from "../ops/core/apply.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { alias, withTemporaries } from "../ops/core/ownership.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { changesFor, kindOf } from "./gradient/forward_pass.ts";
import type { CustomPrimitive } from "./primitive_table.ts";
import { callUser, checkFunction, runWithin, type UserFunction } from "./user_function.ts";
import { mapTensors, rebuilt, tensorsOf } from "./walk.ts";

/** The gradients that a user's rule gave, one or none for each tensor of the arguments. */
function checkGradients(args: readonly unknown[], given: unknown): (Tensor | undefined)[] {
  if (!Array.isArray(given)) {
    throw typeError(`the rule of a customVjp must return a list of gradients, not ${show(given)}`);
  }
  return args.flatMap((arg, i) => {
    const kinds = tensorsOf(arg).map(kindOf);
    if (kinds.length === 0 || given[i] === null) return kinds.map(() => undefined);
    if (given[i] === undefined) {
      throw rangeError(`the rule of a customVjp gave no gradient for argument ${i}; null stands for zero`);
    }
    return changesFor(arg, kinds, given[i]).map((g) => g?.conj());
  });
}

function callWithRule(fn: UserFunction, backward: UserFunction, args: readonly unknown[]): unknown {
  const argsModel = mapTensors([args], ([t]) => t);
  // The user's functions get handles of their own, which they may dispose or return.
  const treeOf = (model: unknown, tensors: readonly Tensor[]): unknown => rebuilt(model, tensors.map(alias));
  let resultModel: unknown;
  const primitive: CustomPrimitive = {
    kind: "composite",
    run: (inputs) =>
      runWithin([], () => {
        resultModel = mapTensors([callUser(fn, treeOf(argsModel, inputs) as unknown[])], ([t]) => t);
        return tensorsOf(resultModel).map(alias);
      }),
    backward(cotangents, results, inputs) {
      const trees = [cotangents.map((g) => g.conj()), results].map((tensors) => treeOf(resultModel, tensors));
      const given = callUser(backward, [...trees, ...treeOf(argsModel, inputs) as unknown[]]);
      return runAs("customVjp", () => checkGradients(rebuilt(argsModel, inputs) as unknown[], given));
    },
  };
  return withTemporaries(() => {
    const results = apply(primitive, tensorsOf(args), undefined);
    return rebuilt(resultModel, results);
  });
}

/**
 * `fn` with a gradient rule of your own. `backward` gets the result's cotangent, the result and the arguments, and
 * gives a list with the gradient of each argument, or null for none.
 *
 * ```ts
 * const rounded = customVjp((x) => x.round(), (cotangent) => [cotangent]);
 * await grad((x) => rounded(x).mul(3))(tensor(0.4)).item(); // 3
 * ```
 */
export const customVjp: <Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
  backward: NoInfer<(cotangent: Result, result: Result, ...args: Args) => readonly unknown[]>,
) => (...args: Args) => Result = defineOp<(fn: unknown, backward: unknown) => unknown>(
  "customVjp",
  (fn, backward) => {
    const [forward, rule] = [fn, backward].map(checkFunction);
    return asOp("customVjp", (...args: unknown[]) => callWithRule(forward, rule, args));
  },
) as typeof customVjp;
