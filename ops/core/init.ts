import type { InitOptions } from "../../dispatch/backend.ts";
import { backendFor, openBackend, openPreferred, useBackend } from "../../dispatch/devices.ts";
import { checkFlag, checkOptions } from "./arguments.ts";
import { defineOp } from "./define_op.ts";

/**
 * Sets the device that new tensors go to, and returns its name. Without a name it takes a hardware GPU if
 * there is one, else the CPU; a GPU that fails to open is passed over with a console warning.
 * `init("webgpu")` takes any adapter, a software one too, or throws.
 *
 * ```ts
 * await init("cpu"); // "cpu"
 * ```
 */
export const init: (device?: string, options?: InitOptions) => Promise<string> = defineOp(
  "init",
  async (device, options) => {
    const portable = checkFlag("portable", checkOptions(options, ["portable"]).portable);
    const backend =
      await (device === undefined ? openPreferred({ portable }) : openBackend("init", device, { portable }));
    useBackend(backend);
    return backend.device;
  },
);

/**
 * Says in words what an open device is, such as the GPU's model. It defaults to that of the last `init`.
 *
 * ```ts
 * describeDevice("cpu"); // "CPU (JavaScript, one thread)"
 * ```
 */
export const describeDevice: (device?: string) => string = defineOp("describeDevice", (device) => {
  const backend = backendFor(device);
  return backend.description ?? backend.device;
});
