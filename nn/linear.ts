import { withArithmetic } from "../dispatch/context.ts";
import { type DType, isHalf } from "../dispatch/dtype.ts";
import { checkOptions } from "../ops/core/arguments.ts";
import { composite } from "../ops/core/composite.ts";
import { defineOp } from "../ops/core/define_op.ts";
import type { Tensor } from "../ops/core/tensor.ts";
import type { FloatTensor } from "../ops/types/dtype_checks.ts";
import { floatDTypeOf, given, layoutError } from "./arguments.ts";

/** A product would first copy a 16-bit weight to the dtype of `x`, which one row does not repay. */
function timesRows(x: Tensor, weight: Tensor): Tensor {
  return withArithmetic("fast", () => x.expandDims(-2).mul(weight)).sum(-1);
}

/** Options of `nn.linear`. */
export interface LinearOptions<D extends DType = DType> {
  /** Added to the product. Its shape is `[out]`. */
  readonly bias?: Tensor<D>;
}

/**
 * `x` of shape `[..., in]` times the transpose of `weight`, which is `[out, in]`, plus a bias.
 *
 * ```ts
 * await nn.linear(tensor([1, 2]), tensor([[1, 0], [3, 4]]), { bias: tensor([10, 20]) }).toArray(); // [11, 31]
 * ```
 */
export const linear: <D extends DType, X extends DType = DType>(
  x: FloatTensor<D, X>,
  weight: Tensor<D>,
  options?: LinearOptions<D>,
) => Tensor<D> = defineOp<typeof linear>("nn.linear", (x: Tensor, weight: Tensor, options) => {
  const bias = checkOptions(options, ["bias"]).bias as Tensor | undefined;
  const dtype = floatDTypeOf({ x, weight, ...given({ bias }) });
  if (weight.ndim !== 2 || x.shape.at(-1) !== weight.shape[1]) {
    throw layoutError("the input does not fit the weight", ["x", x.shape, "[..., in]"], [
      "weight",
      weight.shape,
      "[out, in]",
    ]);
  }
  if (bias && (bias.ndim !== 1 || bias.size !== weight.shape[0])) {
    throw layoutError("the bias does not fit the weight", ["bias", bias.shape, "[out]"], [
      "weight",
      weight.shape,
      "[out, in]",
    ]);
  }
  // The product adds 16-bit floats in float32 itself. Widening them first would copy the weight.
  return composite(() => {
    const product = isHalf(weight.dtype) && dtype !== weight.dtype && x.size === x.shape.at(-1)
      ? timesRows(x.astype(dtype), weight)
      : x.astype(dtype).matmul(weight.transpose());
    return bias ? product.add(bias) : product;
  });
});
