// Moves a tensor to another device within a synchronous op. `to` in core/read.ts does the moves that need a wait.
import type { Backend } from "../../dispatch/backend.ts";
import { backendFor, deviceNames } from "../../dispatch/devices.ts";
import { DTYPES } from "../../dispatch/dtype.ts";
import { typeError } from "../../dispatch/errors.ts";
import { isRecording } from "../../dispatch/graph/recording.ts";
import { isRowMajor } from "../../dispatch/layout.ts";
import { apply } from "../core/apply.ts";
import { joinDevice } from "../core/join_device.ts";
import { COPY } from "../core/kernel_primitives.ts";
import { mayJoinAny } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import type { CompositePrimitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { upload } from "../core/upload.ts";

const REMEDY = "move it with await t.to(device)";

function openedBackend(device: unknown): Backend {
  try {
    return backendFor(device);
  } catch (error) {
    if (!deviceNames().includes(device as string)) throw error;
    throw typeError(`${device} is not open yet, so the tensor cannot go there at once; ${REMEDY}`);
  }
}

/** A copy of `t` on another device. Its values must be at hand, as they are in the host's memory. */
function moveNow(t: Tensor, device: unknown): Tensor {
  const view = viewOf(t), { dtype, shape, storage: { backend: home } } = view, target = openedBackend(device);
  if (isRecording()) {
    if (mayJoinAny(view)) return joinDevice(target, t);
    throw typeError(
      `the tensor is on ${t.device}, and a fused function has no values to move; ${REMEDY} first`,
    );
  }
  if (!home.readNow) throw typeError(`the tensor is on ${t.device}, and reading it needs a wait; ${REMEDY}`);
  if (t.size === 0) return upload(target, { dtype, shape, bytes: new Uint8Array() });
  return withTemporaries(() => {
    const { storage, offset } = isRowMajor(view) ? view : viewOf(apply(COPY, [t], undefined)[0]);
    const width = DTYPES[dtype].bytes, bytes = home.readNow!(storage.memory, offset * width, t.size * width);
    return upload(target, { dtype, shape, bytes });
  });
}

export const MOVE: CompositePrimitive<{ device: unknown }> = {
  kind: "composite",
  run: ([t], { device }) => [moveNow(t, device)],
};
