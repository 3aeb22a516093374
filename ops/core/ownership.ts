// How scopes own tensors.
import { currentScope, type Ownership, runInScope } from "../../dispatch/scope.ts";
import { adopt, freeAs, freeHandle, isTensor, scopeOf, type Tensor, traceOf, viewOf } from "./tensor.ts";

/** The tensors that some functions of ours hold. They go from scope to scope with their function. */
const holdings = new WeakMap<object, readonly Tensor[]>();

export function setHoldings(fn: object, tensors: readonly Tensor[]): void {
  holdings.set(fn, tensors);
}

/** Adds a value that may be or hold tensors to `found`. */
function addHolder(value: unknown, found: object[]): void {
  if (typeof value === "object" && value !== null) found.push(value);
  else if (typeof value === "function" && holdings.has(value)) found.push(holdings.get(value)!);
}

/** Adds the objects in a container to `found`. It runs no getter. */
function addMembers(container: object, found: object[]): void {
  const add = (member: unknown): void => addHolder(member, found);
  if (Array.isArray(container)) Object.values(container).forEach(add);
  else if (container instanceof Map) container.forEach((value, key) => (add(key), add(value)));
  else if (container instanceof Set) container.forEach(add);
  else if (!ArrayBuffer.isView(container)) {
    for (const key of Object.getOwnPropertyNames(container)) {
      add(Object.getOwnPropertyDescriptor(container, key)!.value);
    }
  }
}

/** The tensors in a value: itself, or those in its arrays, objects, maps and sets, however nested. */
export function findTensors(value: unknown): Tensor[] {
  if (isTensor(value)) return [value];
  const tensors: Tensor[] = [], seen = new Set<object>();
  const found: object[] = [];
  addHolder(value, found);
  for (const item of found) {
    if (seen.has(item)) continue;
    const before = found.length;
    if (isTensor(item)) tensors.push(item);
    else addMembers(item, found);
    // Only what leads further can be part of a cycle. Most of a large result does not.
    if (found.length > before || isTensor(item)) seen.add(item);
  }
  return tensors;
}

export const TENSOR_OWNERSHIP: Ownership = {
  handOn(result, from, to) {
    for (const t of findTensors(result)) if (scopeOf(t) === from) adopt(t, to);
  },
  expire: (t: Tensor) => freeAs(t, "scope"),
};

/** Runs synchronous `fn`, and frees every tensor that it made but did not return. */
export function withTemporaries<R>(fn: () => R): R {
  return runInScope(fn, TENSOR_OWNERSHIP);
}

/** Gives a handle that no scope owns to the current one. */
export function scoped(t: Tensor): Tensor {
  adopt(t, currentScope());
  return t;
}

/** An alias that no scope owns. */
export function hold(t: Tensor): Tensor {
  return freeHandle(viewOf(t), traceOf(t));
}

/** A further tensor over the elements of `t`, which is disposed apart from it. */
export function alias(t: Tensor): Tensor {
  return scoped(hold(t));
}
