// What the norms share.
import type { DType } from "../dispatch/dtype.ts";
import { sizeOf } from "../dispatch/layout.ts";
import { apply } from "../ops/core/apply.ts";
import { composite } from "../ops/core/composite.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { CustomPrimitive } from "../transforms/primitive_table.ts";
import { checkFinite } from "./arguments.ts";
import { flushing } from "./precision.ts";

/** Options of the norms. The tensors have one entry for each feature or channel. */
export interface NormOptions<D extends DType = DType> {
  /** Multiplies the normalized values. */
  readonly weight?: Tensor<D>;
  /** Added last. */
  readonly bias?: Tensor<D>;
  /** Added to the variance. The default is 1e-5, and 1e-6 for `nn.rmsNorm`. */
  readonly eps?: number;
}

export function checkEps(eps: unknown, usual = 1e-5): number {
  return eps === undefined ? usual : checkFinite("eps", eps, 0);
}

function countOf(t: Tensor, axes: readonly number[]): number {
  return sizeOf(axes.map((axis) => t.shape[axis]));
}

/** A sum costs less than `mean`, which guards against overflow. The axes are kept. */
export function meanOver(t: Tensor, axes: readonly number[]): Tensor {
  return t.sum({ axis: axes, keepdims: true }).mul(1 / countOf(t, axes));
}

/** `x` at mean 0 and variance 1, and the mean and the uncorrected variance that it had, with `axes` kept. */
export function standardize(
  x: Tensor,
  axes: readonly number[],
  eps: number,
): [Tensor, mean: Tensor, variance: Tensor] {
  const primitive: CustomPrimitive = {
    kind: "composite",
    run: ([x]) =>
      composite(() =>
        flushing(() => {
          // Far from zero the mean's rounding error may exceed the spread. The second pass measures that too.
          const rough = meanOver(x, axes), deviations = x.sub(rough), error = meanOver(deviations, axes);
          const variance = meanOver(deviations.square(), axes).sub(error.square()).abs();
          return [deviations.sub(error).mul(variance.add(eps).rsqrt()), rough.add(error), variance];
        })
      ),
    // Both sums take one pass. Going back through the steps above would take three.
    backward: ([g, ofMean, ofVariance], [y, , variance]) =>
      flushing(() => {
        const count = countOf(y, axes), scale = variance.add(eps).rsqrt();
        const shift = ofMean.mul(1 / count).sub(meanOver(g, axes).mul(scale));
        const stretch = ofVariance.mul(2 / count).div(scale).sub(meanOver(g.mul(y), axes).mul(scale));
        return [g.mul(scale).add(y.mul(stretch)).add(shift)];
      }),
  };
  const [y, mean, variance] = apply(primitive, [x], undefined);
  return [y, mean, variance];
}

export function affine(t: Tensor, weight?: Tensor, bias?: Tensor): Tensor {
  return flushing(() => {
    const scaled = weight ? t.mul(weight) : t;
    return bias ? scaled.add(bias) : scaled;
  });
}
