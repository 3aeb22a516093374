import { type MemoryUse, memoryUse } from "../../dispatch/accounts.ts";
import { runOp, runUnnamed } from "../../dispatch/context.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { runInUserScope } from "../../dispatch/scope.ts";
import { defineOp } from "./define_op.ts";
import { findTensors, TENSOR_OWNERSHIP } from "./ownership.ts";
import { adopt, viewOf } from "./tensor.ts";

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
  // This is no op: neither the errors nor the failed allocations of `fn` are its own.
  if (typeof fn !== "function") throw runOp("scope", () => typeError(`expected a function, not ${show(fn)}`));
  return runUnnamed(() => runInUserScope(fn, TENSOR_OWNERSHIP));
}

/**
 * Takes the tensors in a value out of every scope, and returns the value. They last until they are disposed or
 * collected.
 *
 * ```ts
 * const cache: Tensor[] = [];
 * scope(() => void cache.push(keep(ones(2))));
 * await cache[0].toArray(); // [1, 1]
 * ```
 */
export const keep: <T>(value: T) => T = defineOp<typeof keep>("keep", (value) => {
  if (value instanceof Promise) throw typeError(`expected tensors, not ${show(value)}`);
  const tensors = findTensors(value);
  for (const t of tensors) viewOf(t);
  for (const t of tensors) adopt(t, undefined);
  return value;
});

/**
 * The bytes that tensors hold and the bytes kept for reuse, on one device or on all.
 *
 * ```ts
 * const before = memory("cpu").live;
 * using t = zeros(256, { device: "cpu" });
 * memory("cpu").live - before; // 1024
 * ```
 */
export const memory: (device?: string) => MemoryUse = defineOp(
  "memory",
  (device) => memoryUse(device === undefined ? undefined : backendFor(device).device),
);
