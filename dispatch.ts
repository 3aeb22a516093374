/**
 * Extends Tenon: define a stub, register a kernel or a whole backend, and list what is registered.
 *
 * @module
 */
import "./builtins.ts";

import type { Kernel } from "./dispatch/kernel.ts";
import { registerKernel as register, type Stub } from "./dispatch/registry.ts";

export type { Backend, BackendProvider } from "./dispatch/backend.ts";
export type { OutputSpec } from "./dispatch/call.ts";
export { registerBackend } from "./dispatch/devices.ts";
export type { Kernel, Operand, View, Work } from "./dispatch/kernel.ts";
export type { Layout } from "./dispatch/layout.ts";
export { type Iteration, planIteration, type Walk } from "./dispatch/plan.ts";
export { defineStub, listRegistered, type Registered, type Stub } from "./dispatch/registry.ts";
export type { ScalarOperand } from "./dispatch/scalar.ts";
export { callStub, type StubCall } from "./ops/core/call_stub.ts";

/**
 * Gives a stub, or the built-in op of that name, its kernel on one device.
 *
 * ```ts
 * const stub = defineStub("sevens");
 * registerKernel(stub, "cpu", (w) => new Int8Array(w.outputs[0].storage.memory as ArrayBuffer).fill(7));
 * listRegistered().stubs.sevens; // ["cpu"]
 * ```
 */
export function registerKernel<Attributes = undefined, Memory = unknown>(
  stub: Stub<Attributes> | string,
  device: string,
  kernel: Kernel<Attributes, Memory>,
): void {
  register(stub, device, kernel);
}
