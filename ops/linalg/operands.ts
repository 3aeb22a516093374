// Checks the operands of linalg's ops, and takes them to the dtypes that the primitives compute in.
import { isComplex, isHalf, workingDType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { floatDType, promote } from "../../dispatch/promotion.ts";
import { apply } from "../core/apply.ts";
import { checkMatrices } from "../core/arguments.ts";
import { commonBackend } from "../core/operands.ts";
import { withTemporaries } from "../core/ownership.ts";
import type { Primitive } from "../core/primitive.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";

/** The numbers of rows and columns. */
export function checkStack(a: unknown): number[] {
  return checkMatrices(viewOf(a).shape);
}

export function checkSquare(a: unknown): void {
  const [rows, columns] = checkStack(a);
  if (rows !== columns) throw rangeError(`expected square matrices, not shape ${show(viewOf(a).shape)}`);
}

/**
 * Runs `fn` on the operands in their common float dtype, and frees its temporaries. The 16-bit floats are widened, and
 * the real results rounded once at the end.
 */
export function inFloats(operands: readonly Tensor[], fn: (...operands: Tensor[]) => Tensor[]): Tensor[] {
  commonBackend(operands);
  const dtype = floatDType(operands.map((t) => t.dtype).reduce((a, b) => promote(a, b))),
    wide = workingDType(dtype);
  return withTemporaries(() => {
    const results = fn(...operands.map((t) => t.dtype === wide ? t : t.astype(wide)));
    return isHalf(dtype) ? results.map((t) => isComplex(t.dtype) ? t : t.astype(dtype)) : results;
  });
}

/** The results of a primitive that takes square matrices. */
export function onSquare<Attributes>(
  primitive: Primitive<Attributes>,
  a: Tensor,
  attributes: Attributes,
): Tensor[] {
  checkSquare(a);
  return inFloats([a], (a) => apply(primitive, [a], attributes));
}

/** Runs `fn` on checked matrices and their right-hand sides. A vector `b` counts as one column, which is then dropped. */
export function withRightSides(a: Tensor, b: Tensor, fn: (a: Tensor, b: Tensor) => Tensor): Tensor {
  const { shape } = viewOf(b), rows = a.shape.at(-2);
  if ((shape.at(-2) ?? shape[0]) !== rows) {
    const wanted = `a vector of length ${rows}, or matrices of ${rows} rows`;
    throw rangeError(`shapes ${show(a.shape)} and ${show(shape)} do not fit: b must be ${wanted}`);
  }
  return inFloats([a, b], (a, b) => [b.ndim > 1 ? fn(a, b) : fn(a, b.expandDims(1)).squeeze(-1)])[0];
}
