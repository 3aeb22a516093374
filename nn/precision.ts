// How the layers that are written in other ops compute.
import { currentContext, withArithmetic } from "../dispatch/context.ts";
import { type FloatDType, workingDType } from "../dispatch/dtype.ts";
import { composite } from "../ops/core/composite.ts";
import type { Tensor } from "../ops/core/tensor.ts";

/** Runs `formula` as one graph, and rounds its result once. `wide` casts an operand to the working dtype. */
export function computeIn(dtype: FloatDType, formula: (wide: (t: Tensor) => Tensor) => Tensor): Tensor {
  const working = workingDType(dtype);
  return composite(() => formula((t) => t.dtype === working ? t : t.astype(working)).astype(dtype));
}

/** For steps where a subnormal makes no odds, and which a GPU then runs without a rare path. */
export function flushing<R>(fn: () => R): R {
  return currentContext().arithmetic === "exact" ? withArithmetic("flushing", fn) : fn();
}
