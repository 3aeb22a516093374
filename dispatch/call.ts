import type { Backend } from "./backend.ts";
import { currentContext, currentOp } from "./context.ts";
import type { DType } from "./dtype.ts";
import { typeError } from "./errors.ts";
import { addNode } from "./graph/recording.ts";
import type { Shape } from "./layout.ts";
import { findKernel, type Stub } from "./registry.ts";
import { newView, type Operand, type View } from "./view.ts";

/** The dtype and shape of a result. */
export interface OutputSpec {
  /** The type of its elements. */
  readonly dtype: DType;
  /** The length of each axis. */
  readonly shape: Shape;
}

/** A stub with checked arguments. */
export interface Call<Attributes> {
  readonly stub: Stub<Attributes>;
  readonly backend: Backend;
  readonly inputs: readonly Operand[];
  /** Strides must be dense, and default to row-major. */
  readonly outputs: readonly (OutputSpec & { readonly strides?: readonly number[] })[];
  readonly attributes: Attributes;
  /** Whether the stub is a user's own. */
  readonly foreign?: boolean;
}

/** Runs a call's kernel or, inside a fused function, records the call. The caller holds the results' storages. */
export function dispatch<Attributes>(call: Call<Attributes>): View[] {
  const { stub, backend, inputs, attributes, foreign } = call;
  const kernel = findKernel(stub, backend.device);
  if (!kernel) {
    const { dtype } = inputs[0] ?? call.outputs[0];
    throw typeError(`no kernel for ${stub.name} of ${dtype} is registered on device ${backend.device}`);
  }
  const outputs = new Array<View>(call.outputs.length);
  let isEmpty = true;
  for (let i = 0; i < outputs.length; i++) {
    const { dtype, shape, strides } = call.outputs[i];
    outputs[i] = newView(backend, dtype, shape, strides);
    isEmpty &&= outputs[i].storage.byteLength === 0;
  }
  const { recording, arithmetic } = currentContext();
  if (recording && !isEmpty) {
    addNode(recording, { op: currentOp(), stub, backend, inputs, outputs, attributes, arithmetic, foreign });
    return outputs;
  }
  try {
    for (const { storage } of outputs) storage.allocate();
    if (!isEmpty) kernel({ backend, inputs, outputs, attributes });
    return outputs;
  } catch (error) {
    for (const { storage } of outputs) storage.release();
    throw error;
  }
}
