// How scopes own tensors.
import { type Ownership, runInScope } from "../../dispatch/scope.ts";
import { apply } from "./apply.ts";
import { adopt, isTensor, type Tensor } from "./tensor.ts";
import { IDENTITY } from "./view_primitives.ts";

function membersOf(container: object): Iterable<unknown> {
  if (container instanceof Map) return [...container.keys(), ...container.values()];
  if (container instanceof Set) return container;
  if (ArrayBuffer.isView(container)) return [];
  // Going by descriptors runs no getter.
  return Object.values(Object.getOwnPropertyDescriptors(container)).map(({ value }) => value);
}

/** The tensors in a value: itself, or those in its arrays, objects, maps and sets, however nested. */
export function findTensors(value: unknown): Tensor[] {
  if (isTensor(value)) return [value];
  const tensors: Tensor[] = [];
  // A set visits what is added during the loop, and each thing once, so cycles end.
  const reached = new Set([value]);
  for (const item of reached) {
    if (isTensor(item)) tensors.push(item);
    else if (typeof item === "object" && item !== null) {
      for (const member of Array.isArray(item) ? Object.values(item) : membersOf(item)) {
        if (typeof member === "object") reached.add(member);
      }
    }
  }
  return tensors;
}

export const TENSOR_OWNERSHIP: Ownership<Tensor> = { find: findTensors, adopt };

/** Runs synchronous `fn`, and frees every tensor that it made but did not return. */
export function withTemporaries<R>(fn: () => R): R {
  return runInScope(fn, TENSOR_OWNERSHIP);
}

/** A further tensor over the elements of `t`, which is disposed apart from it. */
export function alias(t: Tensor): Tensor {
  return apply(IDENTITY, [t], undefined)[0];
}

/**
 * An alias that only its caller frees. An asynchronous op needs that: during
 * the wait the user may dispose `t`, or end its scope.
 */
export function hold(t: Tensor): Tensor {
  const own = alias(t);
  adopt(own, undefined);
  return own;
}
