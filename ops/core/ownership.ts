// How scopes own tensors.
import { type Ownership, runInScope } from "../../dispatch/scope.ts";
import { apply } from "./apply.ts";
import { adopt, freeAs, isTensor, scopeOf, type Tensor } from "./tensor.ts";
import { IDENTITY } from "./view_primitives.ts";

/** Adds the objects in a container to `found`. It runs no getter. */
function addMembers(container: object, found: object[]): void {
  const add = (member: unknown): unknown =>
    typeof member === "object" && member !== null && found.push(member);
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
  const found = typeof value === "object" && value !== null ? [value] : [];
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

/** A further tensor over the elements of `t`, which is disposed apart from it. */
export function alias(t: Tensor): Tensor {
  return apply(IDENTITY, [t], undefined)[0];
}
