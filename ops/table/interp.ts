// Linear interpolation: a search among the knots, and then a line from the one that is found.
import { type ComplexDType, type DType, DTYPES, isComplex, isFloat } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { sameShape } from "../../dispatch/layout.ts";
import { floatDType } from "../../dispatch/promotion.ts";
import { joinParts } from "../complex/complex.ts";
import { checkNumber, checkOptions, refuseComplex } from "../core/arguments.ts";
import { composite } from "../core/composite.ts";
import { defineOp } from "../core/define_op.ts";
import { joinDevice } from "../core/join_device.ts";
import { commonBackend, promoteOperands } from "../core/operands.ts";
import { plannedComposite, spell } from "../core/planned.ts";
import { type Tensor, viewOf } from "../core/tensor.ts";
import { chainRule } from "../elementwise/variants.ts";
import { concat, type Joined } from "../shape/joining.ts";
import type { Within } from "../types/dtype_checks.ts";
import type { FloatOf, Promoted } from "../types/result_types.ts";
import type { METHOD } from "../types/signatures.ts";

/** Options of `interp`. */
export interface InterpOptions {
  /** The result before the first knot. The default is that knot's value. */
  readonly left?: number;
  /** The result after the last knot. The default is that knot's value. */
  readonly right?: number;
  /** The period of the positions, as of angles. With it the knots may be in any order, and have no ends. */
  readonly period?: number;
}

/**
 * Named, so that the checker proves it a dtype once, and not for each triple of dtypes.
 * @internal
 */
export type Interpolated<List extends readonly Tensor[], Bounds extends readonly DType[]> = Tensor<
  FloatOf<Joined<List, Bounds>>
>;

/** @internal */
export interface Interp {
  /** Of complex values. */
  <A extends DType, B extends DType, C extends ComplexDType>(
    x: Tensor<A>,
    xp: Tensor<B>,
    fp: Tensor<C>,
    options?: InterpOptions,
  ): Tensor<Promoted<Promoted<C, A>, B>>;
  <
    A extends DType,
    B extends DType,
    C extends DType,
    X extends DType = DType,
    Y extends DType = DType,
    Z extends DType = DType,
  >(
    x: Tensor<A> & Within<X>,
    xp: Tensor<B> & Within<Y>,
    fp: Tensor<C> & Within<Z>,
    options?: InterpOptions,
  ): Interpolated<[Tensor<C>, Tensor<A>, Tensor<B>], [Z, X, Y]>;
  readonly [METHOD]?: {
    <A extends DType, B extends DType, C extends ComplexDType>(
      this: Tensor<A>,
      xp: Tensor<B>,
      fp: Tensor<C>,
      options?: InterpOptions,
    ): Tensor<Promoted<Promoted<C, A>, B>>;
    <
      A extends DType,
      B extends DType,
      C extends DType,
      X extends DType = DType,
      Y extends DType = DType,
      Z extends DType = DType,
    >(
      this: Tensor<A> & Within<X>,
      xp: Tensor<B> & Within<Y>,
      fp: Tensor<C> & Within<Z>,
      options?: InterpOptions,
    ): Interpolated<[Tensor<C>, Tensor<A>, Tensor<B>], [Z, X, Y]>;
  };
}

const planned = plannedComposite();

/** float32 would merge neighbouring timestamps. */
function needsFloat64({ dtype }: Tensor): boolean {
  return DTYPES[dtype].bytes >= (isFloat(dtype) ? 8 : 4);
}

/** The operands within one period, with a further knot on each side of it. */
function withinPeriod([x, xp, fp]: Tensor[], period: number): Tensor[] {
  const phases = xp.remainder(period), order = phases.argsort();
  const [knots, values] = [phases.take(order), fp.take(order)];
  return [
    x.remainder(period),
    concat([knots.slice("-1:").sub(period), knots, knots.slice(":1").add(period)]),
    concat([values.slice("-1:"), values, values.slice(":1")]),
  ];
}

function alongLines([x, xp, fp]: Tensor[]): Tensor {
  const from = fp.slice(":-1"), to = fp.slice("1:");
  // An infinite value holds until the next knot, unless that is NaN or the other infinity.
  const holds = from.isInf().logicalAnd(to.isFinite().logicalOr(to.eq(from)));
  const slopes = holds.where(0, to.sub(from).div(xp.diff())).pad([0, 1]);
  const knot = xp.slice("1:").searchsorted(x, { side: "right" });
  const distance = x.clip(xp.slice(0), xp.slice(-1)).sub(xp.take(knot));
  // This product is zero at a knot, whatever the slope.
  return chainRule(distance, slopes.take(knot)).add(fp.take(knot));
}

/**
 * The values at `x` of the straight lines through the points `(xp, fp)`, in the float dtype. `xp` must rise.
 *
 * ```ts
 * await interp(tensor([-1, 0.5, 2]), tensor([0, 1, 3]), tensor([0, 10, 0])).toArray(); // [0, 5, 5]
 * ```
 */
export const interp: Interp = defineOp("interp", (x: Tensor, xp: Tensor, fp: Tensor, options) => {
  const operands = [x, xp, fp], [, knots, values] = operands.map((t) => viewOf(t).shape);
  const given = checkOptions(options, ["left", "right", "period"]);
  const [left, right, period] = (["left", "right", "period"] as const).map((name) =>
    given[name] === undefined ? undefined : checkNumber(name, given[name])
  );
  if (knots.length !== 1 || knots[0] === 0 || !sameShape(knots, values)) {
    throw rangeError(
      `xp and fp must be vectors of one length above 0, not of shapes ${show(knots)} and ${show(values)}`,
    );
  }
  if (period !== undefined && !(Number.isFinite(period) && period !== 0)) {
    throw rangeError(`the period must be finite and not zero, but is ${period}`);
  }
  refuseComplex(x, xp);
  if (isComplex(fp.dtype)) {
    const ends = { left: left === undefined ? left : 0, right: right === undefined ? right : 0, period };
    return composite(() => joinParts(interp(x, xp, fp.real(), options), interp(x, xp, fp.imag(), ends)));
  }
  const backend = commonBackend(operands), dtype = floatDType(promoteOperands(operands));
  const working = operands.some(needsFloat64) ? "float64" : "float32";
  return planned(operands, [left, right, period].map(spell).join(), (...own) => {
    const wide: Tensor[] = own.map((t) => joinDevice(backend, t).astype(working)), [at, places] = wide;
    if (period) return alongLines(withinPeriod(wide, Math.abs(period))).astype(dtype);
    let result = alongLines(wide);
    if (left !== undefined) result = at.lt(places.slice(0)).where(left, result);
    if (right !== undefined) result = at.gt(places.slice(-1)).where(right, result);
    return result.astype(dtype);
  })[0];
});
