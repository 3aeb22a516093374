import { backendFor } from "../../dispatch/devices.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { type Ownership, runInAsyncScope } from "../../dispatch/scope.ts";
import { type MemoryUse, memoryUse } from "../../dispatch/accounts.ts";
import { adopt, isTensor, type Tensor } from "./tensor.ts";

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

/**
 * Calls `fn` and frees every tensor that it made but did not return. Returned tensors may sit in arrays,
 * objects, maps and sets. With an async `fn` the scope lasts until its promise settles.
 *
 * ```ts
 * const total = scope(() => arange(4).square().sum());
 * await total.item(); // 14n
 * ```
 */
export function scope<R>(fn: () => R): R {
  if (typeof fn !== "function") throw typeError("scope", `expected a function, not ${show(fn)}`);
  return runInAsyncScope(fn, TENSOR_OWNERSHIP);
}

/**
 * The bytes that tensors hold and the bytes kept for reuse, on one device or on all.
 *
 * ```ts
 * const before = memory("cpu").live;
 * using t = zeros(256, { device: "cpu" });
 * memory("cpu").live - before; // 1024
 * ```
 */
export function memory(device?: string): MemoryUse {
  return memoryUse(device === undefined ? undefined : backendFor("memory", device).device);
}
