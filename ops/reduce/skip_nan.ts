// The reductions with `skipNaN`. A neutral value stands in for each NaN, and fusion joins that to the reduction.
import { withArithmetic } from "../../dispatch/context.ts";
import { isInexact, reachesItsEnds } from "../../dispatch/dtype.ts";
import { listKey } from "../../dispatch/keys.ts";
import { checkFlag } from "../core/arguments.ts";
import { UNIT_SCALE } from "../core/kernel_primitives.ts";
import { plannedComposite } from "../core/planned.ts";
import type { Tensor } from "../core/tensor.ts";
import { reduceIfAble, type ReduceOptions, type Reducing } from "./reduce_call.ts";
import { type Along, widen } from "./widen.ts";

/** Options of a reduction that can leave out missing values. */
export interface SkipNaNOptions extends ReduceOptions {
  /** Whether NaN elements are left out, as in NumPy's `nansum` and its kin. */
  readonly skipNaN?: boolean;
}

/** Whether the call asks to skip NaN, and could meet one. */
export function skipsNaN({ t, options }: Reducing): boolean {
  return checkFlag("skipNaN", options.skipNaN) && isInexact(t.dtype) && t.size > 0;
}

export function replaceNaN(t: Tensor, neutral: number): Tensor {
  return t.isNaN().where(neutral, t);
}

/** The parts of a complex tensor. If the call skips NaN, both are NaN where either is. */
export function partsOfPresent(call: Reducing): Tensor[] {
  const { t } = call, parts = [t.real(), t.imag()];
  return skipsNaN(call) ? parts.map((part) => t.isNaN().where(NaN, part)) : parts;
}

const planned = plannedComposite();

/** `settings` spells what `compute` depends on, besides the tensor and the axes. */
export function plannedReduction(
  { t, axes, resultShape }: Reducing,
  settings: string,
  compute: (t: Tensor, along: Along) => Tensor,
): Tensor {
  const key = `${settings}/${listKey(axes)}/${listKey(resultShape)}`;
  return planned(t, key, (own) => compute(own, { axis: axes, keepdims: true }).reshape(resultShape))[0];
}

/** As floats, which share a kernel's lanes with the values better than integers of 64 bits. */
export function countPresent(values: Tensor, along: Along): Tensor {
  return values.eq(values).astype(values.dtype).sum(along);
}

/** No sum of 2^31 terms overflows once they are divided by this. */
const HEADROOM = 2 ** 32;

function meanOf(terms: Tensor, count: Tensor, along: Along): Tensor {
  const sum = terms.sum(along), small = withArithmetic("flushing", () => terms.mul(1 / HEADROOM)).sum(along);
  return sum.isFinite().where(sum.div(count), small.div(count).mul(HEADROOM));
}

export function meanOfPresent(t: Tensor, along: Along): Tensor {
  const values = widen(t);
  return meanOf(replaceNaN(values, 0), countPresent(values, along), along);
}

/** The steps are those of `spread` in statistic_primitives.ts, with a count for each result. */
export function spreadSkippingNaN(call: Reducing, correction: number, { root }: { root: boolean }): Tensor {
  return plannedReduction(call, `${root ? "std" : "variance"} ${correction}`, (t, along) => {
    const values = widen(t), missing = values.isNaN(), terms = replaceNaN(values, 0);
    const count = countPresent(values, along), centre = meanOf(terms, count, along).stopGradient();
    const scale = reachesItsEnds(t.dtype) ? reduceIfAble(UNIT_SCALE, terms, along.axis) : undefined;
    const scaled = (x: Tensor): Tensor => scale ? withArithmetic("guarding", () => x.mul(scale)) : x;
    const unscaled = (x: Tensor): Tensor => scale ? x.div(scale) : x;
    const less = (a: Tensor, b: Tensor): Tensor =>
      missing.where(0, withArithmetic("flushing", () => a.sub(b)));
    const rough = less(scaled(terms), scaled(centre)), deviations = less(rough, rough.sum(along).div(count));
    const squares = withArithmetic("flushing", () => deviations.square()).sum(along);
    const variance = count.gt(Math.max(correction, 0)).where(squares.div(count.sub(correction)), NaN);
    // As that of `std`, the slope at 0 is 0.
    return unscaled(root ? variance.eq(0).where(0, variance.sqrt()) : unscaled(variance)).astype(t.dtype);
  });
}

export type Extreme = "min" | "max";

const WORST = { min: Infinity, max: -Infinity };

export function extremeSkippingNaN(call: Reducing, which: Extreme): Tensor {
  return plannedReduction(
    call,
    which,
    (t, along) => t.isNaN().all(along).where(NaN, replaceNaN(t, WORST[which])[which](along)),
  );
}

export function placeSkippingNaN(call: Reducing, which: Extreme): Tensor {
  return plannedReduction(call, `arg${which}`, (t, { axis: axes }) => {
    const [rows, axis] = axes.length === 1 ? [t, axes[0]] : [t.flatten(), 0];
    const values = replaceNaN(rows, WORST[which]), present = rows.eq(rows);
    // Where the best is the infinity that stands in for NaN, all that is present ties.
    const first = present.any(axis).where(present.argmax(axis), -1);
    return values[which](axis).eq(WORST[which]).where(first, values[`arg${which}`](axis));
  });
}
