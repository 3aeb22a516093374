// Covariances and correlations: the product of the centred observations with their transpose.
import { type AnyDType, type DType, isComplex, workingDType } from "../../dispatch/dtype.ts";
import { rangeError, show } from "../../dispatch/errors.ts";
import { floatDType, promote } from "../../dispatch/promotion.ts";
import { joinParts } from "../complex/complex.ts";
import { checkCorrection, checkFlag, checkNoSurplus, checkOptions } from "../core/arguments.ts";
import { defineOp } from "../core/define_op.ts";
import { plannedComposite } from "../core/planned.ts";
import { isTensor, type Tensor, viewOf } from "../core/tensor.ts";
import { stopGradient } from "../elementwise/stop_gradient.ts";
import { type Along, nearZero } from "../reduce/widen.ts";
import { concat } from "../shape/joining.ts";
import type { Second, Shared, Within } from "../types/dtype_checks.ts";
import type { FloatOf } from "../types/result_types.ts";
import type { Asked, Called, Given, METHOD } from "../types/signatures.ts";

/** Options of `corrcoef`. */
export interface CorrcoefOptions {
  /** Whether each row is a variable, as it is by default, or each column. */
  readonly rowvar?: boolean;
}

/** Options of `cov`. */
export interface CovOptions extends CorrcoefOptions {
  /** What is taken off the number of observations before dividing by it. The default is 1. */
  readonly correction?: number;
}

/** @internal */
export interface OfVariables<Options> {
  <A extends AnyDType, B extends AnyDType, X extends AnyDType = DType, Y extends AnyDType = DType>(
    t: Tensor<A> & Within<X>,
    other: Second<"same", Tensor<AnyDType>, Tensor<B>, X, Y>,
    options?: Options,
  ): Tensor<FloatOf<Shared<Tensor<A>, Tensor<B>, X, Y>>>;
  /** The same of one tensor's variables. */
  <D extends AnyDType = DType, _ extends Asked = undefined>(
    t: Tensor<D> & Given<_>,
    options?: Options,
  ): Tensor<FloatOf<Called<D, _>>>;
  readonly [METHOD]?: {
    <A extends AnyDType, B extends AnyDType, X extends AnyDType = DType, Y extends AnyDType = DType>(
      this: Tensor<A> & Within<X>,
      other: Second<"same", Tensor<AnyDType>, Tensor<B>, X, Y>,
      options?: Options,
    ): Tensor<FloatOf<Shared<Tensor<A>, Tensor<B>, X, Y>>>;
    /** The same of one tensor's variables. */
    <D extends AnyDType = DType, _ extends Asked = undefined>(
      this: Tensor<D>,
      options?: Options,
    ): Tensor<FloatOf<Called<D, _>>>;
  };
}

const ALONG_ROWS: Along = { axis: [1], keepdims: true };

/** One matrix of floats with a row for each variable. Integers are shifted before a float can round them. */
function variablesOf(operands: Tensor[], rowvar: boolean, dtype: DType): Tensor {
  const [first, second] = operands.map((t) => {
    const { shape } = viewOf(t);
    if (shape.length === 1) return t.expandDims(0);
    if (shape.length === 2) return rowvar ? t : t.transpose();
    throw rangeError(`expected a vector or a matrix, not shape ${show(shape)}`);
  }).map((rows) => nearZero(rows, ALONG_ROWS).astype(workingDType(dtype)));
  if (second && second.shape[1] !== first.shape[1]) {
    throw rangeError(`the operands have ${first.shape[1]} and ${second.shape[1]} observations`);
  }
  return second ? concat([first, second]) : first;
}

const planned = plannedComposite();

/** `finish` gets the deviations, a rough version of them, and what a covariance divides their products by. */
function ofVariables<Options>(
  name: string,
  known: readonly ("rowvar" | "correction")[],
  finish: (deviations: Tensor, rough: Tensor, divisor: number) => Tensor,
): OfVariables<Options> {
  return defineOp<OfVariables<Options>>(name, (t: Tensor, second?: unknown, third?: unknown) => {
    if (!isTensor(second) && second !== undefined) checkNoSurplus(third);
    const { rowvar, correction = 1 } = checkOptions(
      isTensor(second) || second === undefined ? third : second,
      known,
    );
    const inRows = checkFlag("rowvar", rowvar, { fallback: true }), lost = checkCorrection(correction);
    return planned(isTensor(second) ? [t, second] : [t], `${name} ${inRows} ${lost}`, (...operands) => {
      const dtype = floatDType(operands.map((operand) => viewOf(operand).dtype).reduce(promote));
      const rows = variablesOf(operands, inRows, dtype), [count, length] = rows.shape;
      // The second mean takes out the rounding error of the first.
      const rough = rows.sub(rows.mean(ALONG_ROWS)), deviations = rough.sub(rough.mean(ALONG_ROWS));
      return finish(deviations, rough, length && Math.max(length - lost, 0))
        .astype(dtype).reshape(count === 1 ? [] : [count, count]);
    })[0];
  });
}

/**
 * The covariance of each pair of variables, in the float dtype. A variable is a row or a vector, and a second tensor
 * adds more. Of one variable the result is 0-d.
 *
 * ```ts
 * await cov(tensor([[0, 1, 2], [4, 2, 0]])).toArray(); // [[1, -2], [-2, 4]]
 * ```
 */
export const cov: OfVariables<CovOptions> = ofVariables(
  "cov",
  ["rowvar", "correction"],
  (deviations, _, divisor) => deviations.matmul(deviations.conj().transpose()).div(divisor),
);

/**
 * Pearson's correlation of each pair of variables, which are given as for `cov`. A constant one gives NaN.
 *
 * ```ts
 * await corrcoef(tensor([0, 0, 1, 1]), tensor([4, 4, 2, 2])).toArray(); // [[1, -1], [-1, 1]]
 * ```
 */
export const corrcoef: OfVariables<CorrcoefOptions> = ofVariables(
  "corrcoef",
  ["rowvar"],
  (deviations, rough) => {
    // A correlation does not depend on scale, and at this one no square leaves the range. The rough deviations
    // give it in the pass that finds their mean.
    const scaled = deviations.size === 0
      ? deviations
      : deviations.div(stopGradient(rough).abs().max(ALONG_ROWS));
    const products = scaled.matmul(scaled.conj().transpose()), norms = products.diag().real().sqrt();
    const shares = products.div(norms.expandDims(1).mul(norms)), re = shares.real().clip(-1, 1);
    return isComplex(shares.dtype) ? joinParts(re, shares.imag().clip(-1, 1)) : re;
  },
);
