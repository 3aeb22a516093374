// Reductions that other ops express. The 16-bit floats are widened first and rounded once at the end.
// Each is a primitive so that it has a gradient of its own, which is shorter and holds at the extremes.
import { withArithmetic } from "../../dispatch/context.ts";
import { reachesItsEnds } from "../../dispatch/dtype.ts";
import { listKey } from "../../dispatch/keys.ts";
import { type Shape, sizeOf } from "../../dispatch/layout.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { UNIT_SCALE } from "../core/kernel_primitives.ts";
import { plannedComposite } from "../core/planned.ts";
import type { CompositePrimitive } from "../core/primitive.ts";
import type { Tensor } from "../core/tensor.ts";
import { reduceIfAble } from "./reduce_call.ts";
import { meanOfPresent } from "./skip_nan.ts";
import { type Along, nearZero, widen } from "./widen.ts";

/** The result has the float dtype, and is shown in `shape`. Only the spreads have a `correction`. */
export type Statistic = CompositePrimitive<{ axes: readonly number[]; shape: Shape; correction?: number }>;

/** A difference that goes into a sum or an exponential, where a subnormal makes no odds. */
function less(a: Tensor, b: Tensor): Tensor {
  return withArithmetic("flushing", () => a.sub(b));
}

function countOf(t: Tensor, { axis }: Along): number {
  return sizeOf(axis.map((i) => t.shape[i]));
}

/** `compute` keeps the reduced axes. */
function statistic(compute: (t: Tensor, along: Along, correction: number) => Tensor): Statistic {
  const run = plannedComposite();
  return {
    kind: "composite",
    run: ([input], { axes, shape, correction = 0 }) =>
      run(
        input,
        `${listKey(axes)}/${listKey(shape)}/${correction}`,
        (t) =>
          compute(t, { axis: axes, keepdims: true }, correction).astype(floatDType(t.dtype)).reshape(shape),
      ),
  };
}

/** `finish` gets the variance of the values times `scale`, a power of two that keeps their squares in range. */
function spread(finish: (variance: Tensor, scale?: Tensor) => Tensor): Statistic {
  return statistic((t, along, correction) => {
    const count = countOf(t, along), values = widen(nearZero(t, along));
    const scale = reachesItsEnds(t.dtype) ? reduceIfAble(UNIT_SCALE, values, along.axis) : undefined;
    // In range, a sum costs less than a mean, which guards against overflow.
    const meanOf = (terms: Tensor): Tensor => terms.sum(along).div(count);
    const [scaled, centre] = scale
      ? withArithmetic("guarding", () => [values.mul(scale), values.mean(along).mul(scale)])
      : [values, meanOf(values)];
    const deviations = less(scaled, centre);
    // The mean's rounding error may be far larger than the spread, so it is taken out before squaring.
    const squares = withArithmetic("flushing", () => deviations.sub(meanOf(deviations)).square());
    return finish(squares.sum(along).div(count && Math.max(count - correction, 0)), scale);
  });
}

export const VARIANCE: Statistic = spread((result, scale) => scale ? result.div(scale).div(scale) : result);

export const STD: Statistic = spread((result, scale) => scale ? result.sqrt().div(scale) : result.sqrt());

/** The mean with `skipNaN`. */
export const MEAN_OF_PRESENT: Statistic = statistic(meanOfPresent);

export const LOGSUMEXP: Statistic = statistic((t, along) => {
  const values = widen(t);
  if (countOf(t, along) === 0) return values.sum(along).log();
  const largest = values.max(along), shift = largest.isFinite().where(largest, 0);
  return less(values, shift).exp().sum(along).log().add(shift);
});

function normalized(finish: (shifted: Tensor, along: Along) => Tensor): Statistic {
  return statistic((t, along) => {
    const values = widen(t);
    return t.size === 0 ? values : finish(less(values, values.max(along)), along);
  });
}

export const SOFTMAX: Statistic = normalized((shifted, along) => {
  const weights = shifted.exp();
  return weights.mul(weights.sum(along).reciprocal());
});

export const LOG_SOFTMAX: Statistic = normalized((shifted, along) =>
  shifted.sub(shifted.exp().sum(along).log())
);
