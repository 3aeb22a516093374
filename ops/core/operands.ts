// Brings an op's operands to one backend and one dtype, and runs an elementwise stub on them.
import type { Backend } from "../../dispatch/backend.ts";
import { dispatch } from "../../dispatch/call.ts";
import { isHost } from "../../dispatch/devices.ts";
import { type DType, isFloat } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { record } from "../../dispatch/graph/recording.ts";
import { canFuse } from "../../dispatch/graph/run.ts";
import { broadcastLayout, broadcastShapes, sameShape, type Shape } from "../../dispatch/layout.ts";
import { resultStrides } from "../../dispatch/plan.ts";
import { defaultDType, promote, promoteWithScalar } from "../../dispatch/promotion.ts";
import type { Stub } from "../../dispatch/registry.ts";
import { isScalar, type Scalar, scalarOperand, toElement } from "../../dispatch/scalar.ts";
import { stubs } from "../../dispatch/stubs.ts";
import { isView, type Operand, readScalar, type View } from "../../dispatch/view.ts";
import { isTensor, viewOf } from "./tensor.ts";

/** An operand before promotion. A JavaScript scalar has no dtype yet. */
export type Input = Operand | Scalar;

export interface Operands {
  readonly backend: Backend;
  readonly inputs: readonly Input[];
}

function mayJoinAny(view: View): boolean {
  return view.shape.length === 0 && isHost(view.storage.backend);
}

function mixError(op: string, a: Backend, b: Backend): TypeError {
  const where = a.device === b.device ? `two instances of ${a.device}` : `${a.device} and ${b.device}`;
  return typeError(op, `the operands are on ${where}; move one with await t.to(device)`);
}

/** Checks that the arguments are live tensors of one backend, or scalars beside at least one such tensor. */
export function gatherOperands(op: string, args: readonly unknown[]): Operands {
  let backend: Backend | undefined, guest: Backend | undefined;
  const inputs = args.map((arg): Input => {
    if (isScalar(arg)) return arg;
    if (!isTensor(arg)) throw typeError(op, `expected a tensor, number, bigint or boolean, not ${show(arg)}`);
    const view = viewOf(op, arg), owner = view.storage.backend;
    if (mayJoinAny(view)) guest = owner;
    else if (backend && backend !== owner) throw mixError(op, backend, owner);
    else backend = owner;
    return view;
  });
  backend ??= guest;
  if (!backend) throw typeError(op, "at least one operand must be a tensor");
  if (!guest || guest === backend) return { backend, inputs };
  // One that a fused function has yet to compute is bound when its graph runs.
  const bound = inputs.map((input) =>
    !isScalar(input) && isView(input) && mayJoinAny(input) && !input.storage.pending
      ? readScalar(input)
      : input
  );
  return { backend, inputs: bound };
}

/** The dtype that the inputs meet in: the tensors' first, then each scalar's say. */
export function promoteInputs(op: string, inputs: readonly Input[]): DType {
  let dtype: DType | undefined;
  // A float goes first: integers that do not meet each other still yield to it.
  for (const input of inputs) if (!isScalar(input) && isFloat(input.dtype)) dtype = input.dtype;
  for (const input of inputs) {
    if (!isScalar(input)) dtype = dtype ? promote(op, dtype, input.dtype) : input.dtype;
  }
  if (!dtype) return (inputs as Scalar[]).map(defaultDType).reduce((a, b) => promote(op, a, b));
  for (const input of inputs) if (isScalar(input)) dtype = promoteWithScalar(dtype, input);
  return dtype;
}

/** Runs an elementwise stub on operands that have the dtypes it expects. The caller holds the result. */
export function runElementwise(
  op: string,
  stub: Stub,
  backend: Backend,
  inputs: readonly Operand[],
  dtype: DType,
): View {
  const views = inputs.filter(isView);
  let shape: Shape = views[0]?.shape ?? [];
  for (let i = 1; i < views.length; i++) shape = broadcastShapes(op, shape, views[i].shape);
  const outputs = [{ dtype, shape, strides: resultStrides(shape, views) }];
  return dispatch({ op, stub, backend, inputs, outputs, attributes: undefined })[0];
}

/** The view with each axis that only repeats its elements cut to one. */
function withoutRepeats(view: View): View {
  const shape = view.shape.map((length, axis) => view.strides[axis] === 0 ? Math.min(length, 1) : length);
  return sameShape(shape, view.shape) ? view : { ...view, shape };
}

/** Calls `use` with each input cast to its entry of `dtypes`. Where it can, a cast joins the kernel that reads it. */
export function withCasts(
  op: string,
  { backend, inputs }: Operands,
  dtypes: readonly DType[],
  use: (operands: Operand[]) => View,
): View {
  const needsCast = (input: Input, i: number): boolean =>
    !isScalar(input) && isView(input) && input.dtype !== dtypes[i];
  const run = (): View => {
    const casts: View[] = [];
    try {
      return use(inputs.map((input, i) => {
        const dtype = dtypes[i];
        if (isScalar(input)) return scalarOperand(dtype, toElement(op, input, dtype));
        if (input.dtype === dtype) return input;
        if (!isView(input)) return scalarOperand(dtype, toElement(op, input.value, dtype));
        const distinct = canFuse(backend) ? input : withoutRepeats(input);
        const cast = runElementwise(op, stubs.astype, input.storage.backend, [distinct], dtype);
        casts.push(cast);
        return distinct === input ? cast : { ...cast, ...broadcastLayout(cast, input.shape) };
      }));
    } finally {
      for (const { storage } of casts) storage.release();
    }
  };
  return inputs.some(needsCast) && canFuse(backend) ? record(run) : run();
}

/** A row-major copy of a view, in `dtype`. The caller holds it. */
export function copyView(op: string, view: View, dtype: DType = view.dtype): View {
  const { backend } = view.storage, outputs = [{ dtype, shape: view.shape }];
  return dispatch({ op, stub: stubs.astype, backend, inputs: [view], outputs, attributes: undefined })[0];
}
