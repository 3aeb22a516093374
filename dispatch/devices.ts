import type { Backend, BackendProvider, InitOptions } from "./backend.ts";
import { runAs, runOp } from "./context.ts";
import { assert, rangeError, show, typeError } from "./errors.ts";

interface Device {
  readonly provider: BackendProvider;
  /** One instance for each set of options, so that tensors from before and after an `init` mix. */
  readonly opened: Map<string, Promise<Backend>>;
  /** The instance that new tensors go to. */
  current?: Backend;
}

const devices = new Map<string, Device>();
let host: Backend | undefined;
let chosen: Backend | undefined;

/**
 * Adds a device that `init(name)` can open.
 *
 * ```ts
 * registerBackend("remote", { open: () => Promise.reject(new Error("no connection")) });
 * listRegistered().devices.includes("remote"); // true
 * ```
 */
export function registerBackend(name: string, provider: BackendProvider): void {
  runOp("registerBackend", () => {
    if (typeof name !== "string" || !name) throw typeError(`the name must be a string, not ${show(name)}`);
    if (typeof provider?.open !== "function") throw typeError("the provider needs an open function");
    if (devices.has(name)) throw rangeError(`a backend named ${show(name)} is already registered`);
    devices.set(name, { provider, opened: new Map() });
  });
}

/** Adds the backend that serves before any `init`, and whose 0-d tensors may join any other's. */
export function registerHost(backend: Backend): void {
  registerBackend(backend.device, { open: () => backend });
  useBackend(host = backend);
}

export function isHost(backend: Backend): boolean {
  return backend === host;
}

export function deviceNames(): string[] {
  return [...devices.keys()];
}

function deviceNamed(name: unknown): Device {
  if (typeof name !== "string") throw typeError(`the device must be a name, not ${show(name)}`);
  const device = devices.get(name);
  if (!device) {
    throw rangeError(`there is no device ${show(name)}; the devices are ${show(deviceNames())}`);
  }
  return device;
}

/** Makes an open backend the default, and its device's current instance. */
export function useBackend(backend: Backend): void {
  deviceNamed(backend.device).current = chosen = backend;
}

/** The instance of a device for these options. A failed or lost one is opened anew. */
export async function openBackend(op: string, name: string, options: InitOptions): Promise<Backend> {
  const { provider, opened } = runAs(op, () => deviceNamed(name));
  const key = options.portable ? "portable" : "";
  const earlier = opened.get(key);
  const reusable = await earlier?.catch(() => undefined);
  await reusable?.noticeLoss?.();
  if (reusable && !reusable.lost) return reusable;
  // Another call may have begun to open it during the wait.
  if (opened.get(key) === earlier) opened.set(key, (async () => await provider.open(options))());
  const backend = await opened.get(key);
  if (backend?.device !== name) {
    throw runAs(op, () => typeError(`the provider of ${show(name)} opened another device`));
  }
  return backend;
}

/** The devices whose failure to open has been reported. */
const warned = new Set<string>();

/** The backend that `init()` takes without a name: the first preferred one that opens, or else the host. */
export async function openPreferred(options: InitOptions): Promise<Backend> {
  for (const [name, { provider }] of devices) {
    try {
      if (await provider.isPreferred?.()) return await openBackend("init", name, options);
    } catch (error) {
      const cause = error instanceof Error ? error.message : show(error);
      if (!warned.has(name)) console.warn(`Tenon is not using ${name}, which failed to open: ${cause}`);
      warned.add(name);
    }
  }
  assert(host, "a host backend");
  return host;
}

/** The backend for a `device` option, which defaults to that of the last `init`. */
export function backendFor(name?: unknown): Backend {
  const backend = name === undefined ? chosen : deviceNamed(name).current;
  if (!backend) throw typeError(`device ${show(name)} is not open; call await init(${show(name)}) first`);
  return backend;
}

/** A device's current instance, opened if it has none. The default device stays as it is. */
export async function reachBackend(op: string, name: string): Promise<Backend> {
  const device = runAs(op, () => deviceNamed(name));
  if (!device.current) {
    const backend = await openBackend(op, name, {});
    device.current ??= backend;
  }
  return device.current;
}
