// A device that runs a GPU's schedules on the host, and keeps what it has planned.
import { registerBackend, registerKernel } from "../../dispatch.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { registerFuser } from "../../dispatch/graph/run.ts";
import { findKernel, listRegistered } from "../../dispatch/registry.ts";
import { init } from "../../mod.ts";
import { interpret } from "./interpreter.ts";

export const ROOMY = {
  int64: true,
  float64: true,
  unroll: true,
  software: false,
  maxStorageBuffers: 32,
  maxBindingBytes: 2 ** 30,
};
export const PORTABLE = {
  int64: false,
  float64: false,
  software: true,
  maxStorageBuffers: 8,
  maxBindingBytes: 2 ** 27,
};
export const TIGHT = { ...ROOMY, maxStorageBuffers: 4, maxBindingBytes: 1024 };

let opened = 0;

/** Opens a new such device as the default. `plans` counts its schedules, and `latest` is the last. */
export async function openHostDevice(abilities) {
  await init("reference");
  const device = `host${opened++}`, backend = { ...backendFor("reference"), device, plans: 0 };
  registerBackend(device, { open: () => backend });
  for (const name of Object.keys(listRegistered().stubs)) {
    registerKernel(name, device, findKernel({ name }, "reference"));
  }
  registerFuser(device, {
    plan(_, outline) {
      const { entries, steps } = interpret(outline, abilities);
      Object.assign(backend, { plans: backend.plans + 1, latest: entries });
      return steps;
    },
  });
  await init(device);
  return backend;
}
