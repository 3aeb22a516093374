// The products of a function's Jacobian with a vector, from either side.
import { asOp } from "../dispatch/context.ts";
import { type AnyDType, isInexact } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import { type Complex, isScalar } from "../dispatch/scalar.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp, named } from "../ops/core/define_op.ts";
import { scoped, setHoldings, withTemporaries } from "../ops/core/ownership.ts";
import { isDisposed, isTensor, type Tensor } from "../ops/core/tensor.ts";
import { changesFor, checkHasTensors, ForwardPass, zerosOf } from "./gradient/forward_pass.ts";
import { checkFunction } from "./user_function.ts";
import { mapLeaves, mapTensors, rebuilt, showPath, tensorsOf } from "./walk.ts";

/**
 * A tangent or cotangent of a tree. A number stands for a tensor full of it, and null for zeros.
 * @internal
 */
export type Change<T> = T extends Tensor ? Tensor | number | null
  : T extends Tensor<AnyDType> ? Tensor<AnyDType> | number | Complex | null
  : T extends object ? { readonly [Key in keyof T]: Change<T[Key]> }
  : unknown;

/**
 * Takes a cotangent in the structure of a function's result to the gradients of its arguments. It holds tensors
 * until it is disposed, or its scope ends.
 */
export interface Pullback<Result, Args extends unknown[]> extends Disposable {
  /** One entry for each argument. */
  (cotangent: Result | Change<Result>): Args;
  /** Frees what the forward pass kept. */
  dispose(): void;
}

function passByAll(fn: unknown, args: readonly unknown[]): ForwardPass {
  const checked = checkFunction(fn);
  if (tensorsOf(args).length === 0) checkHasTensors(args, 0);
  return new ForwardPass(checked, args, args.map((_, i) => i));
}

function pullbackOf(pass: ForwardPass, args: readonly unknown[]): Pullback<unknown, unknown[]> {
  // The user may change the trees later. Only their structure counts.
  const [resultModel, argsModel] = [pass.result, args].map((tree) => mapTensors([tree], ([t]) => t));
  const saved = pass.tape.steps.flatMap(({ saved }) => saved).map(scoped);
  let disposed = false;
  const pullback = asOp("pullback", (cotangent: unknown) => {
    if (disposed || saved.some(isDisposed)) {
      throw typeError(
        `it has been disposed by ${disposed ? "dispose() or `using`" : "the end of its scope"}`,
      );
    }
    return withTemporaries(() =>
      rebuilt(
        argsModel,
        pass.pull(changesFor(resultModel, pass.outputs, cotangent).map((g) => g?.conj())),
      ) as unknown[]
    );
  });
  const dispose = (): void => {
    disposed = true;
    pass.dispose();
  };
  setHoldings(pullback, saved);
  return Object.assign(named("pullback", pullback), { dispose, [Symbol.dispose]: dispose });
}

/**
 * Calls `fn`, and gives its result and a function that takes a cotangent of that back to each argument.
 *
 * ```ts
 * const [y, pullback] = vjp((a, b) => a.mul(b), tensor([2, 3]), tensor([5, 7]));
 * await pullback(tensor([1, 10]))[0].toArray(); // [5, 70]
 * ```
 */
export const vjp: <Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  ...args: Args
) => [result: Result, pullback: Pullback<Result, Args>] = defineOp<
  (fn: unknown, ...args: unknown[]) => unknown
>(
  "vjp",
  (fn, ...args) => {
    const pass = passByAll(fn, args);
    return [pass.result, pullbackOf(pass, args)];
  },
  { surplus: "variadic" },
) as typeof vjp;

/** A setting does not move. Its tangent may be zero, or the setting itself, as `tree.map` leaves it. */
function checkSettingsRest(args: unknown, tangents: unknown): void {
  mapLeaves([args, tangents], ([own, tangent], path) => {
    if (isTensor(own) || !tangent || tangent === own || !(isTensor(tangent) || isScalar(tangent))) return;
    throw typeError(
      `${showPath(path)}, ${show(own)} has a tangent, which only a tensor can; make one with tensor()`,
    );
  });
}

/** The tangents of a pass's outputs. As one graph, the cotangents that nothing needs are never computed. */
function pushForward(pass: ForwardPass, tangents: readonly (Tensor | undefined)[]): Tensor[] {
  return composite(() => {
    const transposed = pass.transposed();
    try {
      return transposed.pull(tangents, { consumes: true })
        .map((t, i) => isInexact(pass.outputs[i].dtype) ? t : zerosOf(pass.outputs[i]));
    } finally {
      transposed.dispose();
    }
  });
}

/**
 * Calls `fn`, and gives its result and how fast that changes as the arguments move along their tangents.
 *
 * ```ts
 * const [y, tangent] = jvp((x) => x.square(), [tensor([2, 3])], [tensor([1, 10])]);
 * await tangent.toArray(); // [4, 60]
 * ```
 */
export const jvp: <Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  args: readonly [...Args],
  tangents: NoInfer<Readonly<Args> | Change<Args>>,
) => [result: Result, tangent: Result] = defineOp<(fn: unknown, args: unknown, tangents: unknown) => unknown>(
  "jvp",
  (fn, args, tangents) => {
    if (!Array.isArray(args) || !Array.isArray(tangents)) {
      throw typeError(
        `the arguments and the tangents must be two lists, not ${show(args)} and ${show(tangents)}`,
      );
    }
    if (args.length !== tangents.length) {
      throw rangeError(`${tangents.length} tangents do not suit ${args.length} arguments`);
    }
    checkSettingsRest(args, tangents);
    return withTemporaries(() => {
      const pass = passByAll(fn, args);
      try {
        return [
          pass.result,
          rebuilt(pass.result, pushForward(pass, changesFor(args, pass.inputs, tangents))),
        ];
      } finally {
        pass.dispose();
      }
    });
  },
) as typeof jvp;
