// The one way from tensors to tensors: every op, view and cast passes through `apply`.
// Its loops are written out because `map` costs a small op several per cent.
import type { Backend } from "../../dispatch/backend.ts";
import { dispatch } from "../../dispatch/call.ts";
import { isComplex } from "../../dispatch/dtype.ts";
import { assert } from "../../dispatch/errors.ts";
import type { ScalarOperand } from "../../dispatch/scalar.ts";
import { type Operand, readScalar, viewOver } from "../../dispatch/view.ts";
import { COPY } from "./kernel_primitives.ts";
import { topLevelOf } from "./levels.ts";
import { isBoundAsScalar, mayJoinAny } from "./operands.ts";
import type { KernelPrimitive, Primitive, ViewPrimitive } from "./primitive.ts";
import { isTensor, share, type Tensor, viewOf, wrap } from "./tensor.ts";
import { mayBeTraced } from "./trace.ts";

/** An input of a primitive: a tensor, or a scalar that has been given a dtype. */
export type Input = Tensor | ScalarOperand;

/** Does the work of a kernel primitive that has a complex input or result, in real ones. */
export type Lowering = <Attributes>(
  primitive: KernelPrimitive<Attributes>,
  inputs: readonly Input[],
  attributes: Attributes,
  backend: Backend,
) => Tensor[];

let lower: Lowering;

/** The lowering is written in ops, which this file cannot load. */
export function setLowering(lowering: Lowering): void {
  lower = lowering;
}

/** Gives a primitive's results. The op has checked the attributes, and that the inputs may meet. */
export function apply<Attributes>(
  primitive: Primitive<Attributes>,
  inputs: readonly Input[],
  attributes: NoInfer<Attributes>,
): Tensor[] {
  const level = mayBeTraced() && topLevelOf(inputs);
  if (level) return level.apply(primitive, inputs, attributes);
  if (primitive.kind === "kernel") return applyKernel(primitive, inputs, attributes);
  return primitive.kind === "view"
    ? applyView(primitive, inputs[0], attributes)
    : primitive.run(inputs as readonly Tensor[], attributes);
}

function applyView<Attributes>(
  primitive: ViewPrimitive<Attributes>,
  input: Input,
  attributes: Attributes,
): Tensor[] {
  const view = viewOf(input), layouts = primitive.layouts(view, attributes);
  if (layouts) {
    const results = new Array<Tensor>(layouts.length), dtype = primitive.dtype?.(view.dtype) ?? view.dtype;
    for (let i = 0; i < layouts.length; i++) {
      results[i] = share(viewOver(view.storage, dtype, layouts[i]));
    }
    return results;
  }
  const [copy] = applyKernel(COPY, [input], undefined);
  try {
    return applyView(primitive, copy, attributes);
  } finally {
    copy.dispose();
  }
}

function applyKernel<Attributes>(
  primitive: KernelPrimitive<Attributes>,
  inputs: readonly Input[],
  attributes: Attributes,
): Tensor[] {
  const { stub, foreign } = primitive, backend = primitive.backend?.(attributes) ?? homeOf(inputs);
  const operands = new Array<Operand>(inputs.length);
  for (let i = 0; i < inputs.length; i++) {
    operands[i] = operandOf(inputs[i], backend);
    if (isComplex(operands[i].dtype)) return lower(primitive, inputs, attributes, backend);
  }
  const plan = primitive.plan(operands, attributes), { layouts } = plan;
  if (isComplex(plan.outputs[0].dtype)) return lower(primitive, inputs, attributes, backend);
  const outputs = dispatch({
    stub,
    backend,
    inputs: plan.inputs ?? operands,
    outputs: plan.outputs,
    attributes: plan.attributes,
    foreign,
  });
  const results = new Array<Tensor>(outputs.length);
  for (let i = 0; i < outputs.length; i++) {
    const view = outputs[i];
    results[i] = wrap(layouts ? viewOver(view.storage, plan.dtype ?? view.dtype, layouts[i]) : view);
  }
  return results;
}

/** The backend of the tensors, among which a 0-d CPU tensor has the last say. */
function homeOf(inputs: readonly Input[]): Backend {
  let backend: Backend | undefined;
  for (const input of inputs) {
    if (!isTensor(input)) continue;
    const view = viewOf(input);
    backend = view.storage.backend;
    if (!mayJoinAny(view)) break;
  }
  assert(backend, "a tensor among the inputs");
  return backend;
}

function operandOf(input: Input, backend: Backend): Operand {
  if (!isTensor(input)) return input;
  const view = viewOf(input);
  return isBoundAsScalar(view, backend) ? readScalar(view) : view;
}
