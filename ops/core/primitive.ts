// The three kinds of step that every op comes down to. Their attributes say what they mean, not how they run.
import type { Backend } from "../../dispatch/backend.ts";
import type { Call } from "../../dispatch/call.ts";
import type { DType } from "../../dispatch/dtype.ts";
import type { Layout } from "../../dispatch/layout.ts";
import type { Stub } from "../../dispatch/registry.ts";
import type { Operand } from "../../dispatch/view.ts";
import type { Tensor } from "./tensor.ts";

/** Shows the elements of its one input in other layouts. */
export interface ViewPrimitive<Attributes> {
  readonly kind: "view";
  /** One for each result. Undefined asks for a row-major copy of the input to lay them over. */
  layouts(input: Layout, attributes: Attributes): readonly Layout[] | undefined;
  /** What the results' bits are read as, if not the input's dtype. The layouts count in such elements. */
  dtype?(input: DType): DType;
}

/** How a primitive's stub is called. */
export interface KernelPlan<KernelAttributes> {
  /** What the kernel reads, if not the inputs as they are. */
  readonly inputs?: readonly Operand[];
  readonly outputs: Call<KernelAttributes>["outputs"];
  readonly attributes: KernelAttributes;
  /** How the results lie over the outputs, if not as the kernel wrote them. */
  readonly layouts?: readonly Layout[];
  /** With `layouts`: what their bits are read as, if not what the kernel wrote. */
  readonly dtype?: DType;
}

/** Computes new elements, by one call of a stub. */
export interface KernelPrimitive<Attributes> {
  readonly kind: "kernel";
  readonly stub: Stub<unknown>;
  /** An elementwise primitive is known by this. */
  readonly name?: string;
  /** Whether the stub is a user's own. */
  readonly foreign?: boolean;
  /** Where it runs, if its inputs do not say. */
  backend?(attributes: Attributes): Backend;
  plan(inputs: readonly Operand[], attributes: Attributes): KernelPlan<unknown>;
}

/** Other ops do its work, but a transform sees one step. Its results are new handles. */
export interface CompositePrimitive<Attributes> {
  readonly kind: "composite";
  run(inputs: readonly Tensor[], attributes: Attributes): Tensor[];
}

export type Primitive<Attributes> =
  | ViewPrimitive<Attributes>
  | KernelPrimitive<Attributes>
  | CompositePrimitive<Attributes>;

export function viewPrimitive<Attributes = undefined>(
  layouts: ViewPrimitive<Attributes>["layouts"],
): ViewPrimitive<Attributes> {
  return { kind: "view", layouts };
}

/** `plan` may declare its inputs as views, if its ops pass neither scalars nor tensors of another backend. */
export function kernelPrimitive<KernelAttributes, Inputs extends readonly Operand[], Attributes = undefined>(
  stub: Stub<KernelAttributes>,
  plan: (inputs: Inputs, attributes: Attributes) => KernelPlan<NoInfer<KernelAttributes>>,
): KernelPrimitive<Attributes> {
  return { kind: "kernel", stub, plan };
}

/** A primitive that runs on the backend that its attributes name. */
export function placed<Attributes extends { readonly backend: Backend }>(
  primitive: KernelPrimitive<Attributes>,
): KernelPrimitive<Attributes> {
  return { ...primitive, backend: ({ backend }) => backend };
}
