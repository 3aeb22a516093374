// One transform along one axis. Every op of the namespace is one or more of these.
import { isComplex, partDType } from "../../dispatch/dtype.ts";
import { complexDType } from "../../dispatch/promotion.ts";
import { fromPairs, toPairs } from "../complex/pairs.ts";
import { apply } from "../core/apply.ts";
import type { Tensor } from "../core/tensor.ts";
import { along } from "../shape/slice_specs.ts";
import { FFT } from "./primitive.ts";

/** "toHalf" takes real points, and gives the first half of their spectrum. "fromHalf" goes the other way. */
export type Kind = "whole" | "toHalf" | "fromHalf";

export interface Step {
  readonly kind: Kind;
  readonly axis: number;
  /** At least 1. The input is cut or filled with zeros to suit it. */
  readonly length: number;
  readonly inverse: boolean;
  readonly scale: number;
}

/** It leaves temporaries to the caller's scope. */
export function alongAxis(t: Tensor, { kind, axis, length, inverse, scale }: Step): Tensor {
  const half = Math.floor(length / 2) + 1, used = kind === "fromHalf" ? half : length;
  const hermitian = kind === "fromHalf", isReal = !hermitian && !isComplex(t.dtype);
  const dtype = isReal ? partDType(complexDType(t.dtype)) : complexDType(t.dtype);
  let input = t.shape[axis] > used ? t.slice(...along(axis, { stop: used })) : t;
  if (input.dtype !== dtype) input = input.astype(dtype);
  // The stub needs a point.
  if (t.shape[axis] === 0) input = input.sum({ axis, keepdims: true });
  const [result] = apply(FFT, [isReal ? input : toPairs(input)], {
    axis,
    length,
    inverse,
    scale,
    real: hermitian ? "output" : isReal ? "input" : undefined,
    hermitian,
    count: kind === "toHalf" ? half : length,
  });
  return hermitian ? result : fromPairs(result);
}
