import { dispatch, type OutputSpec } from "../../dispatch/call.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { defaultDType } from "../../dispatch/promotion.ts";
import { isBuiltIn, type Stub } from "../../dispatch/registry.ts";
import { isScalar, scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { checkDType, checkOptions, checkShape } from "./arguments.ts";
import { gatherOperands } from "./operands.ts";
import type { TensorLike } from "../types/result_types.ts";
import { type Tensor, viewOf, wrap } from "./tensor.ts";

/** What a stub is called with. */
export interface StubCall<Attributes> {
  /** Tensors of one device, and scalars. A number is bound as a float64, a bigint as an int64. */
  readonly inputs: readonly TensorLike[];
  /** The results to allocate. */
  readonly outputs: readonly OutputSpec[];
  /** Handed to the kernel as it is. */
  readonly attributes?: Attributes;
}

/**
 * Runs your own stub's kernel on the device of its input tensors, or on the default device if there is none.
 *
 * ```ts
 * const stub = defineStub("nines");
 * registerKernel(stub, "cpu", (w) => new Int8Array(w.outputs[0].storage.memory as ArrayBuffer).fill(9));
 * await callStub(stub, { inputs: [], outputs: [{ dtype: "int8", shape: [2] }] })[0].toArray(); // [9, 9]
 * ```
 */
export function callStub<Attributes>(stub: Stub<Attributes>, call: StubCall<Attributes>): Tensor[] {
  const op = stub?.name;
  if (typeof op !== "string") throw typeError("callStub", `expected a stub, not ${show(stub)}`);
  if (isBuiltIn(op)) throw typeError("callStub", `${op} is a built-in stub; call its op instead`);
  const given = checkOptions(op, call, ["inputs", "outputs", "attributes"]);
  if (!Array.isArray(given.inputs) || !Array.isArray(given.outputs) || given.outputs.length === 0) {
    throw typeError(op, "the call needs an array of inputs and an array of one or more outputs");
  }
  const outputs = Array.from(given.outputs, (spec) => ({
    dtype: checkDType(op, spec?.dtype),
    shape: checkShape(op, spec.shape),
  }));
  const args = Array.from(given.inputs, (input: unknown) => {
    if (!isScalar(input)) viewOf(op, input);
    return input;
  });
  const operands = args.every(isScalar)
    ? { backend: backendFor(op, undefined), inputs: args }
    : gatherOperands(op, args);
  const inputs = operands.inputs.map((input) => {
    if (!isScalar(input)) return input;
    const dtype = typeof input === "number" ? "float64" : defaultDType(input);
    return scalarOperand(dtype, toElement(op, input, dtype));
  });
  const { backend } = operands, attributes = given.attributes as Attributes;
  return dispatch({ op, stub, backend, inputs, outputs, attributes, foreign: true }).map(wrap);
}
