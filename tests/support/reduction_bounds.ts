// How far each result of a float reduction may lie from the reference. docs/reductions.md states these bounds.
import { FLOAT_FORMATS, type FloatDType } from "../../dispatch/dtype.ts";
import type { ReduceOptions, SkipNaNOptions, Tensor } from "../../mod.ts";

/** From the input and the reference's result, both in float64, and the error allowed to a sum of magnitude 1. */
export type Bound = (x: Tensor, result: Tensor, options: ReduceOptions, ofSum: number) => Tensor;

function along({ axis, keepdims, skipNaN }: SkipNaNOptions): SkipNaNOptions {
  return { axis, keepdims, skipNaN };
}

/** The rounding unit of the dtype whose sums have this bound. */
function unitOf(ofSum: number): number {
  return ofSum < 2 ** -24 ? 2 ** -53 : 2 ** -24;
}

export const BOUNDS = {
  sum: (x, _, options, ofSum) => x.abs().sum(along(options)).mul(ofSum),
  mean: (x, _, options, ofSum) => x.abs().mean(along(options)).mul(ofSum),
  prod: (x, result, _, ofSum) => result.abs().mul(x.size / result.size * unitOf(ofSum)),
  variance: (_, result, __, ofSum) => result.mul(4 * ofSum),
  std: (_, result, __, ofSum) => result.mul(2 * ofSum),
  norm: (_, result, __, ofSum) => result.mul(ofSum),
  logsumexp: (_, result, __, ofSum) => result.abs().add(1).mul(2 * ofSum),
  softmax: (_, result, __, ofSum) => result.mul(2 * ofSum),
  logSoftmax: (_, result, __, ofSum) => result.abs().add(1).mul(2 * ofSum),
} satisfies Record<string, Bound>;

/** A bound for each element of `result`, with the last rounding. A subnormal result may be flushed. */
export function boundsOf(bound: Bound, input: Tensor, result: Tensor, options: ReduceOptions = {}): Tensor {
  const dtype = result.dtype as FloatDType, { fractionBits, bias } = FLOAT_FORMATS[dtype];
  const wide = result.astype("float64"), least = dtype === "float16" ? 2 ** -24 : 2 ** (1 - bias);
  return bound(input.astype("float64"), wide, options, dtype === "float64" ? 1e-14 : 2e-6)
    .add(wide.abs().mul(2 ** -fractionBits)).add(least);
}
