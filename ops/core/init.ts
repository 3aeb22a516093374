import type { InitOptions } from "../../dispatch/backend.ts";
import { backendFor, openBackend, openPreferred, useBackend } from "../../dispatch/devices.ts";
import { rangeError } from "../../dispatch/errors.ts";
import { checkFlag, checkInteger, checkOptions } from "./arguments.ts";
import { defineOp } from "./define_op.ts";

function checkThreads(value: unknown): number {
  const threads = value === Infinity ? value : checkInteger("threads", value);
  if (threads < 1) throw rangeError(`threads must be 1 or more, not ${threads}`);
  return threads;
}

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
    const given = checkOptions(options, ["portable", "threads"]),
      portable = checkFlag("portable", given.portable);
    const checked = given.threads === undefined
      ? { portable }
      : { portable, threads: checkThreads(given.threads) };
    const backend =
      await (device === undefined ? openPreferred(checked) : openBackend("init", device, checked));
    backend.configure?.(checked);
    useBackend(backend);
    return backend.device;
  },
);

/**
 * Says in words what an open device is, such as the GPU's model. It defaults to that of the last `init`.
 *
 * ```ts
 * describeDevice("cpu").startsWith("CPU (WebAssembly with SIMD"); // true
 * ```
 */
export const describeDevice: (device?: string) => string = defineOp("describeDevice", (device) => {
  const backend = backendFor(device);
  return backend.description ?? backend.device;
});
