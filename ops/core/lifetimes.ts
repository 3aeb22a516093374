import { type MemoryUse, memoryUse } from "../../dispatch/accounts.ts";
import { runOp, runUnnamed } from "../../dispatch/context.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { runInAsyncScope } from "../../dispatch/scope.ts";
import { defineOp } from "./define_op.ts";
import { TENSOR_OWNERSHIP } from "./ownership.ts";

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
  return runUnnamed(() => runInAsyncScope(fn, TENSOR_OWNERSHIP));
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
export const memory: (device?: string) => MemoryUse = defineOp(
  "memory",
  (device) => memoryUse(device === undefined ? undefined : backendFor(device).device),
);
