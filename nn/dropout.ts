import type { DType } from "../dispatch/dtype.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import { commonBackend } from "../ops/core/operands.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { Seed } from "../ops/create/random/options.ts";
import { checkSeed, draw } from "../ops/create/random/source.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkFinite, floatDTypeOf } from "./arguments.ts";
import { computeIn } from "./precision.ts";

/** Options of `nn.dropout`. */
export interface DropoutOptions {
  /** The same seed drops the same places, on every device. Inside `compile`, pass it as a 0-d tensor. */
  readonly seed: Seed;
}

/**
 * Zeroes each element with the chance `rate`, and divides the others by `1 - rate`.
 *
 * ```ts
 * await nn.dropout(ones(100), 0.5, { seed: 1 }).unique().then((values) => values.toArray()); // [0, 2]
 * ```
 */
export const dropout: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  rate: number,
  options: DropoutOptions,
) => Tensor<D> = defineOp<typeof dropout>("nn.dropout", (x, rate, options) => {
  const dtype = floatDTypeOf({ x }), seed = checkSeed(checkOptions(options, ["seed"]).seed);
  const source = { backend: commonBackend([x, seed]), seed, shape: x.shape };
  if (checkFinite("rate", rate, 0, 1) === 0) return x.slice();
  return computeIn(dtype, (wide) => {
    const kept = draw(source, "dropout", "uint32").ge(Math.round(rate * 2 ** 32));
    return kept.where(wide(x).mul(rate < 1 ? 1 / (1 - rate) : 0), 0);
  });
});
