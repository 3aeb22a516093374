import type { OutputSpec } from "../../dispatch/call.ts";
import { runOp } from "../../dispatch/context.ts";
import { backendFor } from "../../dispatch/devices.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { defaultDType } from "../../dispatch/promotion.ts";
import { isBuiltIn, type Stub } from "../../dispatch/registry.ts";
import { isScalar } from "../../dispatch/scalar.ts";
import type { TensorLike } from "../types/result_types.ts";
import { apply } from "./apply.ts";
import { checkDType, checkOptions, checkShape } from "./arguments.ts";
import { boundAs, commonBackend } from "./operands.ts";
import type { KernelPrimitive } from "./primitive.ts";
import { type Tensor, viewOf } from "./tensor.ts";

/** What a stub is called with. */
export interface StubCall<Attributes, Outputs extends readonly OutputSpec[] = readonly OutputSpec[]> {
  /** Tensors of one device, and scalars. A number is bound as a float64, a bigint as an int64. */
  readonly inputs: readonly TensorLike[];
  /** The results to allocate. */
  readonly outputs: Outputs;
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
export function callStub<Attributes, const Outputs extends readonly OutputSpec[] = readonly OutputSpec[]>(
  stub: Stub<Attributes>,
  call: StubCall<Attributes, Outputs>,
): { -readonly [I in keyof Outputs]: Tensor<Outputs[I]["dtype"]> } & Tensor[] {
  const name = stub?.name;
  runOp("callStub", () => {
    if (typeof name !== "string") throw typeError(`expected a stub, not ${show(stub)}`);
    if (isBuiltIn(name)) throw typeError(`${name} is a built-in stub; call its op instead`);
  });
  return runOp(name, () => applyForeign(stub, call)) as ReturnType<typeof callStub<Attributes, Outputs>>;
}

function applyForeign(stub: Stub<unknown>, call: unknown): Tensor[] {
  const given = checkOptions(call, ["inputs", "outputs", "attributes"]);
  if (!Array.isArray(given.inputs) || !Array.isArray(given.outputs) || given.outputs.length === 0) {
    throw typeError("the call needs an array of inputs and an array of one or more outputs");
  }
  const outputs = Array.from(given.outputs, (spec) => ({
    dtype: checkDType(spec?.dtype),
    shape: checkShape(spec.shape),
  }));
  const args = Array.from(given.inputs, (input: unknown) => {
    if (!isScalar(input)) viewOf(input);
    return input as TensorLike;
  });
  const backend = args.every(isScalar) ? backendFor() : commonBackend(args);
  const inputs = args.map((arg) =>
    isScalar(arg) ? boundAs(arg, typeof arg === "number" ? "float64" : defaultDType(arg)) : arg
  );
  const primitive: KernelPrimitive<unknown> = {
    kind: "kernel",
    stub,
    foreign: true,
    backend: () => backend,
    plan: (_, attributes) => ({ outputs, attributes }),
  };
  return apply(primitive, inputs, given.attributes);
}
