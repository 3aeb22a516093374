import { runOp } from "./context.ts";
import { deviceNames } from "./devices.ts";
import { rangeError, show, typeError } from "./errors.ts";
import type { Work as KernelWork } from "./kernel.ts";
import type { Operand, View } from "./view.ts";

/** The name of an op, typed by the attributes that its kernels take beside their operands. */
export interface Stub<Attributes = undefined> {
  /** The key in the registry. */
  readonly name: string;
  /** Never set: it carries the type. */
  readonly attributes?: Attributes;
}

/** A checked call, as the library's own kernels see it. */
export interface Work<Attributes = undefined, Memory = unknown> extends KernelWork<Attributes, Memory> {
  readonly inputs: readonly Operand<Memory>[];
  readonly outputs: readonly View<Memory>[];
}

/** One device's implementation of a stub. It is not called when every output is empty. */
export type Kernel<Attributes = undefined, Memory = unknown> = (work: Work<Attributes, Memory>) => void;

/** A stub's kernels, by device. Each has its own types, which `registerKernel` has checked. */
const kernels = new Map<string, Map<string, unknown>>();

/** The library's own stubs. Their kernels count on the checks that the ops make. */
let builtIn: ReadonlySet<string> = new Set();

/** Marks the stubs defined so far as the library's own. */
export function markBuiltIn(): void {
  builtIn = new Set(kernels.keys());
}

export function isBuiltIn(name: string): boolean {
  return builtIn.has(name);
}

/**
 * Adds an op to the registry, without kernels.
 *
 * ```ts
 * defineStub("blur").name; // "blur"
 * ```
 */
export function defineStub<Attributes = undefined>(name: string): Stub<Attributes> {
  return runOp("defineStub", () => {
    if (typeof name !== "string" || !name) throw typeError(`the name must be a string, not ${show(name)}`);
    if (kernels.has(name)) throw rangeError(`a stub named ${show(name)} is already defined`);
    kernels.set(name, new Map());
    return Object.freeze({ name });
  });
}

const adapters = new Map<string, (kernel: unknown) => unknown>();

/** Passes the kernels that a device gets from now on through `adapt`. They need not know how it keeps its memory. */
export function adaptLaterKernels(device: string, adapt: (kernel: unknown) => unknown): void {
  adapters.set(device, adapt);
}

/** Gives a stub, or the built-in op of that name, its kernel on one device. */
export function registerKernel<Attributes = undefined, Memory = unknown>(
  stub: Stub<Attributes> | string,
  device: string,
  kernel: Kernel<Attributes, Memory>,
): void {
  runOp("registerKernel", () => {
    const name = typeof stub === "string" ? stub : stub?.name;
    const byDevice = kernels.get(name);
    if (!byDevice) throw rangeError(`there is no stub named ${show(name)}`);
    if (!deviceNames().includes(device)) throw rangeError(`there is no device ${show(device)}`);
    if (typeof kernel !== "function") throw typeError(`the kernel must be a function, not ${show(kernel)}`);
    if (byDevice.has(device)) throw rangeError(`${name} already has a kernel on ${device}`);
    byDevice.set(device, adapters.get(device)?.(kernel) ?? kernel);
  });
}

export function findKernel<Attributes>(
  stub: Stub<Attributes>,
  device: string,
): Kernel<Attributes> | undefined {
  return kernels.get(stub.name)?.get(device) as Kernel<Attributes> | undefined;
}

/** The users' kernels that only launch work which their layouts and attributes decide, so that a replay can stand for them. */
export const PURE_KERNELS: WeakSet<object> = new WeakSet();

/** What the registry holds. */
export interface Registered {
  /** Every backend's name. */
  readonly devices: string[];
  /** For each stub, the devices that have a kernel for it. */
  readonly stubs: Record<string, string[]>;
}

/**
 * Lists the backends, the stubs and their kernels.
 *
 * ```ts
 * listRegistered().stubs.add.includes("cpu"); // true
 * ```
 */
export function listRegistered(): Registered {
  const stubs = Array.from(kernels, ([name, byDevice]) => [name, [...byDevice.keys()]]);
  return { devices: deviceNames(), stubs: Object.fromEntries(stubs) };
}
