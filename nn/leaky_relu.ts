import type { DType } from "../dispatch/dtype.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { checkFinite, floatDTypeOf } from "./arguments.ts";
import { computeIn } from "./precision.ts";

/** Options of `nn.leakyRelu`. */
export interface LeakyReluOptions {
  /** The slope at zero and below. The default is 0.01. */
  readonly slope?: number;
}

/**
 * `x` where it is positive, and `x * slope` elsewhere.
 *
 * ```ts
 * await nn.leakyRelu(tensor([-4, 2]), { slope: 0.25 }).toArray(); // [-1, 2]
 * ```
 */
export const leakyRelu: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  options?: LeakyReluOptions,
) => Tensor<D> = defineOp<typeof leakyRelu>("nn.leakyRelu", (x, options) => {
  const { slope = 0.01 } = checkOptions(options, ["slope"]), factor = checkFinite("slope", slope);
  return computeIn(floatDTypeOf({ x }), (wide) => {
    const values = wide(x);
    return values.gt(0).where(values, values.mul(factor));
  });
});
