// Checks of the arguments that several layers share.
import { type FloatDType, isComplex, isFloat } from "../dispatch/dtype.ts";
import { rangeError, show, typeError } from "../dispatch/errors.ts";
import type { Shape } from "../dispatch/layout.ts";
import { checkInteger, checkNumber } from "../ops/core/arguments.ts";
import { commonBackend, promoteOperands } from "../ops/core/operands.ts";
import { isTensor, type Tensor } from "../ops/core/tensor.ts";

/** One size for all of a layer's spatial axes, or one for each. */
export type Sizes = number | readonly number[];

/** Checks that the operands are float tensors of one device, and gives the dtype that they meet in. */
export function floatDTypeOf(operands: Readonly<Record<string, unknown>>): FloatDType {
  const tensors = Object.entries(operands).map(([name, t]): Tensor => {
    if (!isTensor(t)) throw typeError(`${name} must be a tensor, not ${show(t)}`);
    if (!isFloat(t.dtype)) {
      const remedy = isComplex(t.dtype) ? "pass its parts" : "cast it with astype";
      throw typeError(`${name} must have a float dtype, not ${t.dtype}; ${remedy}`);
    }
    return t;
  });
  commonBackend(tensors);
  return promoteOperands(tensors) as FloatDType;
}

/** A size for each of `rank` axes, none below `least`. */
export function checkSizes(name: string, value: unknown, rank: number, least: number): number[] {
  if (Array.isArray(value) && value.length !== rank) {
    throw rangeError(`${name} must be a number or a list of ${rank}, not ${show(value)}`);
  }
  return Array.from({ length: rank }, (_, axis) => {
    const size = checkInteger(name, Array.isArray(value) ? value[axis] : value);
    if (size < least || size >= 2 ** 31) {
      throw rangeError(`${name} must be from ${least} to 2^31 - 1, not ${show(value)}`);
    }
    return size;
  });
}

/** Names each operand's shape and the layout that is expected of it. `cause` says what does not fit. */
export function layoutError(
  cause: string,
  ...operands: [name: string, shape: Shape, layout: string][]
): RangeError {
  const parts = operands.map(([name, shape, layout]) =>
    `${name} has shape ${show(shape)} and should be ${layout}`
  );
  return rangeError(`${cause}: ${parts.join("; ")}`);
}

/** The options that were given, so that `floatDTypeOf` can check optional tensors. */
export function given(operands: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(operands).filter(([, value]) => value !== undefined));
}

/** A finite number from `least` to `most`. */
export function checkFinite(name: string, given: unknown, least = -Infinity, most = Infinity): number {
  const value = checkNumber(name, given);
  if (Number.isFinite(value) && value >= least && value <= most) return value;
  const range = most < Infinity
    ? `from ${least} to ${most}`
    : least > -Infinity
    ? `finite and at least ${least}`
    : "finite";
  throw rangeError(`${name} must be ${range}, not ${value}`);
}

/** A finite number above zero. */
export function checkPositive(name: string, value: unknown): number {
  const number = checkFinite(name, value);
  if (number <= 0) throw rangeError(`${name} must be above 0, not ${number}`);
  return number;
}
