// What every transform asks of the function that it is given.
import { currentOp, runAs, runUnnamed } from "../dispatch/context.ts";
import { show, typeError } from "../dispatch/errors.ts";
import { runInScope } from "../dispatch/scope.ts";
import { withinLevels } from "../ops/core/levels.ts";
import { TENSOR_OWNERSHIP } from "../ops/core/ownership.ts";
import type { Level } from "../ops/core/trace.ts";

export type UserFunction = (...args: unknown[]) => unknown;

export function checkFunction(fn: unknown): UserFunction {
  if (typeof fn !== "function") throw typeError(`expected a function, not ${show(fn)}`);
  return fn as UserFunction;
}

export function refusePromise<R>(result: R, transform: string = currentOp()): R {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  const cause = "the function must not be async: it only describes work, so it has no values to wait for";
  throw runAs(transform, () => typeError(cause));
}

/** The ops that `fn` calls name themselves in their errors. */
export function callUser(fn: UserFunction, args: readonly unknown[]): unknown {
  return refusePromise(runUnnamed(() => fn(...args)));
}

/** Runs `body` with the levels open, and frees every tensor that it made but did not return. */
export function runWithin<R>(levels: readonly Level[], body: () => R): R {
  return withinLevels(levels, () => runInScope(body, TENSOR_OWNERSHIP, { bounded: true }));
}
