// Finds the backend and the dtype that an op's operands meet in.
import type { Backend } from "../../dispatch/backend.ts";
import { isHost } from "../../dispatch/devices.ts";
import { type DType, isComplex, isInexact, partDType } from "../../dispatch/dtype.ts";
import { show, typeError } from "../../dispatch/errors.ts";
import { defaultDType, promote, promoteWithScalar } from "../../dispatch/promotion.ts";
import {
  type AnyScalar,
  isComplexScalar,
  isScalar,
  type ScalarOperand,
  scalarOperand,
  toElement,
} from "../../dispatch/scalar.ts";
import type { View } from "../../dispatch/view.ts";
import { isTensor, viewOf } from "./tensor.ts";

/** A boolean scalar takes on any dtype, where the numbers 0 and 1 would turn a bool tensor into int32. */
export const ZERO = false, ONE = true;

export function mayJoinAny(view: View): boolean {
  return view.shape.length === 0 && isHost(view.storage.backend);
}

/**
 * Whether a kernel on `backend` gets this 0-d CPU tensor as a scalar. One that a fused function has yet to compute
 * is bound only when its graph runs.
 */
export function isBoundAsScalar({ storage }: View, backend: Backend): boolean {
  return storage.backend !== backend && !storage.pending;
}

/** Its `value` is the real part. */
export interface ComplexOperand extends ScalarOperand {
  readonly im: number;
}

/**
 * A scalar as an operand of `dtype`. Floats round; an integer dtype must hold it exactly. For a complex dtype, a real
 * scalar stays real.
 */
export function boundAs(value: AnyScalar, dtype: DType): ScalarOperand | ComplexOperand {
  const part = partDType(dtype);
  if (typeof value !== "object") return scalarOperand(part, toElement(value, part));
  if (dtype === "bool") return scalarOperand(dtype, Number(value.re !== 0 || value.im !== 0));
  if (!isComplex(dtype)) throw typeError(`a complex number does not fit ${dtype}`);
  return { ...scalarOperand(dtype, toElement(value.re, part)), im: toElement(value.im, part) as number };
}

/** The scalar that an operand was bound from. */
export function scalarOf(operand: ScalarOperand | ComplexOperand): AnyScalar {
  return "im" in operand ? { re: operand.value as number, im: operand.im } : operand.value;
}

function mixError(a: Backend, b: Backend): TypeError {
  const where = a.device === b.device ? `two instances of ${a.device}` : `${a.device} and ${b.device}`;
  return typeError(`the operands are on ${where}; move one with await t.to(device)`);
}

/** Checks that the operands are live tensors of one backend, or scalars beside at least one, and gives that. */
export function commonBackend(operands: readonly unknown[]): Backend {
  let backend: Backend | undefined, guest: Backend | undefined;
  for (const operand of operands) {
    if (isScalar(operand)) continue;
    if (!isTensor(operand)) {
      if (isComplexScalar(operand)) continue;
      throw typeError(`expected a tensor, number, bigint or boolean, not ${show(operand)}`);
    }
    const view = viewOf(operand), owner = view.storage.backend;
    if (mayJoinAny(view)) guest = owner;
    else if (backend && backend !== owner) throw mixError(backend, owner);
    else backend = owner;
  }
  backend ??= guest;
  if (!backend) throw typeError("at least one operand must be a tensor");
  return backend;
}

interface Typed {
  readonly dtype: DType;
}

function isTyped(operand: AnyScalar | Typed): operand is Typed {
  return typeof operand === "object" && "dtype" in operand;
}

/** The dtype that the operands meet in: the tensors' first, then each scalar's say. */
export function promoteOperands(operands: readonly (AnyScalar | Typed)[]): DType {
  let dtype: DType | undefined;
  // A float goes first: integers that do not meet each other still yield to it.
  for (const operand of operands) if (isTyped(operand) && isInexact(operand.dtype)) dtype = operand.dtype;
  for (const operand of operands) {
    if (isTyped(operand)) dtype = dtype ? promote(dtype, operand.dtype) : operand.dtype;
  }
  if (!dtype) return (operands as AnyScalar[]).map(defaultDType).reduce((a, b) => promote(a, b));
  for (const operand of operands) if (!isTyped(operand)) dtype = promoteWithScalar(dtype, operand);
  return dtype;
}
