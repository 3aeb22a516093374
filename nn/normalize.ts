// What the norms share.
import { sizeOf } from "../dispatch/layout.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import { checkNumber } from "./arguments.ts";
import { flushing } from "./precision.ts";

export function checkEps(eps: unknown, usual: number): number {
  return eps === undefined ? usual : checkNumber("eps", eps, 0);
}

/** A sum costs less than `mean`, which guards against overflow. The axes are kept. */
export function meanOver(t: Tensor, axes: readonly number[]): Tensor {
  return t.sum({ axis: axes, keepdims: true }).mul(1 / sizeOf(axes.map((axis) => t.shape[axis])));
}

export interface Moments {
  readonly mean: Tensor;
  /** Divided by the count. */
  readonly variance: Tensor;
  readonly deviations: Tensor;
}

/** In two passes, so that values far from zero keep their spread. */
export function momentsOver(x: Tensor, axes: readonly number[]): Moments {
  return flushing(() => {
    const mean = meanOver(x, axes), deviations = x.sub(mean);
    return { mean, deviations, variance: meanOver(deviations.square(), axes) };
  });
}

/** `deviations / sqrt(variance + eps)`. */
export function standardized({ deviations, variance }: Omit<Moments, "mean">, eps: number): Tensor {
  return flushing(() => deviations.mul(variance.add(eps).rsqrt()));
}

export function affine(t: Tensor, weight?: Tensor, bias?: Tensor): Tensor {
  return flushing(() => {
    const scaled = weight ? t.mul(weight) : t;
    return bias ? scaled.add(bias) : scaled;
  });
}
